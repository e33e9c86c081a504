// arch: sm_90a
// why: One thread patches a tensor map in shared memory while the others read it.
__global__ void patch(int *data) {
  __shared__ __align__(128) int map[32];
  if (threadIdx.x < 32) map[threadIdx.x] = 0;
  __syncthreads();
  const unsigned address = __cvta_generic_to_shared(map);
  if (threadIdx.x == 0)
    asm volatile("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;" ::"r"(address), "l"(data));  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#endif
  data[threadIdx.x] = map[threadIdx.x % 32];  // expect: shared-race
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  patch<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
