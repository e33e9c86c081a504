// arch: sm_80
// why: The mode is the same for all threads, so it cannot keep the last warp out of the array.
// needs its launch: only that makes the block wider than the array
__global__ void stage(int *data, int mode) {
#ifdef FIXED
  __shared__ int tile[96];
#else
  __shared__ int tile[64];
#endif
  if (mode == 2) tile[threadIdx.x] = data[threadIdx.x];  // expect: shared-bounds
  __syncthreads();
  if (mode == 2) data[threadIdx.x] = tile[threadIdx.x % 64];
}

void run(int *data, int mode) { stage<<<1, 96>>>(data, mode); }
