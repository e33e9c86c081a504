// arch: sm_80
// why: In each stage only the lower thread of a pair touches the pair's two slots, and a barrier ends every stage.
#include <cuda_runtime.h>

struct Scored {
  float score;
  int index;
};

template <unsigned N>
__global__ void argsort_rows(const float* scores, int* order) {
  __shared__ Scored items[N];
  const unsigned t = threadIdx.x;
  const size_t g = (size_t)blockIdx.x * N + t;
  items[t] = {scores[g], (int)t};
  __syncthreads();
  for (unsigned run = 2; run <= N; run <<= 1) {
    for (unsigned gap = run >> 1; gap > 0; gap >>= 1) {
      const unsigned partner = t ^ gap;
      if (partner > t) {
        const Scored lo = items[t], hi = items[partner];
        if ((lo.score < hi.score) == ((t & run) == 0)) {
          items[t] = hi;
          items[partner] = lo;
        }
      }
      __syncthreads();
    }
  }
  order[g] = items[t].index;
}

int main() {
  constexpr unsigned rows = 2, n = 128;
  static float host[rows * n];
  for (unsigned i = 0; i < rows * n; ++i) host[i] = i * 73 % 257;
  float* scores;
  int* order;
  cudaMalloc(&scores, sizeof host);
  cudaMalloc(&order, rows * n * sizeof(int));
  cudaMemcpy(scores, host, sizeof host, cudaMemcpyHostToDevice);
  argsort_rows<n><<<rows, n>>>(scores, order);
  return cudaDeviceSynchronize() != cudaSuccess;
}
