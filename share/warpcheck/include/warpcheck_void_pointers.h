// Arithmetic on `void *` counts bytes in nvcc. Where Clang refuses it, warpcheck parses again with this
// header and with __warpcheck_bytes between the operands.
#pragma once
#pragma clang system_header

template <class Void, class Byte>
struct __warpcheck_cursor {
  Byte *bytes;
  __host__ __device__ Void *operator+(long count) const { return bytes + count; }
  __host__ __device__ Void *operator-(long count) const { return bytes - count; }
  __host__ __device__ long operator-(const void *other) const { return bytes - (const char *)other; }
};
struct __warpcheck_count {
  long bytes;
};
constexpr struct __warpcheck_bytes_t {
  __host__ __device__ __warpcheck_count operator=(long count) const { return {count}; }
} __warpcheck_bytes = {};
#define __WARPCHECK_VOID_OPERATOR(op, qualifier)                                                             \
  __host__ __device__ inline __warpcheck_cursor<qualifier void, qualifier char> operator op(                 \
      qualifier void *pointer, __warpcheck_bytes_t) {                                                        \
    return {(qualifier char *)pointer};                                                                      \
  }                                                                                                          \
  __host__ __device__ inline qualifier void *&operator op## =                                                \
      (qualifier void *&pointer, __warpcheck_count count) {                                                  \
    return pointer = (qualifier char *)pointer op count.bytes;                                               \
  }
__WARPCHECK_VOID_OPERATOR(+, )
__WARPCHECK_VOID_OPERATOR(-, )
__WARPCHECK_VOID_OPERATOR(+, const)
__WARPCHECK_VOID_OPERATOR(-, const)
