// partial: contradiction
// options: --assume 'n < 4' --assume 'n > 8'
// why: No input meets both facts, so every analysis would be silent.
__global__ void mirror(int *data, int n) {
  __shared__ int row[64];
  row[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = row[63 - threadIdx.x] + n;
}
void run(int *data, int n) { mirror<<<1, 64>>>(data, n); }
