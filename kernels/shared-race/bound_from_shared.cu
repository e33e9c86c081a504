// arch: sm_80
// why: The loop holding the barriers runs to a bound that is built from per-thread lengths, but it is read from one shared word that no longer changes, so it is the same for all threads.
#include <cuda_runtime.h>

// One thread per sequence: a weighted sum of its first length[s] steps, with the weights staged in chunks.
template <int BLOCK>
__global__ void ragged_weighted_sum(const float* x, const int* length, const float* weight, float* out, size_t pitch) {
  __shared__ int longest;
  __shared__ float w[BLOCK];
  const int t = threadIdx.x;
  const size_t s = (size_t)blockIdx.x * BLOCK + t;
  const int mine = length[s];
  if (t == 0) longest = 0;
  __syncthreads();
  atomicMax(&longest, mine);
  __syncthreads();
  float acc = 0.f;
  for (long long step0 = 0; step0 < longest; step0 += BLOCK) {
    w[t] = step0 + t < longest ? weight[step0 + t] : 0.f;
    __syncthreads();
    for (int j = 0; j < BLOCK && step0 + j < mine; ++j) acc += w[j] * x[s * pitch + step0 + j];
    __syncthreads();
  }
  out[s] = acc;
}

int main() {
  constexpr size_t seqs = 128, pitch = 160;
  static int host[seqs];
  for (size_t s = 0; s < seqs; ++s) host[s] = s * 31 % pitch;
  float *x, *weight, *out;
  int* length;
  cudaMalloc(&x, seqs * pitch * sizeof(float));
  cudaMalloc(&weight, pitch * sizeof(float));
  cudaMalloc(&out, seqs * sizeof(float));
  cudaMalloc(&length, sizeof host);
  cudaMemset(x, 0x3c, seqs * pitch * sizeof(float));
  cudaMemset(weight, 0x3d, pitch * sizeof(float));
  cudaMemcpy(length, host, sizeof host, cudaMemcpyHostToDevice);
  ragged_weighted_sum<64><<<seqs / 64, 64>>>(x, length, weight, out, pitch);
  return cudaDeviceSynchronize() != cudaSuccess;
}
