// arch: sm_80
// why: The destination row is loaded from memory and could repeat for all the kernel knows, but it is the output of an argsort.
#include <algorithm>
#include <numeric>
#include "../checking.cuh"

// Returns the experts' outputs, which are sorted by expert, to token order.
__global__ void unsort_tokens(float* out, const float* sorted, const int* token_of, const float* gate, int width) {
  const size_t slot = blockIdx.x, token = token_of[slot];
  const float weight = gate[token];
  for (int c = threadIdx.x; c < width; c += blockDim.x) out[token * width + c] = weight * sorted[slot * width + c];
}

void combine(float* out, const float* sorted, const int* token_of, const float* gate, int tokens, int width) {
  unsort_tokens<<<tokens, 128>>>(out, sorted, token_of, gate, width);
}

int main() {
  const int tokens = 700, width = 200;
  std::vector<int> token_of(tokens);
  std::iota(token_of.begin(), token_of.end(), 0);
  std::stable_sort(token_of.begin(), token_of.end(), [](int a, int b) { return a * a % 11 < b * b % 11; });
  std::vector<float> sorted(tokens * width), gate(tokens), want(sorted.size());
  for (int t = 0; t < tokens; ++t) gate[t] = (1 + t % 4) * 0.25f;
  for (int i = 0; i < tokens * width; ++i) {
    sorted[i] = i % 1009;
    want[token_of[i / width] * width + i % width] = gate[token_of[i / width]] * sorted[i];
  }
  float* out = upload(std::vector<float>(want.size()));
  combine(out, upload(sorted), upload(token_of), upload(gate), tokens, width);
  return check(out, want);
}
