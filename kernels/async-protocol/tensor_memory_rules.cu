// arch: sm_100a
// why: Each kernel breaks one rule of allocating tensor memory.
#include "../blackwell.cuh"

#ifdef FIXED
constexpr bool kFixed = true;
#else
constexpr bool kFixed = false;
#endif

__global__ void __launch_bounds__(32) odd_count() {
  __shared__ uint32_t base;
  tc_alloc<1>(&base, kFixed ? 64 : 48);  // expect: async-protocol
  tc_dealloc<1>(base, kFixed ? 64 : 48);
}

__global__ void __launch_bounds__(32) after_giving_up() {
  __shared__ uint32_t base;
  if (!kFixed) tc_relinquish<1>();
  tc_alloc<1>(&base, 32);  // expect: async-protocol #2
  tc_dealloc<1>(base, 32);
}

__global__ void __launch_bounds__(32) more_than_there_is() {
  __shared__ uint32_t bases[2];
  tc_alloc<1>(&bases[0], kFixed ? 256 : 512);
  tc_alloc<1>(&bases[1], 256);  // expect: async-protocol #3
  tc_dealloc<1>(bases[1], 256);
  tc_dealloc<1>(bases[0], kFixed ? 256 : 512);
}

__global__ void __launch_bounds__(32) never_freed() {
  __shared__ uint32_t base;
  tc_alloc<1>(&base, 32);  // expect: async-protocol #4
  if (kFixed) tc_dealloc<1>(base, 32);
}

__global__ void __launch_bounds__(32) past_the_allocation(unsigned *out) {
  __shared__ uint32_t base;
  tc_alloc<1>(&base, 32);
  asm volatile("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1];" : "=r"(out[threadIdx.x]) : "r"(base + (kFixed ? 31 : 32)));  // expect: async-protocol #5
  tc_dealloc<1>(base, 32);
}
