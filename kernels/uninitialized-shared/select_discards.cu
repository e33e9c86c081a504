// arch: sm_80
// why: Keys past the end of the sequence are never staged and their scores are garbage, but the mask's select replaces them before any use.
#include "poison.cuh"

constexpr int kKeys = 32, kDim = 16;

// The best score of each query; one warp per query, one lane per key of the tile.
__global__ void best_score(float* out, const float* q, const float* k, int seq) {
  __shared__ float keys[kKeys][kDim + 1];
  const size_t query = blockIdx.x;
  const int lane = threadIdx.x;
  float best = -INFINITY;
  for (size_t first = 0; first < seq; first += kKeys) {
    for (int i = lane; i < kKeys * kDim; i += 32)
      if (first + i / kDim < seq) keys[i / kDim][i % kDim] = k[first * kDim + i];
    __syncwarp();
    float score = 0.f;
    for (int d = 0; d < kDim; ++d) score += q[query * kDim + d] * keys[lane][d];
    score = first + lane < seq ? score : -INFINITY;
    best = score <= best ? best : score;
    __syncwarp();
  }
  for (int offset = 16; offset > 0; offset /= 2) {
    const float other = __shfl_xor_sync(0xffffffffu, best, offset);
    best = other <= best ? best : other;
  }
  if (lane == 0) out[query] = best;
}

void max_similarity(float* out, const float* q, const float* k, int queries, int seq) { best_score<<<queries, 32>>>(out, q, k, seq); }

int main() {
  poison_shared_memory();
  const int queries = 50, seq = 21;
  std::vector<float> q(queries * kDim), k(seq * kDim), want(queries, -INFINITY);
  for (size_t i = 0; i < q.size(); ++i) q[i] = i % 7 - 3.f;
  for (size_t i = 0; i < k.size(); ++i) k[i] = i % 11 - 5.f;
  for (int i = 0; i < queries * seq; ++i) {
    float score = 0.f;
    for (int d = 0; d < kDim; ++d) score += q[i / seq * kDim + d] * k[i % seq * kDim + d];
    want[i / seq] = std::fmax(want[i / seq], score);
  }
  float* out = upload(std::vector<float>(queries));
  max_similarity(out, upload(q), upload(k), queries, seq);
  return check(out, want);
}
