// arch: sm_80
// why: The pairs that are staged first make the half width even, so the two halves that each thread swaps later are its own.

__global__ void swap_halves(float2 *data, int half) {
  extern __shared__ float row[];
  const int pair = threadIdx.x;
  const bool active = 2 * pair < half;
  if (active) {
    *reinterpret_cast<float2 *>(row + 2 * pair) = data[pair];
    *reinterpret_cast<float2 *>(row + half + 2 * pair) = data[64 + pair];
  }
  __syncthreads();
  for (int i = 2 * pair; active && i < 2 * pair + 2; ++i) {
    const float low = row[i];
    row[i] = row[half + i];
    row[half + i] = low;
  }
  __syncthreads();
  if (active) data[pair] = {row[2 * pair], row[2 * pair + 1]};
}

int main(int argc, char **) {
  float2 *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  swap_halves<<<1, 64, 4096>>>(data, 7 + argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
