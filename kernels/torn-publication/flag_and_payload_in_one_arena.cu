// arch: sm_80
// why: Thread 0 releases the flag without waiting for the other writers. Flag and payload lie at run-time offsets of one arena.
#include <cuda/atomic>

// Block 0 hands two rows to block 1.
__global__ void hand_over(char* arena, size_t rows_at, size_t flag_at, const float* in, float* out) {
  float* first = reinterpret_cast<float*>(arena + rows_at);
  float* second = first + 128;
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> flag(*reinterpret_cast<unsigned*>(arena + flag_at));
  if (blockIdx.x == 0) {
    first[threadIdx.x] = in[threadIdx.x];  // expect: torn-publication
    second[threadIdx.x] = in[128 + threadIdx.x];  // expect: torn-publication
#ifdef FIXED
    __syncthreads();
#endif
    if (threadIdx.x == 0) flag.store(1, cuda::memory_order_release);  // expect: torn-publication
  } else {
    if (threadIdx.x == 0)
      while (flag.load(cuda::memory_order_acquire) == 0) {}
    __syncthreads();
    out[threadIdx.x] = first[threadIdx.x] + second[threadIdx.x];
  }
}

void run(char* arena, size_t rows_at, size_t flag_at, const float* in, float* out) {
  hand_over<<<2, 128>>>(arena, rows_at, flag_at, in, out);
}
