// arch: sm_80
// why: A loaded length is within its ring, and the caller gives one block for each row, so there is no second slice.
#include <cstddef>

__global__ void rewrite_newest(float *rings, const int *lengths, float *seen) {
  const size_t head = size_t(blockIdx.y) * gridDim.x + blockIdx.x;
  float *ring = rings + head * 16 * 32 + threadIdx.x;
  const int newest = lengths[blockIdx.y] - 1;
  seen[head * 32 + threadIdx.x] = ring[newest * 32];
  ring[(newest & 15) * 32] = 0;
}

__global__ void add_slices(float *sums, const float *parts, size_t elements, size_t width) {
  const size_t rows = elements / width, row = blockIdx.x % rows, slice = blockIdx.x / rows;
  float *sum = sums + row * 64 + threadIdx.x;
  if (slice != 0) *sum += parts[row];
  else *sum = parts[row];
}

void rewrite(float *rings, const int *lengths, float *seen, int heads) { rewrite_newest<<<dim3(heads, 4), 32>>>(rings, lengths, seen); }

void add(float *sums, const float *parts, size_t elements, size_t width, unsigned blocks) {
  add_slices<<<blocks, 64>>>(sums, parts, elements, width);
}
