// Helpers for device code.
#pragma once
#pragma clang system_header

#include "scalars.h"

// The type of an atomic matters to no check, but its size does.
template <class __T>
__device__ __T __warpcheck_update(__T *address, __T value) {
  using Bits = std::conditional_t<
      sizeof(__T) == 1, unsigned char,
      std::conditional_t<sizeof(__T) == 2, unsigned short,
                         std::conditional_t<sizeof(__T) == 4, unsigned, unsigned long long>>>;
  Bits bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  bits = __atomic_fetch_add(reinterpret_cast<Bits *>(address), bits, __ATOMIC_RELAXED);
  __builtin_memcpy(&value, &bits, sizeof bits);
  return value;
}

#define __WARPCHECK_ATOMIC(name)                                                                             \
  template <class __T>                                                                                       \
  __device__ __T name(__T *address, typename std::common_type<__T>::type value) {                            \
    return __warpcheck_update(address, value);                                                               \
  }
__WARPCHECK_ATOMIC(gpuAtomicAdd)
__WARPCHECK_ATOMIC(gpuAtomicAddNoReturn)
__WARPCHECK_ATOMIC(gpuAtomicMul)
__WARPCHECK_ATOMIC(gpuAtomicMax)
__WARPCHECK_ATOMIC(gpuAtomicMin)

// Templates, so that a project's own overloads win.
template <class __T,
          std::enable_if_t<c10::__isShort<__T> || std::is_same_v<__T, int64_t> ||
                               std::is_same_v<__T, int16_t> || (sizeof(__T) == 1 && std::is_integral_v<__T>),
                           int> = 0>
__device__ __T atomicAdd(__T *address, typename std::common_type<__T>::type value) {
  return __warpcheck_update(address, value);
}
template <class __T, std::enable_if_t<c10::__isShort<__T>, int> = 0>
__device__ __T __ldg(const __T *address) {
  return *address;
}

#define __WARPCHECK_SHUFFLE(name, intrinsic)                                                                 \
  template <class __T>                                                                                       \
  __device__ __T name(__T value, int lane, int width = 32, unsigned mask = 0xffffffff) {                     \
    if constexpr (c10::__isShort<__T>)                                                                       \
      return {static_cast<unsigned short>(intrinsic(mask, unsigned{value.x}, lane, width)),                  \
              __T::from_bits()};                                                                             \
    else                                                                                                     \
      return intrinsic(mask, value, lane, width);                                                            \
  }
__WARPCHECK_SHUFFLE(WARP_SHFL, __shfl_sync)
__WARPCHECK_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync)
__WARPCHECK_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)
__WARPCHECK_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)
__device__ inline unsigned WARP_BALLOT(int predicate, unsigned mask = 0xffffffff) {
  return __ballot_sync(mask, predicate);
}
__device__ inline unsigned ACTIVE_MASK() { return __activemask(); }
__device__ inline void WARP_SYNC(unsigned mask = 0xffffffff) { __syncwarp(mask); }

namespace at {

template <class __T>
__host__ __device__ constexpr __T ceil_div(__T a, __T b) {
  return (a + b - 1) / b;
}
template <class __T>
__host__ __device__ constexpr __T round_up(__T a, __T b) {
  return ceil_div(a, b) * b;
}

template <class __T>
struct numeric_limits {
  __host__ __device__ static __T lowest() { return std::numeric_limits<__T>::lowest(); }
  __host__ __device__ static __T max() { return std::numeric_limits<__T>::max(); }
  __host__ __device__ static __T lower_bound() { return lowest(); }
  __host__ __device__ static __T upper_bound() { return max(); }
};

namespace cuda {
template <class __T>
__host__ __device__ constexpr __T ATenCeilDiv(__T a, __T b) {
  return ceil_div(a, b);
}

} // namespace cuda

namespace native {
template <class __T, class __Index>
__device__ void fastAtomicAdd(__T *tensor, __Index index, __Index, __T value, bool) {
  gpuAtomicAdd(tensor + index, value);
}
} // namespace native

} // namespace at
