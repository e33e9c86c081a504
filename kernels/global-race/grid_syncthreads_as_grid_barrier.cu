// arch: sm_80
// why: Each block reads the partial sums of all blocks after a fence and __syncthreads(), which wait for no other block.
#include "../checking.cuh"

constexpr int kThreads = 256;
enum Phase { kMeasure = 1, kScale = 2 };

template <int Phases>
__global__ void clip_by_norm(float* grad, float* partials, size_t n, float max_norm) {
  __shared__ float squares[kThreads];
  const size_t i = size_t(blockIdx.x) * kThreads + threadIdx.x;
  if (Phases & kMeasure) {
    squares[threadIdx.x] = i < n ? grad[i] * grad[i] : 0.f;
    for (int half = kThreads / 2; half > 0; half /= 2) {
      __syncthreads();
      if (threadIdx.x < half) squares[threadIdx.x] += squares[threadIdx.x + half];
    }
    if (threadIdx.x == 0) partials[blockIdx.x] = squares[0];  // expect: global-race
    __threadfence();
    __syncthreads();
  }
  if (Phases & kScale) {
    float total = 0.f;
    for (unsigned b = 0; b < gridDim.x; ++b) total += partials[b];  // expect: global-race
    if (i < n) grad[i] *= fminf(1.f, max_norm / sqrtf(total));
  }
}

void clip_gradient(float* grad, float* partials, size_t n, float max_norm) {
  const unsigned blocks = (n + kThreads - 1) / kThreads;
#ifdef FIXED
  clip_by_norm<kMeasure><<<blocks, kThreads>>>(grad, partials, n, max_norm);
  clip_by_norm<kScale><<<blocks, kThreads>>>(grad, partials, n, max_norm);
#else
  clip_by_norm<kMeasure | kScale><<<blocks, kThreads>>>(grad, partials, n, max_norm);
#endif
}

int main() {
  const size_t n = 300000;
  std::vector<float> grad(n), want(n);
  double total = 0;
  for (size_t i = 0; i < n; ++i) grad[i] = 1 + i % 5, total += grad[i] * grad[i];
  for (size_t i = 0; i < n; ++i) want[i] = grad[i] * 500 / std::sqrt(total);
  float* device = upload(grad);
  clip_gradient(device, upload(std::vector<float>((n + kThreads - 1) / kThreads)), n, 500.f);
  return check(device, want, 1e-4);
}
