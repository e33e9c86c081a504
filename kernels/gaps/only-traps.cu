// skipped: only-traps
// options: --arch sm_80
// why: The body is for a later architecture.
__global__ void newer(int *data) {
#if __CUDA_ARCH__ >= 900
  data[threadIdx.x] = 1;
#else
  __trap();
#endif
}
