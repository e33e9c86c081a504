// The state of the random generator, from the launcher to the kernel.
#pragma once
#pragma clang system_header

#include <cstdint>
#include <mutex>
#include <tuple>

namespace at {

struct PhiloxCudaState {
  uint64_t seed, offset;
};

struct Generator {};

struct CUDAGeneratorImpl {
  std::mutex mutex_;
  PhiloxCudaState philox_cuda_state(uint64_t increment);
  std::pair<uint64_t, uint64_t> philox_engine_inputs(uint64_t increment);
};

template <class __T, class __Given>
__T *get_generator_or_default(const __Given &, const Generator &);
template <class __T, class __Given>
__T *check_generator(const __Given &);

namespace cuda {
namespace detail {
const Generator &getDefaultCUDAGenerator(int device = -1);
} // namespace detail

namespace philox {
__host__ __device__ inline std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState state) {
  return {state.seed, state.offset};
}
} // namespace philox
} // namespace cuda

} // namespace at
