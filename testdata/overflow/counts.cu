// Wraps that are no product of a block's index and a stride argument.
#include <cstdint>

__global__ void count_in_kernel(float *x, int rows, int cols) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols) // wraps
    x[i] = 0;
}
void launch_count_in_kernel(float *x, const int64_t *shape) {
  const int total = shape[0] * shape[1];
  count_in_kernel<<<(total + 255) / 256, 256>>>(x, shape[0], shape[1]);
}

__global__ void narrow_counter(float *x, size_t n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) // wraps
    x[i] = 0;
}
void launch_narrow_counter(float *x, size_t n) { narrow_counter<<<512, 256>>>(x, n); }

__global__ void narrowed_by_launch(float *x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}
void launch_narrowed(float *x, int64_t n) { narrowed_by_launch<<<(n + 255) / 256, 256>>>(x, n); } // wraps

__global__ void loaded_start(const int64_t *starts, float *x) {
  const int first = starts[blockIdx.x]; // wraps
  x[first + threadIdx.x] = 0;
}

__global__ void row_by_remainder(float *x, int rows, int cols) {
  const int row = (blockIdx.x * 32 + threadIdx.y) % rows;
  x[row * cols + threadIdx.x] = 0; // wraps
}

__global__ void row_by_search(float *w, const int *starts, int groups, int size) {
  int low = 0;
  for (int high = groups; high - low > 1;) {
    const int middle = (low + high) / 2;
    if (starts[middle] <= int(blockIdx.x))
      low = middle;
    else
      high = middle;
  }
  w[low * size + threadIdx.x] = 0; // wraps
}

__global__ void row_by_float(float *out, const float *image, float scale, int width) {
  const int row = floorf((blockIdx.x + 0.5f) * scale);
  out[size_t(blockIdx.x) * 128 + threadIdx.x] = image[row * width + threadIdx.x]; // wraps
}

__global__ void loaded_stride(float *const *matrices, const int *strides) {
  const int row = blockIdx.x;
  matrices[blockIdx.y][row * strides[blockIdx.y] + int(threadIdx.x)] = 0; // wraps
}

__constant__ int kPitch;
__global__ void stride_in_constant_memory(float *x) {
  x[int(blockIdx.x) * kPitch + int(threadIdx.x)] = 0; // wraps
}

struct Shape {
  int rank;
  int sizes[4];
  int strides[4];
};
__global__ void strides_in_a_table(float *x, Shape shape) {
  int64_t rest = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  int offset = 0;
  for (int axis = 0; axis < shape.rank; ++axis) {
    offset += rest % shape.sizes[axis] * shape.strides[axis]; // wraps
    rest /= shape.sizes[axis];
  }
  x[offset] = 0;
}

__global__ void pointers_in_an_array(float *a, float *b, int size) {
  float *rows[2];
  for (int i = 0; i < 2; ++i)
    rows[i] = (i == 0 ? a : b) + int(blockIdx.x) * size; // wraps
  for (int i = 0; i < 2; ++i)
    rows[i][threadIdx.x] = 0;
}

__global__ void triangle(float *packed) {
  const int i = blockIdx.x;
  packed[i * (i - 1) / 2 + int(threadIdx.x)] = 0; // wraps
}

__global__ void records(uint8_t *bytes, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    bytes[i * 12] = 0; // wraps
}

__global__ void planes(const float *f, float *sum, int cells) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < cells)
    for (int q = 0; q < 27; ++q)
      sum[i] += f[q * cells + i]; // wraps
}

__global__ void layer_of_a_cache(float *cache, int layer, int rows, int cols) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < size_t(rows) * cols)
    cache[layer * rows * cols + i] = 0; // wraps
}

__global__ void coordinates_in_an_array(float *x, Shape shape) {
  int at[3] = {int(threadIdx.x), int(blockIdx.y), int(blockIdx.x)};
  at[shape.rank] = 1;
  size_t site = 0;
  for (int axis = 0; axis < 3; ++axis)
    site += at[axis] * shape.strides[axis]; // wraps
  x[site + threadIdx.x] = 0;
}

__global__ void triangle_beside_rows(float *distances, const float *points, int n) {
  const int i = blockIdx.x, j = threadIdx.x;
  distances[i * (i - 1) / 2 + j] = points[size_t(i) * 512 + j]; // wraps
}

__global__ void count_of_coordinates(float *turned, const float *x, int rows, int cols) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= rows * cols) // wraps
    return;
  const int row = i / cols, col = i % cols;
  turned[col * rows + row] = x[row * cols + col];
}

__global__ void count_of_a_plane(float *x, int64_t plane, int rows, int cols) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * cols)
    x[blockIdx.y * plane + i / cols * cols + i % cols] = 0;
}

__global__ void more_dimensions_than_the_index(float *x, int count, int tokens, int channels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count)
    return;
  const int batch = i / tokens, token = i % tokens;
  for (int channel = 0; channel < channels; ++channel)
    x[batch * tokens * channels + token * channels + channel] = 0; // wraps
}

__global__ void index_of_vectors(short *x, int count, int cols) {
  const int vectors = cols / 8;
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < count)
    *reinterpret_cast<int4 *>(x + i / vectors * cols + i % vectors * 8) = {}; // wraps
}

__global__ void halved_by_the_launch(float *pooled, const float *x, int count, int half, int cols) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < count)
    pooled[i] = x[i / half * cols + i % half * 2]; // wraps
}
void launch_halved(float *pooled, const float *x, int count, int cols) {
  halved_by_the_launch<<<(count + 255) / 256, 256>>>(pooled, x, count, cols / 2, cols);
}

__global__ void padded_by_the_launch(float *inner, const float *x, int count, int cols, int pitch) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < count)
    inner[i] = x[i / cols * pitch + i % cols];
}
void launch_padded(float *inner, const float *x, int count, int cols) {
  padded_by_the_launch<<<(count + 255) / 256, 256>>>(inner, x, count, cols, cols + 2);
}

__global__ void start_of_a_table(float *out, const float *tables, const long *starts, const long *ids, long dim) {
  const int start = starts[blockIdx.y]; // wraps
  for (long column = threadIdx.x; column < dim; column += blockDim.x)
    out[column] += tables[start + ids[blockIdx.x] * dim + column];
}

__global__ void start_within_a_row(float *x, const long *starts, long cols) {
  const int start = starts[blockIdx.x];
  if (const long column = start + long(threadIdx.x); column < cols)
    x[blockIdx.x * cols + column] = 0;
}

__global__ void walks_back_from_the_last_row(float *x, int rows, int cols) {
  float *at = x + (rows - 1) * cols + threadIdx.x; // wraps
  for (int row = rows; row > 0; --row, at -= cols)
    *at = 0;
}

__global__ void walks_on_from_a_margin(float *x, int margin, int rows, int cols) {
  float *at = x + (margin - 1) * cols + threadIdx.x;
  for (int row = 0; row < rows; ++row, at += cols)
    *at = 0;
}

__global__ void shifted_within_a_row(float *x, const long *shifts, long cols) {
  const int shift = shifts[blockIdx.x];
  for (long column = threadIdx.x; column < cols; column += blockDim.x)
    if (column + shift < cols)
      x[blockIdx.x * cols + column + shift] = 0;
}
