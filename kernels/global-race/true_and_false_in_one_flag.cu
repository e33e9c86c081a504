// arch: sm_80
// why: Each thread stores its own verdict into one flag, so a false can erase a true.
#include "../checking.cuh"

__global__ void any_negative(int *found, const int *values) {
  const bool negative = values[size_t(blockIdx.x) * blockDim.x + threadIdx.x] < 0;
#ifdef FIXED
  if (negative) *found = 1;
#else
  *found = negative;  // expect: global-race
#endif
}

int main() {
  std::vector<int> values(1 << 20, 1);
  values[77] = -1;
  int *found = upload(std::vector<int>(1));
  any_negative<<<values.size() / 256, 256>>>(found, upload(values));
  return check(found, std::vector<int>(1, 1));
}
