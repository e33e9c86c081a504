// arch: sm_80
// why: Threads of many blocks store to one flag with nothing to order them, but all store 1 and nothing reads it in this launch.
#include "../checking.cuh"

// Mixed-precision training: removes the loss scale and notes whether the step has to be skipped.
__global__ void unscale_and_check(float* grad, float* found_inf, size_t n, float inv_scale) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float g = grad[i];
  if (!isfinite(g)) *found_inf = 1.f;
  grad[i] = isfinite(g) ? g * inv_scale : 0.f;
}

void unscale(float* grad, float* found_inf, size_t n, float scale, cudaStream_t stream) {
  cudaMemsetAsync(found_inf, 0, sizeof(float), stream);
  unscale_and_check<<<(n + 255) / 256, 256, 0, stream>>>(grad, found_inf, n, 1.f / scale);
}

int main() {
  const size_t n = 100000;
  std::vector<float> grad(n), want(n);
  for (size_t i = 0; i < n; ++i) {
    grad[i] = i % 97 == 5 ? INFINITY : i % 1000;
    want[i] = i % 97 == 5 ? 0.f : grad[i] / 1024;
  }
  float *device = upload(grad), *found_inf = upload(std::vector<float>(1, -1.f));
  unscale(device, found_inf, n, 1024.f, 0);
  return check(device, want) | check(found_inf, std::vector<float>(1, 1.f));
}
