// arch: sm_80
// why: The flag is set where a value is negative, and never cleared.
#include "poison.cuh"

__global__ void mark_tiles(int *marks, const float *values) {
  __shared__ int negative;
#ifdef FIXED
  if (threadIdx.x == 0) negative = 0;
  __syncthreads();
#endif
  if (values[size_t(blockIdx.x) * blockDim.x + threadIdx.x] < 0) negative = 1;
  __syncthreads();
  if (threadIdx.x == 0) marks[blockIdx.x] = negative;  // expect: uninitialized-shared
}

int main() {
  poison_shared_memory();
  int *marks = upload(std::vector<int>(8));
  mark_tiles<<<8, 64>>>(marks, upload(std::vector<float>(8 * 64, 1.f)));
  return check(marks, std::vector<int>(8));
}
