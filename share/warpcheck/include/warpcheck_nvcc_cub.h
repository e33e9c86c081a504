// Names that CUB dropped in CUDA 13. It is included only in a unit that misses one of them.
#pragma once
#pragma clang system_header

#include <cuda/std/limits>
#include <type_traits>

namespace cub {

#define __WARPCHECK_FUNCTOR(Name, result)                                                                    \
  struct Name {                                                                                              \
    template <class A, class B>                                                                              \
    __host__ __device__ auto operator()(const A &a, const B &b) const ->                                     \
        typename std::decay<decltype(result)>::type {                                                        \
      return result;                                                                                         \
    }                                                                                                        \
  };
__WARPCHECK_FUNCTOR(Sum, a + b)
__WARPCHECK_FUNCTOR(Difference, a - b)
__WARPCHECK_FUNCTOR(Division, a / b)
__WARPCHECK_FUNCTOR(Max, b > a ? b : a)
__WARPCHECK_FUNCTOR(Min, b < a ? b : a)
__WARPCHECK_FUNCTOR(Equality, a == b)
__WARPCHECK_FUNCTOR(Inequality, a != b)

template <class T>
struct FpLimits {
  __host__ __device__ static T Max() { return ::cuda::std::numeric_limits<T>::max(); }
  __host__ __device__ static T Lowest() { return ::cuda::std::numeric_limits<T>::lowest(); }
};

__device__ inline unsigned LaneId() { return __nvvm_read_ptx_sreg_laneid(); }
__device__ inline void CTA_SYNC() { __syncthreads(); }
__device__ inline void WARP_SYNC(unsigned mask) { __syncwarp(mask); }

} // namespace cub
