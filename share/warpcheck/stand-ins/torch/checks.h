// Checks, which are facts for the code behind them, and the macros that go with device code.
#pragma once
#pragma clang system_header

#include <cassert>

namespace c10 {
[[noreturn]] void __fail();

struct SourceLocation {
  const char *function;
  const char *file;
  unsigned line;
};
struct Error {
  template <class... Message>
  Error(SourceLocation, const Message &...);
  const char *what() const;
};
using IndexError = Error;
using NotImplementedError = Error;
using TypeError = Error;
using ValueError = Error;
} // namespace c10

#define TORCH_CHECK(condition, ...)                                                                          \
  if (!(condition)) {                                                                                        \
    ::c10::__fail();                                                                                         \
  }
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_NOT_IMPLEMENTED TORCH_CHECK
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define STD_TORCH_CHECK TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define TORCH_CHECK_NE(a, b) TORCH_CHECK((a) != (b))
#define TORCH_CHECK_LT(a, b) TORCH_CHECK((a) < (b))
#define TORCH_CHECK_LE(a, b) TORCH_CHECK((a) <= (b))
#define TORCH_CHECK_GT(a, b) TORCH_CHECK((a) > (b))
#define TORCH_CHECK_GE(a, b) TORCH_CHECK((a) >= (b))
#define AT_ERROR(...) ::c10::__fail()
#define C10_THROW_ERROR(...) ::c10::__fail()
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...) (void)0
#define TORCH_WARN(...) (void)0
#define TORCH_WARN_ONCE(...) (void)0

#define C10_CUDA_CHECK(...) (void)(__VA_ARGS__)
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define THCudaCheck C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() (void)0
#define CUDA_KERNEL_ASSERT(condition)                                                                        \
  if (!(condition)) {                                                                                        \
    __builtin_trap();                                                                                        \
  }
#define CUDA_KERNEL_ASSERT_MSG(condition, message) CUDA_KERNEL_ASSERT(condition)

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__
#define C10_ALWAYS_INLINE inline
#define C10_RESTRICT __restrict__
#define C10_UNUSED [[maybe_unused]]
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_API
#define TORCH_API
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256, 4)
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
