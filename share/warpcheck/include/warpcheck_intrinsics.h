// Functions that are built into nvcc and missing from Clang's headers. Most are templates, so that a
// project's own overload of the same name wins.
#pragma once
#pragma clang system_header

template <bool, class T = void>
struct __warpcheck_if {};
template <class T>
struct __warpcheck_if<true, T> {
  typedef T type;
};
#define __WARPCHECK_NUMBER(T) (__is_arithmetic(T) || __is_enum(T))

// Clang has these for the device only.
#define __WARPCHECK_HOST_PICK(name, comparison)                                                              \
  template <class A, class B,                                                                                \
            class = typename __warpcheck_if<__WARPCHECK_NUMBER(A) && __WARPCHECK_NUMBER(B)>::type>           \
  __host__ inline auto name(A a, B b) -> decltype(a + b) {                                                   \
    return a comparison b ? a : b;                                                                           \
  }
__WARPCHECK_HOST_PICK(min, <)
__WARPCHECK_HOST_PICK(max, >)
__WARPCHECK_HOST_PICK(umin, <)
__WARPCHECK_HOST_PICK(umax, >)
__WARPCHECK_HOST_PICK(llmin, <)
__WARPCHECK_HOST_PICK(llmax, >)
__WARPCHECK_HOST_PICK(ullmin, <)
__WARPCHECK_HOST_PICK(ullmax, >)
template <class = void>
__host__ inline float rsqrtf(float x) {
  return 1 / __builtin_sqrtf(x);
}
template <class = void>
__host__ inline double rsqrt(double x) {
  return 1 / __builtin_sqrt(x);
}

// A cache hint does not change what an access means.
#define __WARPCHECK_LOAD(name)                                                                               \
  template <class T>                                                                                         \
  __device__ inline T name(const T *address) {                                                               \
    return *address;                                                                                         \
  }
#define __WARPCHECK_STORE(name)                                                                              \
  template <class T>                                                                                         \
  __device__ inline void name(T *address, typename __warpcheck_if<true, T>::type value) {                    \
    *address = value;                                                                                        \
  }
__WARPCHECK_LOAD(__ldca)
__WARPCHECK_LOAD(__ldlu)
__WARPCHECK_LOAD(__ldcg)
__WARPCHECK_LOAD(__ldcs)
__WARPCHECK_STORE(__stwb)
__WARPCHECK_STORE(__stcg)
__WARPCHECK_STORE(__stcs)
__WARPCHECK_STORE(__stwt)
template <class = void>
__device__ inline unsigned long __ldcv(const unsigned long *address) {
  return __ldcv(reinterpret_cast<const unsigned long long *>(address));
}

#if __CUDA_ARCH__ >= 800
__device__ inline int __reduce_add_sync(unsigned mask, int value) {
  return __nvvm_redux_sync_add(value, mask);
}
#endif

template <class = void>
__device__ inline float __tanhf(float x) {
  return tanhf(x);
}

// These are for sm_100, but nvcc does not miss them in a template that an older architecture leaves alone.
#define __WARPCHECK_PAIRWISE(mode)                                                                           \
  template <class = void>                                                                                    \
  __device__ inline float2 __fadd2_##mode(float2 a, float2 b) {                                              \
    return {__fadd_##mode(a.x, b.x), __fadd_##mode(a.y, b.y)};                                               \
  }                                                                                                          \
  template <class = void>                                                                                    \
  __device__ inline float2 __fmul2_##mode(float2 a, float2 b) {                                              \
    return {__fmul_##mode(a.x, b.x), __fmul_##mode(a.y, b.y)};                                               \
  }                                                                                                          \
  template <class = void>                                                                                    \
  __device__ inline float2 __ffma2_##mode(float2 a, float2 b, float2 c) {                                    \
    return {__fmaf_##mode(a.x, b.x, c.x), __fmaf_##mode(a.y, b.y, c.y)};                                     \
  }
__WARPCHECK_PAIRWISE(rn)
__WARPCHECK_PAIRWISE(rz)
__WARPCHECK_PAIRWISE(ru)
__WARPCHECK_PAIRWISE(rd)
