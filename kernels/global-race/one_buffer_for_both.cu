// arch: sm_80
// why: The host passes one buffer as input and output of a reversal.
// needs its launch: only the launch shows that the two pointers are one
#include "../checking.cuh"

__global__ void reverse(const int *in, int *out, size_t n) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[n - 1 - i];  // expect: global-race
}

int main() {
  const size_t n = 1 << 20;
  std::vector<int> values(n), wanted(n);
  for (size_t i = 0; i < n; ++i) wanted[n - 1 - i] = values[i] = i;
  int *in = upload(values);
#ifdef FIXED
  int *out = upload(values);
#else
  int *out = in;
#endif
  reverse<<<n / 256, 256>>>(in, out, n);
  return check(out, wanted);
}
