// arch: sm_80
// why: The block parks its scores in a global workspace and reads all of them back with no barrier in between.
#include "../checking.cuh"

constexpr int kDim = 64, kThreads = 512;

// One block per head. The context can be too long for shared memory, so the scores live in a workspace.
__global__ void retention_decode(float* out, float* workspace, const float* q, const float* k, const float* v, int seq, float decay) {
  const size_t head = blockIdx.x;
  float* scores = workspace + head * seq;
  for (int t = threadIdx.x; t < seq; t += kThreads) {
    float dot = 0.f;
    for (int d = 0; d < kDim; ++d) dot += q[head * kDim + d] * k[(head * seq + t) * kDim + d];
    scores[t] = dot;  // expect: global-race
  }
#ifdef FIXED
  __syncthreads();
#endif
  if (threadIdx.x < kDim) {
    float acc = 0.f, weight = 1.f;
    for (int t = seq - 1; t >= 0; --t, weight *= decay)
      acc += weight * scores[t] * v[(head * seq + t) * kDim + threadIdx.x];  // expect: global-race
    out[head * kDim + threadIdx.x] = acc;
  }
}

void decode(float* out, float* workspace, const float* q, const float* k, const float* v, int heads, int seq, float decay) {
  retention_decode<<<heads, kThreads>>>(out, workspace, q, k, v, seq, decay);
}

int main() {
  const int heads = 32, seq = 500;
  std::vector<float> q(heads * kDim), kv(heads * seq * kDim), want(q.size());
  for (size_t i = 0; i < q.size(); ++i) q[i] = i % 3 * 0.25f;
  for (size_t i = 0; i < kv.size(); ++i) kv[i] = i % 7 * 0.125f;
  for (size_t r = 0; r < heads * seq; ++r) {
    float dot = 0.f;
    for (int d = 0; d < kDim; ++d) dot += q[r / seq * kDim + d] * kv[r * kDim + d];
    for (int d = 0; d < kDim; ++d) want[r / seq * kDim + d] = want[r / seq * kDim + d] * 0.9f + dot * kv[r * kDim + d];
  }
  float* out = upload(std::vector<float>(want.size()));
  decode(out, upload(std::vector<float>(heads * seq)), upload(q), upload(kv), upload(kv), heads, seq, 0.9f);
  return check(out, want, 1e-2);
}
