// arch: sm_80
// why: A mask implies a power of two, a division whole groups, and a search over data a winner.
// needs its launch: the arrays fit only the launched blocks
__global__ void segments(int *data, unsigned size) {
  __shared__ int padded[512];
  const unsigned at = 2 * threadIdx.x - (threadIdx.x & (size - 1));
  padded[at] = 0;
  padded[at + size] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = padded[at + size - 1];
}

__global__ void groups(float *out, const float *scales, int n) {
  __shared__ float staged[8];
  if (threadIdx.x < 8 && threadIdx.x < n / 32) staged[threadIdx.x] = scales[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < n) out[threadIdx.x] = staged[threadIdx.x / 32];
}

__global__ void bin_of(int *out, const float *edges, float x) {
  __shared__ int bin;
  if (edges[threadIdx.x] <= x && x < edges[threadIdx.x + 1]) atomicExch(&bin, threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = bin;
}

void run(int *data, float *out, const float *in, unsigned size, int n, float x) {
  if (size >= 1 && size <= 256) segments<<<1, 256>>>(data, size);
  groups<<<1, 256>>>(out, in, n);
  bin_of<<<1, 64>>>(data, in, x);
}
