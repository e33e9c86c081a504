// arch: sm_80
// why: Clearing the top bit leaves no bit, so the loop ends and no index passes 31.

__global__ void sum_positive(float *out, const float *in) {
  __shared__ float values[32];
  unsigned chosen = __ballot_sync(~0u, in[threadIdx.x] > 0);
  values[threadIdx.x] = in[threadIdx.x];
  __syncwarp();
  if ((chosen >> threadIdx.x & 1) == 0) values[threadIdx.x] = 0;
  float sum = 0;
  for (; chosen != 0; chosen &= chosen - 1) sum += values[__ffs(chosen) - 1];
  out[threadIdx.x] = sum;
}

int main() {
  float *out;
  cudaMalloc(&out, 1 << 20);
  cudaMemset(out, 0, 1 << 20);
  float *in;
  cudaMalloc(&in, 1 << 20);
  cudaMemset(in, 0, 1 << 20);
  sum_positive<<<1, 32>>>(out, in);
  return cudaDeviceSynchronize() != cudaSuccess;
}
