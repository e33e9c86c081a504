// What nvcc lets code do with pointers and references. Where Clang refuses it, warpcheck parses again with
// this header and with one of its constants between the operands.
#pragma once
#pragma clang system_header

// Arithmetic on `void *` counts bytes.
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

// A pointer compares with a zero of any type. In a template the other operand may be a number as well.
template <class Number>
struct __warpcheck_compared {
  Number number;
  template <class T>
  __host__ __device__ constexpr T *like(T *) const {
    return (T *)number;
  }
  template <class T>
  __host__ __device__ constexpr Number like(T) const {
    return number;
  }
};
constexpr struct __warpcheck_address_t {
} __warpcheck_address = {};
template <class Number>
__host__ __device__ constexpr __warpcheck_compared<Number> operator+(__warpcheck_address_t, Number number) {
  return {number};
}
template <class Number>
__host__ __device__ constexpr __warpcheck_compared<Number> operator+(Number number, __warpcheck_address_t) {
  return {number};
}
#define __WARPCHECK_COMPARISON(op)                                                                           \
  template <class T, class Number>                                                                           \
  __host__ __device__ constexpr bool operator op(T left, __warpcheck_compared<Number> right) {               \
    return left op right.like(left);                                                                         \
  }                                                                                                          \
  template <class T, class Number>                                                                           \
  __host__ __device__ constexpr bool operator op(__warpcheck_compared<Number> left, T right) {               \
    return left.like(right) op right;                                                                        \
  }
__WARPCHECK_COMPARISON(<)
__WARPCHECK_COMPARISON(<=)
__WARPCHECK_COMPARISON(>)
__WARPCHECK_COMPARISON(>=)
__WARPCHECK_COMPARISON(==)
__WARPCHECK_COMPARISON(!=)

// A static member is a constant through any object. This one's address is a constant too.
template <class T>
extern __device__ __remove_cvref(T) __warpcheck_object;
