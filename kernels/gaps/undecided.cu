// partial: undecided
// why: A thread skips the barrier only where two cubes add up to a third.
__global__ void cubes(int *data, long a, long b, long c) {
  __shared__ int row[64];
  row[threadIdx.x] = data[threadIdx.x];
  const bool small = a < 9999 && b < 9999 && c < 9999;
  if (threadIdx.x != 0 || !small || a * a * a + b * b * b != c * c * c) __syncthreads();
  data[threadIdx.x] = row[63 - threadIdx.x];
}
void run(int *data, long a, long b, long c) { cubes<<<1, 64>>>(data, a, b, c); }
