// arch: sm_80
// why: The stencil works in place, but a launch writes cells of one colour and reads only neighbours of the other.
#include "../checking.cuh"

__global__ void relax_colour(float* pressure, const float* divergence, int width, int height, int colour) {
  const size_t y = size_t(blockIdx.y) * blockDim.y + threadIdx.y;
  const size_t x = 2 * (size_t(blockIdx.x) * blockDim.x + threadIdx.x) + ((y + colour) & 1);
  if (x == 0 || y == 0 || x + 1 >= width || y + 1 >= height) return;
  const size_t at = y * width + x;
  pressure[at] = 0.25f * (pressure[at - 1] + pressure[at + 1] + pressure[at - width] + pressure[at + width] - divergence[at]);
}

void gauss_seidel(float* pressure, const float* divergence, int width, int height, int sweeps) {
  const dim3 block(32, 8), grid((width + 63) / 64, (height + 7) / 8);
  for (int sweep = 0; sweep < sweeps; ++sweep)
    for (int colour = 0; colour < 2; ++colour) relax_colour<<<grid, block>>>(pressure, divergence, width, height, colour);
}

int main() {
  const int width = 250, height = 131, sweeps = 3;
  std::vector<float> p(width * height), divergence(p.size());
  for (size_t i = 0; i < p.size(); ++i) p[i] = i * i % 31, divergence[i] = i % 5;
  float* pressure = upload(p);
  gauss_seidel(pressure, upload(divergence), width, height, sweeps);
  for (int pass = 0; pass < 2 * sweeps; ++pass)
    for (int y = 1; y < height - 1; ++y)
      for (int x = 1, at = y * width + 1; x < width - 1; ++x, ++at)
        if ((x + y) % 2 == pass % 2) p[at] = 0.25f * (p[at - 1] + p[at + 1] + p[at - width] + p[at + width] - divergence[at]);
  return check(pressure, p, 1e-4);
}
