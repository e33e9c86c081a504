// arch: sm_80
// why: The loop's exit depends on per-thread data only through __syncthreads_or, which is block-uniform and also orders each round's stores before the next round's loads.
#include <cuda_runtime.h>

constexpr int kSide = 16, kBackground = kSide * kSide;

// Connected-component labels within one 16x16 patch, by minimum propagation.
__global__ void label_patch(const unsigned char* foreground, int* labels) {
  __shared__ int label[kSide][kSide];
  const int x = threadIdx.x, y = threadIdx.y;
  const size_t g = ((size_t)blockIdx.x * kSide + y) * kSide + x;
  const bool on = foreground[g];
  int mine = on ? y * kSide + x : kBackground;
  auto at = [&](int yy, int xx) {
    return yy >= 0 && yy < kSide && xx >= 0 && xx < kSide ? label[yy][xx] : kBackground;
  };
  label[y][x] = mine;
  __syncthreads();
  bool changed;
  do {
    const int lowest = min(min(at(y - 1, x), at(y + 1, x)), min(at(y, x - 1), at(y, x + 1)));
    changed = on && lowest < mine;
    __syncthreads();
    if (changed) label[y][x] = mine = lowest;
  } while (__syncthreads_or(changed));
  labels[g] = on ? mine : -1;
}

int main() {
  constexpr int n = 2 * kSide * kSide;
  static unsigned char host[n];
  for (int i = 0; i < n; ++i) host[i] = i % 7 != 3;
  unsigned char* foreground;
  int* labels;
  cudaMalloc(&foreground, n);
  cudaMalloc(&labels, n * sizeof(int));
  cudaMemcpy(foreground, host, n, cudaMemcpyHostToDevice);
  label_patch<<<2, dim3(kSide, kSide)>>>(foreground, labels);
  return cudaDeviceSynchronize() != cudaSuccess;
}
