// arch: sm_80
// why: After a butterfly all lanes hold the sum, but after shifts only the first does.
#include "../checking.cuh"

__global__ void row_sums(float *sums, const float *rows) {
  float sum = rows[size_t(blockIdx.x) * 32 + threadIdx.x];
  for (int gap = 16; gap > 0; gap /= 2)
#ifdef FIXED
    sum += __shfl_xor_sync(~0u, sum, gap);
#else
    sum += __shfl_down_sync(~0u, sum, gap);
#endif
  sums[blockIdx.x] = sum;  // expect: global-race
}

int main() {
  std::vector<float> rows(64 * 32);
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = i % 32;
  float *sums = upload(std::vector<float>(64));
  row_sums<<<64, 32>>>(sums, upload(rows));
  return check(sums, std::vector<float>(64, 496.f));
}
