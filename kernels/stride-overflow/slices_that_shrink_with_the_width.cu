// arch: sm_80
// why: The wider the rows, the fewer slices the host makes of them, and a grid of whole tiles ends with its row.
#include <algorithm>

__global__ void sum_slices(float *sums, const float *partials, int width) {
  const int column = blockIdx.x * 32 + threadIdx.x;
  if (column >= width || blockIdx.y > 0) return;
  for (int slice = 0; slice < gridDim.y; ++slice) sums[column] += partials[slice * width + column];
}

void sum_columns(float *sums, const float *partials, int rows, int width) {
  const int tiles = (width + 31) / 32;
  const int slices = std::min((rows + 63) / 64, (512 + tiles - 1) / tiles);
  sum_slices<<<dim3(tiles, slices), 32>>>(sums, partials, width);
}

static int floor_to_power_of_two(unsigned n) {
  n |= n >> 1;
  n |= n >> 2;
  n |= n >> 4;
  n |= n >> 8;
  n |= n >> 16;
  return n - (n >> 1);
}

__global__ void clear_row(float *row, int width) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < width; i += size_t(gridDim.x) * blockDim.x) row[i] = 0;
}

void clear(float *row, int width) {
  const int threads = std::min(floor_to_power_of_two(width), 256);
  clear_row<<<floor_to_power_of_two((width - 1) / threads + 1), threads>>>(row, width);
}
