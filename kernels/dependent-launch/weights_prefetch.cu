// arch: sm_90a
// why: The weights are staged in shared memory before the wait, but the preceding kernel writes only the activations, which are read after it.
#include "../hopper.cuh"

constexpr int kWidth = 128, kOutputs = 32;

__global__ void add_residual(float* hidden, const float* branch, size_t n) {
  cudaTriggerProgrammaticLaunchCompletion();
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < n; i += size_t(gridDim.x) * blockDim.x) hidden[i] += branch[i];
}

// One warp per token, one lane per expert.
__global__ void router_logits(float* logits, const float* hidden, const float* __restrict__ weights, int tokens) {
  __shared__ float staged[kWidth][kOutputs];
  for (int p = threadIdx.y; p < kWidth; p += blockDim.y) staged[p][threadIdx.x] = weights[p * kOutputs + threadIdx.x];
  __syncthreads();
  cudaGridDependencySynchronize();
  const size_t token = size_t(blockIdx.x) * blockDim.y + threadIdx.y;
  if (token >= tokens) return;
  float acc = 0.f;
  for (int p = 0; p < kWidth; ++p) acc += hidden[token * kWidth + p] * staged[p][threadIdx.x];
  logits[token * kOutputs + threadIdx.x] = acc;
}

void route(float* logits, float* hidden, const float* branch, const float* weights, int tokens, cudaStream_t stream) {
  add_residual<<<2, 128, 0, stream>>>(hidden, branch, size_t(tokens) * kWidth);
  cudaLaunchAttribute overlap;
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {dim3((tokens + 7) / 8), dim3(kOutputs, 8), 0, stream, &overlap, 1};
  cudaLaunchKernelEx(&config, router_logits, logits, hidden, weights, tokens);
}

int main() {
  const int tokens = 1003;
  std::vector<float> hidden(tokens * kWidth), branch(hidden.size()), weights(kWidth * kOutputs), want(tokens * kOutputs);
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = i % 5;
  for (size_t i = 0; i < hidden.size(); ++i) {
    hidden[i] = i % 7, branch[i] = 1 + i % 11;
    for (int e = 0; e < kOutputs; ++e) want[i / kWidth * kOutputs + e] += (hidden[i] + branch[i]) * weights[i % kWidth * kOutputs + e];
  }
  float* logits = upload(std::vector<float>(want.size()));
  for (int pass = 0; pass < 2; ++pass)  // the first pass loads the kernels, which keeps them from overlapping
    route(logits, upload(hidden), upload(branch), upload(weights), tokens, 0);
  return check(logits, want);
}
