// Names that Thrust dropped in CUDA 13. It is included only in a unit that misses one of them.
#pragma once
#pragma clang system_header

namespace thrust {

template <class = void>
struct identity {
  template <class T>
  __host__ __device__ T operator()(const T &value) const {
    return value;
  }
};

template <class Argument, class Result>
struct unary_function {
  using argument_type = Argument;
  using result_type = Result;
};

template <class First, class Second, class Result>
struct binary_function {
  using first_argument_type = First;
  using second_argument_type = Second;
  using result_type = Result;
};

} // namespace thrust
