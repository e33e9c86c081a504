// arch: sm_80
// why: The length is an int and the grid just covers it, so the 32-bit index cannot pass INT_MAX.
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

__global__ void invert_bytes(uint8_t* out, const uint8_t* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 255 - in[i];
}

void launch_invert_bytes(uint8_t* out, const uint8_t* in, int n) {
  if (n <= 0) return;
  invert_bytes<<<(n - 1) / 512 + 1, 512>>>(out, in, n);
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : INT_MAX;
  uint8_t *in, *out;
  if (cudaMalloc(&in, n) || cudaMalloc(&out, n)) return 3;
  cudaMemset(in, 55, n);
  cudaMemset(out, 0, n);
  launch_invert_bytes(out, in, n);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  int bad = 0;
  for (int64_t k = 0; k <= 64; ++k) {
    uint8_t v;
    cudaMemcpy(&v, out + (n - 1) * k / 64, 1, cudaMemcpyDeviceToHost);
    bad += v != 200;
  }
  printf("%d wrong\n", bad);
  return bad != 0;
}
