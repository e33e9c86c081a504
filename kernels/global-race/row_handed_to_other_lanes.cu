// arch: sm_80
// needs its launch: a block is one warp
// why: Each lane stores some weights of its warp's row and then reads them all, with no __syncwarp(). A head's width is a quotient.
#include "../checking.cuh"

__global__ void mix(float *weights, float *out, int length, int channels, int heads) {
  const int lane = threadIdx.x % 32, width = channels / heads;
  float *row = weights + size_t(blockIdx.x) * length;
  for (int i = lane; i < length; i += 32) row[i] = i + 1;  // expect: global-race
#ifdef FIXED
  __syncwarp();
#endif
  for (int c = lane; c < width; c += 32) {
    float sum = 0;
    for (int i = 0; i < length; ++i) sum += row[i];  // expect: global-race
    out[size_t(blockIdx.x) * width + c] = sum;
  }
}
void run(float *weights, float *out, int length, int channels, int heads, unsigned blocks) {
  mix<<<blocks, 32>>>(weights, out, length, channels, heads);
}

int main() {
  const int blocks = 8, length = 100, width = 32;
  float *out = upload(std::vector<float>(blocks * width));
  run(upload(std::vector<float>(blocks * length)), out, length, 4 * width, 4, blocks);
  return check(out, std::vector<float>(blocks * width, length * (length + 1) / 2.f));
}
