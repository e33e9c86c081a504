// What stands for the types and functions of a header that was not found. Whatever has no body here is not
// modelled in a kernel, so nothing after a call of it is reported.
#pragma once
#pragma clang system_header

#include <type_traits>

/// Marks a class to which a second parse may add the members that the code uses.
#define __warpcheck_open __attribute__((annotate("warpcheck_open")))
#define __warpcheck_both __attribute__((host, device))

/// Overloads for a call with no template arguments, and with types or values for them.
#define __warpcheck_overloads(prefix, name, rest)                                                            \
  template <int &...__None, class... __Args>                                                                 \
  prefix __warpcheck_both auto name(__Args &&...__args)                                                      \
      rest template <class __First, class... __More, class... __Args>                                        \
      prefix __warpcheck_both auto name(__Args &&...__args)                                                  \
          rest template <auto __First, auto... __More, class... __Args>                                      \
          prefix __warpcheck_both auto name(__Args &&...__args)                                              \
              rest template <class __First, auto __Second, auto... __More, class... __Args>                  \
              prefix __warpcheck_both auto name(__Args &&...__args) rest

#define __warpcheck_method(name) __warpcheck_overloads(, name, const->::__warpcheck::Value;)
#define __warpcheck_static_method(name) __warpcheck_overloads(static, name, ->::__warpcheck::Value;)

/// A function of integers whose result is used is taken to compute an integer, and to do nothing else.
#define __warpcheck_function(name, hasEffects)                                                               \
  template <class... __Args>                                                                                 \
  __warpcheck_both ::__warpcheck::Value __absent_##name(__Args &&...);                                       \
  __warpcheck_both __attribute__((const)) long long __computed_##name(long long, long long);                 \
  __warpcheck_overloads(, name, {                                                                            \
    if constexpr (!hasEffects && sizeof...(__Args) > 0 && (::__warpcheck::isInteger<__Args> && ...)) {       \
      long long __result = ::__warpcheck::anyNumber;                                                         \
      ((__result = __computed_##name(__result, ::__warpcheck::bitsOf(__args))), ...);                        \
      return static_cast<int>(__result & 0x7fffffff);                                                        \
    } else {                                                                                                 \
      return __absent_##name(__args...);                                                                     \
    }                                                                                                        \
  })

namespace __warpcheck {

struct __warpcheck_open Value;

template <class __T>
constexpr bool isValue = std::is_convertible_v<std::decay_t<__T> *, const Value *>;
template <class __T>
constexpr bool isInteger = std::is_integral_v<std::decay_t<__T>> || isValue<__T>;

/// What is computed from memory can be anything, as the result of a function out of sight can.
extern __attribute__((device)) long long anyNumber;

__warpcheck_both long long bitsOfObject(const volatile void *);

template <class __T>
__warpcheck_both long long bitsOf(const __T &__value) {
  if constexpr (isValue<__T>)
    return __value.__bits;
  else if constexpr (std::is_arithmetic_v<__T> || std::is_enum_v<__T> || std::is_pointer_v<__T>)
    return (long long)__value;
  else
    return bitsOfObject((const volatile void *)__builtin_addressof(__value));
}

/// An object of unknown type. It behaves as a 64-bit number, which is right for sizes, indices and pointers.
/// The base lets it be the size of a launch.
struct Value : uint3 {
  long long __bits;

  Value() = default;
  template <class __T>
  __warpcheck_both Value(const __T &__value) : uint3{0, 1, 1}, __bits(bitsOf(__value)) {
    x = __bits;
  }
  template <class __A, class __B, class... __More>
  __warpcheck_both Value(const __A &, const __B &, const __More &...);

  template <class __T, std::enable_if_t<std::is_scalar_v<__T> && !std::is_null_pointer_v<__T>, int> = 0>
  __warpcheck_both operator __T() const {
    return (__T)__bits;
  }

  __warpcheck_both operator long long() const { return __bits; }

  template <class... __Args>
  __warpcheck_both Value &operator()(__Args &&...) const;
  template <class __Index>
  __warpcheck_both Value &operator[](const __Index &) const;
  __warpcheck_both Value &operator*() const;
  __warpcheck_both Value *operator->() const;
  __warpcheck_both Value operator-() const { return -__bits; }
  __warpcheck_both bool operator!() const { return !__bits; }
  __warpcheck_both Value &operator++() { return *this = __bits + 1; }
  __warpcheck_both Value operator++(int) { return __bits++; }

#ifdef __warpcheck_members_Value
  __warpcheck_members_Value
#endif
};

#define __warpcheck_operator(Result, symbol)                                                                 \
  template <class __A, class __B, std::enable_if_t<isValue<__A> || isValue<__B>, int> = 0>                   \
  __warpcheck_both auto operator symbol(const __A &__a, const __B &__b) {                                    \
    if constexpr (std::is_pointer_v<std::decay_t<__A>> && (#symbol[0] == '+' || #symbol[0] == '-'))          \
      return __a + (0 symbol __b.__bits);                                                                    \
    else                                                                                                     \
      return Result(bitsOf(__a) symbol bitsOf(__b));                                                         \
  }
#define __warpcheck_arithmetic(symbol)                                                                       \
  __warpcheck_operator(                                                                                      \
      Value,                                                                                                 \
      symbol) template <class __A, class __B, std::enable_if_t<isValue<__A> || isValue<__B>, int> = 0>       \
  __warpcheck_both __A &operator symbol## = (__A & __a, const __B &__b) {                                    \
    return __a = (__A)(__a symbol __b);                                                                      \
  }

__warpcheck_arithmetic(+) __warpcheck_arithmetic(-) __warpcheck_arithmetic(*) __warpcheck_arithmetic(/)
    __warpcheck_arithmetic(%) __warpcheck_arithmetic(&) __warpcheck_arithmetic(|) __warpcheck_arithmetic(^)
        __warpcheck_arithmetic(<<) __warpcheck_arithmetic(>>) __warpcheck_operator(bool, ==)
            __warpcheck_operator(bool, !=) __warpcheck_operator(bool, <) __warpcheck_operator(bool, <=)
                __warpcheck_operator(bool, >) __warpcheck_operator(bool, >=)

#undef __warpcheck_arithmetic
#undef __warpcheck_operator

} // namespace __warpcheck

namespace std {
template <size_t __Index>
__warpcheck_both ::__warpcheck::Value &get(const ::__warpcheck::Value &);
}

template <class __A, class __B,
          std::enable_if_t<__warpcheck::isValue<__A> || __warpcheck::isValue<__B>, int> = 0>
__warpcheck_both __warpcheck::Value min(const __A &__a, const __B &__b) {
  return __a < __b ? __warpcheck::bitsOf(__a) : __warpcheck::bitsOf(__b);
}

template <class __A, class __B,
          std::enable_if_t<__warpcheck::isValue<__A> || __warpcheck::isValue<__B>, int> = 0>
__warpcheck_both __warpcheck::Value max(const __A &__a, const __B &__b) {
  return __a < __b ? __warpcheck::bitsOf(__b) : __warpcheck::bitsOf(__a);
}
