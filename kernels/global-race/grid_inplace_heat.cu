// arch: sm_80
// why: Staging in shared memory makes the in-place update safe within a block, but the halo cells belong to other blocks, which overwrite them.
// needs its launch: a smaller block has no thread that reads its neighbour's first cell
#include "../checking.cuh"

constexpr int kTile = 256;

__global__ void heat_step(float* rod, float* next, size_t n, float alpha) {
  __shared__ float line[kTile + 2];
  const size_t i = size_t(blockIdx.x) * kTile + threadIdx.x;
  line[threadIdx.x + 1] = i < n ? rod[i] : 0.f;
  if (threadIdx.x == 0) line[0] = i > 0 ? rod[i - 1] : 0.f;  // expect: global-race
  if (threadIdx.x == kTile - 1) line[kTile + 1] = i + 1 < n ? rod[i + 1] : 0.f;  // expect: global-race
  __syncthreads();
  if (i >= n) return;
  const float* c = line + threadIdx.x + 1;
  const float updated = c[0] + alpha * (c[-1] - 2.f * c[0] + c[1]);
#ifdef FIXED
  next[i] = updated;
#else
  rod[i] = updated;  // expect: global-race
#endif
}

// Returns the buffer that holds the new temperatures.
float* advance(float* rod, float* spare, size_t n, float alpha) {
  heat_step<<<(n + kTile - 1) / kTile, kTile>>>(rod, spare, n, alpha);
#ifdef FIXED
  return spare;
#else
  return rod;
#endif
}

int main() {
  const size_t n = 600001;
  std::vector<float> rod(n), want(n);
  for (size_t i = 0; i < n; ++i) rod[i] = i * i % 509;
  for (size_t i = 0; i < n; ++i) want[i] = rod[i] + 0.25f * ((i ? rod[i - 1] : 0.f) - 2.f * rod[i] + (i + 1 < n ? rod[i + 1] : 0.f));
  return check(advance(upload(rod), upload(std::vector<float>(n)), n, 0.25f), want);
}
