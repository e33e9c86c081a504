// arch: sm_80
// why: Each stage of a butterfly adds the partner's element of a global row, which the partner is replacing.
#include "../checking.cuh"

__global__ void spread_sum(int *row, int n) {
  const int me = threadIdx.x;
  for (int gap = 1; gap < n; gap *= 2) {
    const int sum = row[me] + row[me ^ gap];
#ifdef FIXED
    __syncthreads();
#endif
    row[me] = sum;  // expect: global-race
    __syncthreads();
  }
}

int main() {
  int *row = upload(std::vector<int>(1024, 1));
  spread_sum<<<1, 1024>>>(row, 1024);
  return check(row, std::vector<int>(1024, 1024));
}
