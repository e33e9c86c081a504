// partial: untraced-pointer
// why: Each address is an offset into shared memory that comes from outside.
__global__ void by_instruction(unsigned long base) {
  asm volatile("st.shared.u32 [%0], %1;" ::"l"(base), "r"(threadIdx.x));
}
__global__ void by_intrinsic(unsigned base) { *(int *)__cvta_shared_to_generic(base) = threadIdx.x; }
__global__ void by_conversion(unsigned long base) {
  int *generic;
  asm("cvta.shared.u64 %0, %1;" : "=l"(generic) : "l"(base));
  *generic = threadIdx.x;
}
