// arch: sm_80
// why: The suppression flags are set but never cleared, so the branch on a surviving segment's flag tests garbage.
// needs its launch: a guessed block has to show the fault under every size
#include "poison.cuh"

constexpr int kMaxSegments = 256;

__host__ __device__ inline bool overlaps(float2 a, float2 b) { return fminf(a.y, b.y) > fmaxf(a.x, b.x); }

// Non-maximum suppression of time segments, sorted by score. One block per clip; keep starts as zeros.
__global__ void suppress_segments(int* keep, const float2* segments, int count) {
  __shared__ bool suppressed[kMaxSegments];
  const size_t clip = size_t(blockIdx.x) * count;
  const int me = threadIdx.x;
#ifdef FIXED
  suppressed[me] = false;
#endif
  for (int best = 0; best < count; ++best) {
    __syncthreads();
    if (!suppressed[best]) {  // expect: uninitialized-shared
      if (me == best) keep[clip + me] = 1;
      if (me > best && me < count && overlaps(segments[clip + best], segments[clip + me])) suppressed[me] = true;
    }
  }
}

void nms(int* keep, const float2* segments, int clips, int count) {
  if (count > kMaxSegments) return;
  cudaMemset(keep, 0, sizeof(int) * clips * count);
  suppress_segments<<<clips, kMaxSegments>>>(keep, segments, count);
}

int main() {
  poison_shared_memory();
  const int clips = 8, count = 100;
  std::vector<float2> segments(clips * count);
  std::vector<int> want(segments.size(), 1);
  for (int i = 0; i < clips * count; ++i) {
    segments[i] = make_float2(i * i % 401, i * i % 401 + 3 + i % 5);
    for (int j = i / count * count; j < i; ++j)
      if (want[j] && overlaps(segments[j], segments[i])) want[i] = 0;
  }
  int* keep = upload(std::vector<int>(want.size()));
  nms(keep, upload(segments), clips, count);
  return check(keep, want);
}
