// The macros that instantiate a launch for each element type.
#pragma once
#pragma clang system_header

#include "checks.h"
#include "scalars.h"

#define __WARPCHECK_CASE(name, alias, ...)                                                                   \
  case name: {                                                                                               \
    using alias [[maybe_unused]] = ::c10::impl::ScalarTypeToCPPTypeT<name>;                                  \
    return __VA_ARGS__();                                                                                    \
  }
#define AT_PRIVATE_CASE_TYPE_USING_HINT __WARPCHECK_CASE
#define AT_DISPATCH_CASE(name, ...) __WARPCHECK_CASE(name, scalar_t, __VA_ARGS__)
#define AT_DISPATCH_SWITCH(type, label, ...)                                                                 \
  [&] {                                                                                                      \
    switch (static_cast<::c10::ScalarType>(type)) {                                                          \
      __VA_ARGS__                                                                                            \
    default: ::c10::__fail();                                                                                \
    }                                                                                                        \
  }()
#define THO_DISPATCH_CASE AT_DISPATCH_CASE
#define THO_DISPATCH_SWITCH AT_DISPATCH_SWITCH
#define AT_DISPATCH_INDEX_TYPES(type, label, ...)                                                            \
  AT_DISPATCH_SWITCH(type, label,                                                                            \
                     __WARPCHECK_CASE(::c10::kInt, index_t, __VA_ARGS__)                                     \
                         __WARPCHECK_CASE(::c10::kLong, index_t, __VA_ARGS__))

// clang-format off
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) \
  AT_DISPATCH_CASE(::c10::kDouble, __VA_ARGS__) \
  AT_DISPATCH_CASE(::c10::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) \
  AT_DISPATCH_CASE(::c10::kByte, __VA_ARGS__) \
  AT_DISPATCH_CASE(::c10::kChar, __VA_ARGS__) \
  AT_DISPATCH_CASE(::c10::kInt, __VA_ARGS__) \
  AT_DISPATCH_CASE(::c10::kLong, __VA_ARGS__) \
  AT_DISPATCH_CASE(::c10::kShort, __VA_ARGS__)
#define AT_DISPATCH_CASE_COMPLEX_TYPES(...) \
  AT_DISPATCH_CASE(::c10::kComplexDouble, __VA_ARGS__) \
  AT_DISPATCH_CASE(::c10::kComplexFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) \
  AT_DISPATCH_CASE(::c10::kHalf, __VA_ARGS__) \
  AT_DISPATCH_CASE(::c10::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES_AND_HALF(...) \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) \
  AT_DISPATCH_CASE(::c10::kHalf, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...) \
  AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES(...) \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) \
  AT_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX(...) \
  AT_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__) \
  AT_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)

// A group of types, with up to four more.
#define __WARPCHECK_AND0(group, type, label, ...) AT_DISPATCH_SWITCH(type, label, AT_DISPATCH_CASE_##group(__VA_ARGS__))
#define __WARPCHECK_AND1(group, a, type, label, ...) \
  AT_DISPATCH_SWITCH(type, label, AT_DISPATCH_CASE_##group(__VA_ARGS__) \
    AT_DISPATCH_CASE(a, __VA_ARGS__))
#define __WARPCHECK_AND2(group, a, b, type, label, ...) \
  AT_DISPATCH_SWITCH(type, label, AT_DISPATCH_CASE_##group(__VA_ARGS__) \
    AT_DISPATCH_CASE(a, __VA_ARGS__) \
    AT_DISPATCH_CASE(b, __VA_ARGS__))
#define __WARPCHECK_AND3(group, a, b, c, type, label, ...) \
  AT_DISPATCH_SWITCH(type, label, AT_DISPATCH_CASE_##group(__VA_ARGS__) \
    AT_DISPATCH_CASE(a, __VA_ARGS__) \
    AT_DISPATCH_CASE(b, __VA_ARGS__) \
    AT_DISPATCH_CASE(c, __VA_ARGS__))
#define __WARPCHECK_AND4(group, a, b, c, d, type, label, ...) \
  AT_DISPATCH_SWITCH(type, label, AT_DISPATCH_CASE_##group(__VA_ARGS__) \
    AT_DISPATCH_CASE(a, __VA_ARGS__) \
    AT_DISPATCH_CASE(b, __VA_ARGS__) \
    AT_DISPATCH_CASE(c, __VA_ARGS__) \
    AT_DISPATCH_CASE(d, __VA_ARGS__))

#define AT_DISPATCH_FLOATING_TYPES(...) __WARPCHECK_AND0(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...) __WARPCHECK_AND1(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...) __WARPCHECK_AND2(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(...) __WARPCHECK_AND3(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND4(...) __WARPCHECK_AND4(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) __WARPCHECK_AND0(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...) __WARPCHECK_AND1(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_COMPLEX_TYPES(...) __WARPCHECK_AND0(COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...) __WARPCHECK_AND0(REDUCED_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) __WARPCHECK_AND0(FLOATING_TYPES_AND_HALF, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...) __WARPCHECK_AND0(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...) __WARPCHECK_AND1(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...) __WARPCHECK_AND2(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...) __WARPCHECK_AND3(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES(...) __WARPCHECK_AND0(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1(...) __WARPCHECK_AND1(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2(...) __WARPCHECK_AND2(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX(...) __WARPCHECK_AND0(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND(...) __WARPCHECK_AND1(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2(...) __WARPCHECK_AND2(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3(...) __WARPCHECK_AND3(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND4(...) __WARPCHECK_AND4(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
// clang-format on
