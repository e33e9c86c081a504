// arch: sm_80
// why: One block reads what all the others wrote, but only the block that drew the last ticket, with a fence on each side of the ticket.
#include "../checking.cuh"

constexpr int kThreads = 128;

__device__ float block_max(float v, float* scratch) {
  scratch[threadIdx.x] = v;
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) scratch[threadIdx.x] = fmaxf(scratch[threadIdx.x], scratch[threadIdx.x + half]);
  }
  return scratch[threadIdx.x];  // the maximum in thread 0
}

// The ticket starts at 0, and atomicInc wraps it back to 0 for the next launch.
__global__ void fp8_scale(float* scale, float* partials, unsigned* ticket, const float* x, size_t n) {
  __shared__ float scratch[kThreads];
  __shared__ bool last;
  float amax = 0.f;
  for (size_t i = size_t(blockIdx.x) * kThreads + threadIdx.x; i < n; i += size_t(gridDim.x) * kThreads) amax = fmaxf(amax, fabsf(x[i]));
  amax = block_max(amax, scratch);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = amax;
    __threadfence();
    last = atomicInc(ticket, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!last) return;
  amax = 0.f;
  for (unsigned b = threadIdx.x; b < gridDim.x; b += kThreads) amax = fmaxf(amax, partials[b]);
  amax = block_max(amax, scratch);
  if (threadIdx.x == 0) *scale = amax / 448.f;
}

void compute_scale(float* scale, float* partials, unsigned* ticket, const float* x, size_t n, int blocks) {
  fp8_scale<<<blocks, kThreads>>>(scale, partials, ticket, x, n);
}

int main() {
  const int n = 200000, blocks = 300;
  std::vector<float> x(n);
  for (int i = 0; i < n; ++i) x[i] = i == 151111 ? -896.f : i % 400;
  float* scale = upload(std::vector<float>(1));
  compute_scale(scale, upload(std::vector<float>(blocks)), upload(std::vector<unsigned>(1)), upload(x), n, blocks);
  return check(scale, std::vector<float>(1, 2.f));
}
