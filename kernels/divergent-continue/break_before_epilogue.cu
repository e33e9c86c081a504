// arch: sm_80
// why: The block-uniform break leaves the loop ahead of its closing barrier, so the epilogue overwrites cells that neighbours are still reading for the last step.
#include <cuda_runtime.h>

// Explicit diffusion on a periodic ring, then the energy on each link. steps >= 1.
template <int N>
__global__ void diffuse_ring(const float* u0, float* link_energy, float alpha, int steps) {
  __shared__ float cell[N];
  const int t = threadIdx.x, left = (t + N - 1) % N, right = (t + 1) % N;
  const size_t g = (size_t)blockIdx.x * N + t;
  float u = u0[g];
  for (int step = 1;; ++step) {
    cell[t] = u;
    __syncthreads();
    u += alpha * (cell[left] - 2.f * u + cell[right]);  // expect: divergent-continue
#ifndef FIXED
    if (step >= steps) break;  // expect: divergent-continue
#endif
    __syncthreads();
#ifdef FIXED
    if (step >= steps) break;
#endif
  }
  cell[t] = 0.5f * u * u;  // expect: divergent-continue
  __syncthreads();
  link_energy[g] = 0.5f * (cell[t] + cell[right]);
}

int main() {
  constexpr int rings = 2, n = 128;
  float *u0, *energy;
  cudaMalloc(&u0, rings * n * sizeof(float));
  cudaMalloc(&energy, rings * n * sizeof(float));
  cudaMemset(u0, 0x3c, rings * n * sizeof(float));
  diffuse_ring<n><<<rings, n>>>(u0, energy, 0.2f, 5);
  return cudaDeviceSynchronize() != cudaSuccess;
}
