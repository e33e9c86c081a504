// 64-bit sizes that the host cuts to 32 bits on its way to a launch. A finding stands at the launch.
#include <cassert>
#include <cstdint>
#include <vector>

__device__ void clear(float *x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}

__global__ void by_a_local(float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] = 0;
}
void launch_by_a_local(float *x, int64_t rows, int64_t cols) {
  const int n = rows * cols;
  by_a_local<<<128, 256>>>(x, n); // wraps
}

__global__ void by_a_helper(float *x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}
static void start(float *x, int n) { by_a_helper<<<(n + 255) / 256, 256>>>(x, n); } // wraps
void launch_by_a_helper(float *x, int64_t rows, int64_t cols) { start(x, rows * cols); }

struct Span {
  float *x;
  int n;
};
struct Job : Span {
  float value;
};
__global__ void by_a_field(Job job) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < job.n)
    job.x[i] = job.value;
}
void launch_by_a_field(Job job, int64_t rows, int64_t cols) {
  job.n = rows * cols;
  by_a_field<<<(job.n + 255) / 256, 256>>>(job); // wraps
}

struct Cache {
  float *keys;
  int64_t length;
  int values;
};
__global__ void start_of_second_half(Cache cache) {
  float *row = cache.keys + blockIdx.x * cache.length;
  row[threadIdx.x] = row[cache.values + int(threadIdx.x)];
}
void launch_second_half(float *keys, int64_t rows, int64_t length) {
  Cache cache{keys, length};
  cache.values = rows * length;
  start_of_second_half<<<rows, 32>>>(cache); // wraps
}

__global__ void start_within_a_row(float *packed, int64_t pitch, int keys) {
  float *row = packed + blockIdx.x * pitch;
  row[threadIdx.x] = row[keys + int(threadIdx.x)];
}
void launch_within_a_row(float *packed, int64_t rows, int64_t heads, int64_t width) {
  start_within_a_row<<<rows, 32>>>(packed, 3 * heads * width, heads * width);
}

__global__ void checked_first(float *x, int n) { clear(x, n); }
void launch_checked_first(float *x, int64_t rows, int64_t cols) {
  assert(rows * cols <= INT32_MAX);
  const int n = rows * cols;
  checked_first<<<(n + 255) / 256, 256>>>(x, n);
}

__global__ void in_chunks(float *x, int n) { clear(x, n); }
void launch_in_chunks(float *x, int64_t total) {
  constexpr int64_t kChunk = 1 << 30;
  for (int64_t done = 0; done < total; done += kChunk) {
    const int n = total - done < kChunk ? total - done : kChunk;
    in_chunks<<<(n + 255) / 256, 256>>>(x + done, n);
  }
}

__global__ void never_wide(float *x, int n) { clear(x, n); }
void launch_never_wide(float *x, int rows, int cols) {
  never_wide<<<(rows * cols + 255) / 256, 256>>>(x, rows * cols);
}

__global__ void length_of_a_row(float *x, const float *bias, int cols) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col < cols)
    x[int64_t(blockIdx.y) * cols + col] += bias[col];
}
void launch_length_of_a_row(float *x, const float *bias, int64_t rows, int64_t cols) {
  length_of_a_row<<<dim3((cols + 255) / 256, rows), 256>>>(x, bias, cols);
}

__global__ void count_of_rows(const float *x, float *sums, int rows, int cols) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row < rows)
    atomicAdd(sums + row, x[int64_t(row) * cols + threadIdx.x]);
}
void launch_count_of_rows(const float *x, float *sums, const int64_t *shape) {
  const int rows = shape[0], cols = shape[1];
  count_of_rows<<<(rows + 3) / 4, dim3(32, 4)>>>(x, sums, rows, cols);
}

__global__ void size_of_a_callers_vector(float *x, int n) { clear(x, n); }
void launch_for_callers_vector(float *x, const std::vector<float> &values) {
  const int n = values.size();
  size_of_a_callers_vector<<<(n + 255) / 256, 256>>>(x, n); // wraps
}

__global__ void size_of_an_own_vector(float *x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}
void launch_for_own_vector(float *x) {
  const std::vector<float> values(1024);
  const int n = values.size();
  size_of_an_own_vector<<<(n + 255) / 256, 256>>>(x, n);
  size_of_an_own_vector<<<(n + 255) / 256, 256>>>(x, values.size());
}

__global__ void by_tiles(float *x, int n) {
  if (const int first = blockIdx.x * 512; first < n)
    x[first + threadIdx.x] = 0;
}
void launch_by_tiles(float *x, int64_t n) {
  by_tiles<<<1024, 512>>>(x, n); // wraps
}

__global__ void halves_of_a_row(float *x, int cols) { x[int64_t(blockIdx.x) * cols + threadIdx.x % (cols / 2)] = 0; }
void launch_halves_of_a_row(float *x, int rows, int64_t cols) { halves_of_a_row<<<rows, 128>>>(x, cols); }

__global__ void count_in_vectors(float4 *x, int n) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 4)
    x[i] = {};
}
void launch_count_in_vectors(float4 *x, const std::vector<float> &values) {
  const int n = values.size();
  count_in_vectors<<<(n + 1023) / 1024, 256>>>(x, n); // wraps
}

struct Batch { float *tensors[8]; int sizes[8]; unsigned char tensor[64]; int chunk[64]; };
__global__ void count_in_a_table(Batch batch, int length) {
  const int which = batch.tensor[blockIdx.x];
  const int start = batch.chunk[blockIdx.x] * length;
  const int left = batch.sizes[which] - start;
  for (int i = threadIdx.x; i < left && i < length; i += blockDim.x)
    batch.tensors[which][start + i] = 0;
}
void launch_count_in_a_table(float **tensors, const int64_t *sizes, int count, int blocks, int length) {
  Batch batch;
  for (int i = 0; i < count; ++i) {
    batch.tensors[i] = tensors[i];
    batch.sizes[i] = sizes[i];
  }
  count_in_a_table<<<blocks, 256>>>(batch, length); // wraps
}

struct Items { struct { float *data; int size; } item[8]; };
__device__ void clear(const Items &items) {
  for (int i = threadIdx.x; i < items.item[blockIdx.x].size; i += blockDim.x)
    items.item[blockIdx.x].data[i] = 0;
}
__global__ void checked_count_in_a_table(Items items) { clear(items); }
void launch_checked_count_in_a_table(float **tensors, const int64_t *sizes, int count) {
  Items items;
  for (int i = 0; i < count; ++i) {
    assert(sizes[i] <= INT32_MAX);
    items.item[i].data = tensors[i];
    items.item[i].size = sizes[i];
  }
  checked_count_in_a_table<<<count, 256>>>(items);
}

__global__ void capped_count_in_a_table(Items items) { clear(items); }
void launch_capped_count_in_a_table(Items items, const std::vector<std::vector<float>> &tensors, int most) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    assert(tensors[i].size() <= most);
    items.item[i].size = tensors[i].size();
  }
  capped_count_in_a_table<<<tensors.size(), 256>>>(items);
}

struct Parts { float *data[8]; int widths[8]; };
__global__ void widths_in_a_table(Parts parts) {
  for (int i = threadIdx.x; i < parts.widths[blockIdx.y]; i += blockDim.x)
    parts.data[blockIdx.y][int64_t(blockIdx.x) * parts.widths[blockIdx.y] + i] = 0;
}
void launch_widths_in_a_table(Parts parts, const int64_t *widths, int count, int rows) {
  for (int i = 0; i < count; ++i)
    parts.widths[i] = widths[i];
  widths_in_a_table<<<dim3(rows, count), 256>>>(parts);
}

__global__ void row_in_vectors(float4 *x, const float4 *bias, int cols) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < cols / 4)
    x[int64_t(blockIdx.y) * (cols / 4) + i] = bias[i];
}
void launch_row_in_vectors(float4 *x, const float4 *bias, int rows, int64_t cols) {
  row_in_vectors<<<dim3((cols + 1023) / 1024, rows), 256>>>(x, bias, cols);
}

__device__ void clear_wide(float *x, size_t n) {
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += size_t{gridDim.x} * blockDim.x)
    x[i] = 0;
}

__global__ void widened_again(float *x, size_t n) { clear_wide(x, n); }
void launch_widened_again(float *x, const std::vector<float> &values) {
  const int n = values.size();
  widened_again<<<128, 256>>>(x, n); // wraps
}

struct Flat { float *x; size_t n; };
__global__ void widened_after_its_product(Flat flat) { clear_wide(flat.x, flat.n); }
void launch_widened_after_its_product(float *x, int rows, int cols) {
  const size_t n = rows * cols;
  widened_after_its_product<<<128, 256>>>({x, n}); // wraps
}

__global__ void wide_beside_a_narrow_copy(float *x, size_t n) { clear_wide(x, n); }
void show(int);
void launch_wide_beside_a_narrow_copy(float *x, int rows, int cols, const std::vector<float> &values) {
  show(rows * cols);
  show(values.size());
  wide_beside_a_narrow_copy<<<128, 256>>>(x, size_t(rows) * cols);
  wide_beside_a_narrow_copy<<<128, 256>>>(x, values.size());
}

__global__ void widened_after_a_check(float *x, size_t n) { clear_wide(x, n); }
void launch_widened_after_a_check(float *x, int rows, const std::vector<float> &values) {
  assert(values.size() <= UINT32_MAX);
  const unsigned n = values.size();
  widened_after_a_check<<<128, 256>>>(x, n);
  widened_after_a_check<<<128, 256>>>(x, rows);
}
