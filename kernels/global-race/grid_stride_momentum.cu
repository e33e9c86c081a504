// arch: sm_80
// why: A float4 grid-stride loop and a scalar tail update the same arrays in place, but the tail starts where the vectors end.
#include <algorithm>
#include "../checking.cuh"

__host__ __device__ inline void step(float& weight, float& velocity, float grad, float lr) {
  velocity = 0.5f * velocity + grad;
  weight -= lr * velocity;
}

__global__ void sgd_momentum(float* weights, float* velocity, const float* grad, size_t n, float lr) {
  const size_t first = size_t(blockIdx.x) * blockDim.x + threadIdx.x, stride = size_t(gridDim.x) * blockDim.x;
  const size_t vectors = n / 4;
  for (size_t i = first; i < vectors; i += stride) {
    float4 w = reinterpret_cast<float4*>(weights)[i], v = reinterpret_cast<float4*>(velocity)[i];
    const float4 g = reinterpret_cast<const float4*>(grad)[i];
    step(w.x, v.x, g.x, lr), step(w.y, v.y, g.y, lr), step(w.z, v.z, g.z, lr), step(w.w, v.w, g.w, lr);
    reinterpret_cast<float4*>(weights)[i] = w;
    reinterpret_cast<float4*>(velocity)[i] = v;
  }
  for (size_t i = vectors * 4 + first; i < n; i += stride) step(weights[i], velocity[i], grad[i], lr);
}

void optimizer_step(float* weights, float* velocity, const float* grad, size_t n, float lr) {
  sgd_momentum<<<std::min<size_t>(n / 1024 + 1, 64), 256>>>(weights, velocity, grad, n, lr);
}

int main() {
  const size_t n = 200003;
  std::vector<float> want(n), velocity(n), grad(n);
  for (size_t i = 0; i < n; ++i) want[i] = i % 101, velocity[i] = i % 7, grad[i] = i % 13;
  float* weights = upload(want);
  optimizer_step(weights, upload(velocity), upload(grad), n, 0.125f);
  for (size_t i = 0; i < n; ++i) step(want[i], velocity[i], grad[i], 0.125f);
  return check(weights, want);
}
