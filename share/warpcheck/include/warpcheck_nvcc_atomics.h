// nvcc's atomic builtins, as the PTX that nvcc makes of them. It is only ever read by warpcheck, which takes
// an operand of any width for "l", and pastes a constant string for "X".
#pragma once
#pragma clang system_header

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

// `scope` and `order` are constants in every call, so one arm is left after inlining.
#define __WARPCHECK_BY_SCOPE(head, tail, ...)                                                                \
  if (scope <= __NV_THREAD_SCOPE_BLOCK)                                                                      \
    asm volatile(head ".cta" tail __VA_ARGS__);                                                              \
  else if (scope == __NV_THREAD_SCOPE_CLUSTER)                                                               \
    asm volatile(head ".cluster" tail __VA_ARGS__);                                                          \
  else if (scope == __NV_THREAD_SCOPE_DEVICE)                                                                \
    asm volatile(head ".gpu" tail __VA_ARGS__);                                                              \
  else                                                                                                       \
    asm volatile(head ".sys" tail __VA_ARGS__)
#define __WARPCHECK_BY_ORDER(head, strongest, ...)                                                           \
  if (order == __NV_ATOMIC_SEQ_CST)                                                                          \
    __nv_atomic_thread_fence(order, scope);                                                                  \
  if (order == __NV_ATOMIC_RELAXED) {                                                                        \
    __WARPCHECK_BY_SCOPE(head ".relaxed", __VA_ARGS__);                                                      \
  } else if (order <= __NV_ATOMIC_ACQUIRE) {                                                                 \
    __WARPCHECK_BY_SCOPE(head ".acquire", __VA_ARGS__);                                                      \
  } else if (order == __NV_ATOMIC_RELEASE) {                                                                 \
    __WARPCHECK_BY_SCOPE(head ".release", __VA_ARGS__);                                                      \
  } else {                                                                                                   \
    __WARPCHECK_BY_SCOPE(head strongest, __VA_ARGS__);                                                       \
  }
#define __WARPCHECK_SCOPE int scope = __NV_THREAD_SCOPE_SYSTEM

/// nvcc makes a full fence of it, whatever the order.
template <class = void>
__device__ inline void __nv_atomic_thread_fence(int, __WARPCHECK_SCOPE) {
  __WARPCHECK_BY_SCOPE("fence.sc", ";", :: : "memory");
}

template <int Bytes>
struct __warpcheck_word;
#define __WARPCHECK_WORD(Type)                                                                               \
  template <>                                                                                                \
  struct __warpcheck_word<sizeof(Type)> {                                                                    \
    typedef Type type;                                                                                       \
  };
__WARPCHECK_WORD(unsigned char)
__WARPCHECK_WORD(unsigned short)
__WARPCHECK_WORD(unsigned)
__WARPCHECK_WORD(unsigned long long)
__WARPCHECK_WORD(unsigned __int128)

template <class T>
struct __warpcheck_atomic {
  typedef T Value;
  typedef typename __warpcheck_word<sizeof(T)>::type Word;
  static constexpr int kBits = 8 * sizeof(T);

  static __device__ T load(const volatile T *address, int order, int scope) {
    Word old;
    __WARPCHECK_BY_ORDER("ld", ".acquire", ".b%2 %0, [%1];", : "=l"(old) : "l"(address),
                         "n"(kBits) : "memory")
    return __builtin_bit_cast(T, old);
  }

  static __device__ void store(volatile T *address, T value, int order, int scope) {
    const Word word = __builtin_bit_cast(Word, value);
    __WARPCHECK_BY_ORDER("st", ".release", ".b%2 [%0], %1;", : : "l"(address), "l"(word),
                         "n"(kBits) : "memory")
  }

  template <class Operation>
  static __device__ T update(volatile T *address, T value, int order, int scope) {
    const Word word = __builtin_bit_cast(Word, value);
    constexpr const char *name = Operation::kName;
    Word old;
    __WARPCHECK_BY_ORDER("atom.%3", ".acq_rel", ".%4%5 %0, [%1], %2;", : "=l"(old) : "l"(address), "l"(word),
                         "X"(name),
                         "X"(__is_floating_point(T) ? "f"
                             : __is_signed(T)       ? "s"
                                                    : "u"),
                         "n"(kBits) : "memory")
    return __builtin_bit_cast(T, old);
  }

  static __device__ T swap(volatile T *address, T expected, T value, int order, int scope) {
    const Word before = __builtin_bit_cast(Word, expected), after = __builtin_bit_cast(Word, value);
    Word old;
    __WARPCHECK_BY_ORDER("atom.cas", ".acq_rel", ".b%4 %0, [%1], %2, %3;", : "=l"(old) : "l"(address),
                         "l"(before), "l"(after), "n"(kBits) : "memory")
    return __builtin_bit_cast(T, old);
  }
};
#define __WARPCHECK_VALUE typename __warpcheck_atomic<T>::Value

template <class T>
__device__ inline T __nv_atomic_load_n(const volatile T *address, int order, __WARPCHECK_SCOPE) {
  return __warpcheck_atomic<T>::load(address, order, scope);
}
template <class T>
__device__ inline void __nv_atomic_load(const volatile T *address, T *old, int order, __WARPCHECK_SCOPE) {
  *old = __warpcheck_atomic<T>::load(address, order, scope);
}
template <class T>
__device__ inline void __nv_atomic_store_n(volatile T *address, __WARPCHECK_VALUE value, int order,
                                           __WARPCHECK_SCOPE) {
  __warpcheck_atomic<T>::store(address, value, order, scope);
}
template <class T>
__device__ inline void __nv_atomic_store(volatile T *address, const T *value, int order, __WARPCHECK_SCOPE) {
  __warpcheck_atomic<T>::store(address, *value, order, scope);
}

#define __WARPCHECK_UPDATE(function, operation, operand)                                                     \
  struct __warpcheck_##function {                                                                            \
    static constexpr const char *kName = operation;                                                          \
  };                                                                                                         \
  template <class T>                                                                                         \
  __device__ inline T __nv_atomic_##function(volatile T *address, __WARPCHECK_VALUE value, int order,        \
                                             __WARPCHECK_SCOPE) {                                            \
    return __warpcheck_atomic<T>::template update<__warpcheck_##function>(address, operand, order, scope);   \
  }
#define __WARPCHECK_FETCH(function, operation, operand)                                                      \
  __WARPCHECK_UPDATE(fetch_##function, operation, operand)                                                   \
  template <class T>                                                                                         \
  __device__ inline void __nv_atomic_##function(volatile T *address, __WARPCHECK_VALUE value, int order,     \
                                                __WARPCHECK_SCOPE) {                                         \
    __nv_atomic_fetch_##function(address, value, order, scope);                                              \
  }
__WARPCHECK_UPDATE(exchange_n, "exch", value)
__WARPCHECK_FETCH(add, "add", value)
__WARPCHECK_FETCH(sub, "add", -value)
__WARPCHECK_FETCH(and, "and", value)
__WARPCHECK_FETCH(or, "or", value)
__WARPCHECK_FETCH(xor, "xor", value)
__WARPCHECK_FETCH(min, "min", value)
__WARPCHECK_FETCH(max, "max", value)

template <class T>
__device__ inline void __nv_atomic_exchange(volatile T *address, const T *value, T *old, int order,
                                            __WARPCHECK_SCOPE) {
  *old = __nv_atomic_exchange_n(address, *value, order, scope);
}

/// nvcc ignores `weak` and the order on failure.
template <class T>
__device__ inline bool __nv_atomic_compare_exchange_n(volatile T *address, T *expected,
                                                      __WARPCHECK_VALUE value, bool, int order, int,
                                                      __WARPCHECK_SCOPE) {
  typedef typename __warpcheck_atomic<T>::Word Word;
  const T wanted = *expected;
  const T old = __warpcheck_atomic<T>::swap(address, wanted, value, order, scope);
  if (__builtin_bit_cast(Word, old) == __builtin_bit_cast(Word, wanted))
    return true;
  *expected = old;
  return false;
}
template <class T>
__device__ inline bool __nv_atomic_compare_exchange(volatile T *address, T *expected, const T *value,
                                                    bool weak, int order, int failure, __WARPCHECK_SCOPE) {
  return __nv_atomic_compare_exchange_n(address, expected, *value, weak, order, failure, scope);
}

#if __CUDA_ARCH__ >= 900
#define __WARPCHECK_WIDE(suffix, scope)                                                                      \
  template <class T>                                                                                         \
  __device__ inline typename __warpcheck_if<sizeof(T) == 16 && alignof(T) >= 16, T>::type atomicCAS##suffix( \
      T *address, T expected, T value) {                                                                     \
    return __warpcheck_atomic<T>::swap(address, expected, value, __NV_ATOMIC_RELAXED, scope);                \
  }                                                                                                          \
  template <class T>                                                                                         \
  __device__ inline typename __warpcheck_if<sizeof(T) == 16 && alignof(T) >= 16, T>::type                    \
  atomicExch##suffix(T *address, T value) {                                                                  \
    return __nv_atomic_exchange_n(address, value, __NV_ATOMIC_RELAXED, scope);                               \
  }
__WARPCHECK_WIDE(, __NV_THREAD_SCOPE_DEVICE)
__WARPCHECK_WIDE(_block, __NV_THREAD_SCOPE_BLOCK)
__WARPCHECK_WIDE(_system, __NV_THREAD_SCOPE_SYSTEM)
#endif
