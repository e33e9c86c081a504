// arch: sm_80
// why: The extents are constants and blockIdx.y is below 65536, so the int offset stays under 2^30.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kWindow = 128;

__global__ void __launch_bounds__(kWindow) causal_mask(int8_t* scores) {
  const int window = blockIdx.y;
  const int key = threadIdx.x;
  for (int query = 0; query < kWindow; ++query) {
    const int at = window * kWindow * kWindow + query * kWindow + key;
    if (key > query) scores[at] = -128;
  }
}

void launch_causal_mask(int8_t* scores, int windows) {
  causal_mask<<<dim3(1, windows), kWindow>>>(scores);
}

int main(int argc, char** argv) {
  const int windows = argc > 1 ? atoi(argv[1]) : 65535;
  const size_t tile = kWindow * kWindow;
  int8_t* scores;
  if (cudaMalloc(&scores, windows * tile)) return 3;
  cudaMemset(scores, 5, windows * tile);
  launch_causal_mask(scores, windows);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  std::vector<int8_t> last(tile);
  cudaMemcpy(last.data(), scores + (windows - 1) * tile, tile, cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < tile; ++i) bad += last[i] != (i % kWindow > i / kWindow ? -128 : 5);
  printf("%d wrong\n", bad);
  return bad != 0;
}
