// The element types of tensors, and their names.
#pragma once
#pragma clang system_header

#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <limits>
#include <type_traits>

namespace c10 {

#define __WARPCHECK_FROM_BITS(Type, Bits)                                                                    \
  Bits x;                                                                                                    \
  struct from_bits_t {};                                                                                     \
  __host__ __device__ static constexpr from_bits_t from_bits() { return {}; }                                \
  Type() = default;                                                                                          \
  __host__ __device__ constexpr Type(Bits bits, from_bits_t) : x(bits) {}

struct alignas(2) Half {
  __WARPCHECK_FROM_BITS(Half, unsigned short)
  __host__ __device__ Half(float value) : Half(__float2half(value)) {}
  __host__ __device__ Half(const __half &value) : x(static_cast<__half_raw>(value).x) {}
  __host__ __device__ operator float() const { return __half2float(__half(__half_raw{x})); }
  __host__ __device__ operator __half() const { return __half_raw{x}; }
};

struct alignas(2) BFloat16 {
  __WARPCHECK_FROM_BITS(BFloat16, unsigned short)
  __host__ __device__ BFloat16(float value) : BFloat16(__float2bfloat16(value)) {}
  __host__ __device__ BFloat16(const __nv_bfloat16 &value) : x(static_cast<__nv_bfloat16_raw>(value).x) {}
  __host__ __device__ operator float() const { return __bfloat162float(__nv_bfloat16(__nv_bfloat16_raw{x})); }
  __host__ __device__ explicit operator __nv_bfloat16() const { return __nv_bfloat16_raw{x}; }
};

// Bytes whose values are only data to a kernel, so the conversions need no body.
#define __WARPCHECK_BYTE_FLOAT(Type)                                                                         \
  struct Type {                                                                                              \
    __WARPCHECK_FROM_BITS(Type, uint8_t)                                                                     \
    __host__ __device__ Type(float value) : x(__toByte(value)) {}                                            \
    __host__ __device__ operator float() const { return __fromByte(x); }                                     \
  };
__host__ __device__ __attribute__((const)) uint8_t __toByte(float);
__host__ __device__ __attribute__((const)) float __fromByte(uint8_t);
__WARPCHECK_BYTE_FLOAT(Float8_e4m3fn)
__WARPCHECK_BYTE_FLOAT(Float8_e4m3fnuz)
__WARPCHECK_BYTE_FLOAT(Float8_e5m2)
__WARPCHECK_BYTE_FLOAT(Float8_e5m2fnuz)

template <class __T>
constexpr bool __isShort = std::is_same_v<__T, Half> || std::is_same_v<__T, BFloat16>;

/// The short type beside itself or an integer, and otherwise the wider one.
template <class __A, class __B>
using __Mixed = std::conditional_t<
    std::is_same_v<__A, __B> || std::is_integral_v<__B>, __A,
    std::conditional_t<
        std::is_integral_v<__A>, __B,
        std::conditional_t<std::is_same_v<__A, double> || std::is_same_v<__B, double>, double, float>>>;
template <class __A, class __B>
using __IfMixed = std::enable_if_t<(__isShort<__A> && (__isShort<__B> || std::is_arithmetic_v<__B>)) ||
                                       (std::is_arithmetic_v<__A> && __isShort<__B>),
                                   int>;

#define __WARPCHECK_ARITHMETIC(symbol)                                                                       \
  template <class __A, class __B, __IfMixed<__A, __B> = 0>                                                   \
  __host__ __device__ __Mixed<__A, __B> operator symbol(__A a, __B b) {                                      \
    return float(a) symbol float(b);                                                                         \
  }                                                                                                          \
  template <class __A, class __B, __IfMixed<__A, __B> = 0>                                                   \
  __host__ __device__ __A &operator symbol## = (__A & a, __B b) {                                            \
    return a = float(a) symbol float(b);                                                                     \
  }
#define __WARPCHECK_COMPARISON(symbol)                                                                       \
  template <class __A, class __B, __IfMixed<__A, __B> = 0>                                                   \
  __host__ __device__ bool operator symbol(__A a, __B b) {                                                   \
    return float(a) symbol float(b);                                                                         \
  }
__WARPCHECK_ARITHMETIC(+)
__WARPCHECK_ARITHMETIC(-)
__WARPCHECK_ARITHMETIC(*)
__WARPCHECK_ARITHMETIC(/)
__WARPCHECK_COMPARISON(==)
__WARPCHECK_COMPARISON(!=)
__WARPCHECK_COMPARISON(<)
__WARPCHECK_COMPARISON(<=)
__WARPCHECK_COMPARISON(>)
__WARPCHECK_COMPARISON(>=)

template <class __T, std::enable_if_t<__isShort<__T>, int> = 0>
__host__ __device__ __T operator-(__T value) {
  return -float(value);
}

template <class __T>
struct alignas(2 * sizeof(__T)) complex {
  using value_type = __T;
  __T real_ = 0, imag_ = 0;

  complex() = default;
  __host__ __device__ constexpr complex(const __T &real, const __T &imag = __T())
      : real_(real), imag_(imag) {}
  template <class __U>
  __host__ __device__ explicit constexpr complex(const complex<__U> &other)
      : real_(other.real_), imag_(other.imag_) {}
  __host__ __device__ constexpr __T real() const { return real_; }
  __host__ __device__ constexpr __T imag() const { return imag_; }
  __host__ __device__ constexpr void real(__T value) { real_ = value; }
  __host__ __device__ constexpr void imag(__T value) { imag_ = value; }

  __host__ __device__ friend constexpr complex operator-(const complex &a) { return {-a.real_, -a.imag_}; }
  __host__ __device__ friend constexpr complex operator+(const complex &a, const complex &b) {
    return {a.real_ + b.real_, a.imag_ + b.imag_};
  }
  __host__ __device__ friend constexpr complex operator-(const complex &a, const complex &b) {
    return a + -b;
  }
  __host__ __device__ friend constexpr complex operator*(const complex &a, const complex &b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  __host__ __device__ friend constexpr complex operator/(const complex &a, const complex &b) {
    const __T norm = b.real_ * b.real_ + b.imag_ * b.imag_;
    return a * complex(b.real_ / norm, -b.imag_ / norm);
  }
  __host__ __device__ friend constexpr bool operator==(const complex &a, const complex &b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }
  __host__ __device__ friend constexpr bool operator!=(const complex &a, const complex &b) {
    return !(a == b);
  }
  __host__ __device__ constexpr complex &operator+=(const complex &other) { return *this = *this + other; }
  __host__ __device__ constexpr complex &operator-=(const complex &other) { return *this = *this - other; }
  __host__ __device__ constexpr complex &operator*=(const complex &other) { return *this = *this * other; }
  __host__ __device__ constexpr complex &operator/=(const complex &other) { return *this = *this / other; }
};

#define __WARPCHECK_SCALARS(each)                                                                            \
  each(uint8_t, Byte) each(int8_t, Char) each(int16_t, Short) each(int, Int) each(int64_t, Long)             \
      each(c10::Half, Half) each(float, Float) each(double, Double)                                          \
          each(c10::complex<c10::Half>, ComplexHalf) each(c10::complex<float>, ComplexFloat)                 \
              each(c10::complex<double>, ComplexDouble) each(bool, Bool) each(c10::BFloat16, BFloat16)       \
                  each(c10::Float8_e5m2, Float8_e5m2) each(c10::Float8_e4m3fn, Float8_e4m3fn)                \
                      each(c10::Float8_e5m2fnuz, Float8_e5m2fnuz)                                            \
                          each(c10::Float8_e4m3fnuz, Float8_e4m3fnuz) each(uint16_t, UInt16)                 \
                              each(uint32_t, UInt32) each(uint64_t, UInt64)

#define __WARPCHECK_ENUMERATOR(type, name) name,
enum class ScalarType : int8_t {
  __WARPCHECK_SCALARS(__WARPCHECK_ENUMERATOR) Float8_e8m0fnu,
  Float4_e2m1fn_x2,
  Undefined
};
using Dtype = ScalarType;

template <class __T>
struct CppTypeToScalarType;
namespace impl {
template <ScalarType>
struct ScalarTypeToCPPType;
template <ScalarType __Name>
using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<__Name>::type;
} // namespace impl

#define __WARPCHECK_NAME(Type, name)                                                                         \
  constexpr ScalarType k##name = ScalarType::name;                                                           \
  template <>                                                                                                \
  struct impl::ScalarTypeToCPPType<k##name> {                                                                \
    using type = Type;                                                                                       \
    static Type t;                                                                                           \
  };                                                                                                         \
  template <>                                                                                                \
  struct CppTypeToScalarType<Type> : std::integral_constant<ScalarType, k##name> {};
__WARPCHECK_SCALARS(__WARPCHECK_NAME)
constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong,
                     kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble, kU8 = kByte, kI8 = kChar,
                     kI16 = kShort, kI32 = kInt, kI64 = kLong, kF16 = kHalf, kF32 = kFloat, kF64 = kDouble;

const char *toString(ScalarType);
size_t elementSize(ScalarType);
template <class __Stream>
__Stream &operator<<(__Stream &, ScalarType);

template <class __T>
struct OpMathType {
  using type = std::conditional_t<__isShort<__T> || (sizeof(__T) == 1 && std::is_class_v<__T>), float, __T>;
};
template <class __T>
using opmath_type = typename OpMathType<__T>::type;
template <class __T, bool __OnDevice>
struct AccumulateType {
  using type = std::conditional_t<
      std::is_integral_v<__T> && !std::is_same_v<__T, bool>, int64_t,
      std::conditional_t<std::is_same_v<__T, float> && !__OnDevice, double, opmath_type<__T>>>;
};
template <class __T, bool __OnDevice>
using acc_type = typename AccumulateType<__T, __OnDevice>::type;

} // namespace c10

namespace std {

#define __WARPCHECK_LIMITS(Type, least, most, step, infinite)                                                \
  template <>                                                                                                \
  struct numeric_limits<c10::Type> : numeric_limits<float> {                                                 \
    static constexpr c10::Type min() { return {least, c10::Type::from_bits()}; }                             \
    static constexpr c10::Type max() { return {most, c10::Type::from_bits()}; }                              \
    static constexpr c10::Type lowest() {                                                                    \
      return {most | 1 << (8 * sizeof(c10::Type) - 1), c10::Type::from_bits()};                              \
    }                                                                                                        \
    static constexpr c10::Type epsilon() { return {step, c10::Type::from_bits()}; }                          \
    static constexpr c10::Type infinity() { return {infinite, c10::Type::from_bits()}; }                     \
  };
__WARPCHECK_LIMITS(Half, 0x0400, 0x7bff, 0x1400, 0x7c00)
__WARPCHECK_LIMITS(BFloat16, 0x0080, 0x7f7f, 0x3c00, 0x7f80)
__WARPCHECK_LIMITS(Float8_e4m3fn, 0x08, 0x7e, 0x20, 0x7f)
__WARPCHECK_LIMITS(Float8_e4m3fnuz, 0x08, 0x7f, 0x28, 0x80)
__WARPCHECK_LIMITS(Float8_e5m2, 0x04, 0x7b, 0x34, 0x7c)

template <class __T>
__host__ __device__ constexpr __T real(const c10::complex<__T> &z) {
  return z.real();
}
template <class __T>
__host__ __device__ constexpr __T imag(const c10::complex<__T> &z) {
  return z.imag();
}
template <class __T>
__host__ __device__ constexpr __T norm(const c10::complex<__T> &z) {
  return z.real() * z.real() + z.imag() * z.imag();
}
template <class __T>
__host__ __device__ __T abs(const c10::complex<__T> &z) {
  return sqrt(norm(z));
}
template <class __T>
__host__ __device__ constexpr c10::complex<__T> conj(const c10::complex<__T> &z) {
  return {z.real(), -z.imag()};
}

} // namespace std
