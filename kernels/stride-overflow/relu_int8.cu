// arch: sm_80
// why: blockIdx.x * blockDim.x wraps at 2^32 before it is widened, so the tail of a 64-bit-sized buffer is never visited.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

__global__ void relu_int8(int8_t* out, const int8_t* in, int8_t zero_point, size_t n) {
#ifdef FIXED
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
#else
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;  // expect: stride-overflow
#endif
  if (i < n) out[i] = in[i] > zero_point ? in[i] : zero_point;
}

void launch_relu_int8(int8_t* out, const int8_t* in, int8_t zero_point, size_t n) {
  const size_t blocks = (n + 1023) / 1024;
  relu_int8<<<blocks, 1024>>>(out, in, zero_point, n);
}

int main(int argc, char** argv) {
  const size_t n = argc > 1 ? atoll(argv[1]) : 4400000000LL;
  int8_t *in, *out;
  if (cudaMalloc(&in, n) || cudaMalloc(&out, n)) return 3;
  cudaMemset(in, 9, n);
  cudaMemset(out, 0, n);
  launch_relu_int8(out, in, 3, n);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  int bad = 0;
  for (size_t k = 0; k <= 64; ++k) {
    int8_t v;
    cudaMemcpy(&v, out + (n - 1) * k / 64, 1, cudaMemcpyDeviceToHost);
    bad += v != 9;
  }
  printf("%d wrong\n", bad);
  return bad != 0;
}
