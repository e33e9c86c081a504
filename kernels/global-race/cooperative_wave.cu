// arch: sm_80
// why: Blocks read cells that other blocks wrote in the step before, and grid.sync() under a cooperative launch separates the steps.
#include <utility>
#include "../checking.cuh"
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

// Leapfrog on a ring: the new field overwrites the one from two steps ago.
__global__ void wave_steps(float* current, float* previous, size_t n, int steps) {
  const cg::grid_group grid = cg::this_grid();
  for (int step = 0; step < steps; ++step) {
    for (size_t i = grid.thread_rank(); i < n; i += grid.size()) {
      const float left = current[i ? i - 1 : n - 1], right = current[i + 1 < n ? i + 1 : 0];
      previous[i] = current[i] + 0.5f * (left + right) - previous[i];
    }
    grid.sync();
    float* const newest = previous;
    previous = current;
    current = newest;
  }
}

void simulate(float* current, float* previous, size_t n, int steps) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  void* args[] = {&current, &previous, &n, &steps};
  cudaLaunchCooperativeKernel((void*)wave_steps, dim3(multiprocessors), dim3(128), args);
}

int main() {
  const int n = 50001, steps = 6;
  std::vector<float> now(n), before(n);
  for (int i = 0; i < n; ++i) now[i] = before[i] = i * 37 % 64;
  float* current = upload(now);
  simulate(current, upload(before), n, steps);
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < n; ++i) before[i] = now[i] + 0.5f * (now[(i + n - 1) % n] + now[(i + 1) % n]) - before[i];
    std::swap(now, before);
  }
  return check(current, now);
}
