// arch: sm_80
// why: Strides in bytes, an index behind another, coordinates in a new order and sizes that fit their tiles all keep threads apart.
#include <cstddef>

size_t element_size();

__global__ void scatter(float *out, const int *order, const int *slots, size_t row_stride, size_t plane_stride) {
  out[blockIdx.y * plane_stride + slots[order[blockIdx.x]] * row_stride + threadIdx.x] += 1;
}

__global__ void heads_first(float *out, size_t n) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) out[i / 12288 * 12288 + i % 12 * 1024 + i / 12 % 1024] += 1;
}

__global__ void whole_tiles(float *image, size_t width) {
  image[(blockIdx.y * size_t(16) + threadIdx.y) * width + blockIdx.x * size_t(16) + threadIdx.x] += 1;
}

__global__ void short_rows(float *rows, int length) {
  for (int i = threadIdx.x; i < length; i += 32) rows[size_t(blockIdx.x) * 64 + i] += 1;
}

__global__ void two_tables(float *const *counts, float *const *energies) {
  float *row = blockIdx.x / 4 ? counts[blockIdx.x % 4] : energies[blockIdx.x % 4];
  row[threadIdx.x] += 1;
}

__global__ void one_plane(float *out, size_t row_stride, size_t plane_stride) {
  out[blockIdx.z * plane_stride + blockIdx.y * row_stride + blockIdx.x] += 1;
}

void add_to_line(float *out, dim3 line) { one_plane<<<line, 1>>>(out, 1, 1); }

void add_up(float *const *counts, float *const *energies) { two_tables<<<8, 64>>>(counts, energies); }

void run(float *data, const int *order, const int *slots, const size_t *bytes, int rows, size_t n) {
  scatter<<<dim3(rows, 4), 64>>>(data, order, slots, bytes[0] / element_size(), bytes[1] / element_size());
  heads_first<<<(n + 31) / 32, 32>>>(data, n);
  whole_tiles<<<dim3((n + 15) / 16, 8), dim3(16, 16)>>>(data, n);
  short_rows<<<8, 32>>>(data, rows);
}
