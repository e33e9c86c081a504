// arch: sm_80
// why: Each thread stores its whole record, but changes only a field that no other thread uses; the broken form moves it too.
#include "../checking.cuh"

struct Body {
  float place[3], speed[3], pull[3], mass;
};

__global__ void attract(Body *bodies, int n) {
  const size_t me = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  Body mine = bodies[me];
  for (int other = 0; other < n; ++other) {
    const Body theirs = bodies[other];
    mine.pull[0] += theirs.mass * (theirs.place[0] - mine.place[0]);
  }
#ifndef FIXED
  mine.place[0] += 1;
#endif
  bodies[me] = mine;  // expect: global-race
}

int main() {
  const int n = 1 << 19;
  std::vector<float> fields(n * 10);
  for (int i = 0; i < n; ++i) fields[i * 10 + 9] = 1;
  float *bodies = upload(fields);
  attract<<<n / 256, 256>>>(reinterpret_cast<Body *>(bodies), 256);
  return check(bodies + (n - 1) * 10 + 6, std::vector<float>(1));
}
