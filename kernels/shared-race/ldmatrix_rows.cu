// arch: sm_80
// why: The first 16 lanes name rows that the other warp writes; what the other lanes name is never read.

__global__ void gather(uint4 *data) {
  __shared__ uint4 rows[64];
  rows[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
  __syncwarp();
  const unsigned lane = threadIdx.x % 32, other = threadIdx.x ^ 32;
#ifdef FIXED
  const uint4 *row = &rows[lane < 16 ? threadIdx.x ^ 1 : other];
#else
  const uint4 *row = &rows[lane < 16 ? other : threadIdx.x];
#endif
  unsigned low, high;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"  // expect: shared-race
               : "=r"(low), "=r"(high) : "r"(unsigned(__cvta_generic_to_shared(row))));
  data[64 + threadIdx.x].x = low + high;
}

int main() {
  uint4 *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  gather<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
