// Correct, or too far from any real tensor to be worth a warning.
#include <cassert>
#include <climits>
#include <cstdint>

__global__ void flat(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    x[i] = 0;
}

__global__ void grid_stride(float *x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    x[i] = 0;
}

__global__ void bounded_product(float *x, int cols, int n) {
  const int at = blockIdx.x * cols + threadIdx.x;
  if (at < n)
    x[at] = 0;
}

__global__ void asserted(float *x, int cols) {
  assert(cols <= 4096);
  x[blockIdx.y * cols + threadIdx.x] = 0;
}

__global__ void assumed(float *x, int cols) {
  __builtin_assume(cols <= 4096);
  x[blockIdx.z * cols + threadIdx.x] = 0;
}

__global__ void in_shared(float *out, int pitch) {
  extern __shared__ float tile[];
  out[threadIdx.x] = tile[blockIdx.x * pitch];
}

__global__ void recomposed(float *out, const float *in, int rows, int cols, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i % cols * rows + i / cols] = in[i];
}

__global__ void hashed(float *table, const unsigned *keys, unsigned multiplier, unsigned size) {
  table[keys[threadIdx.x] * multiplier % size] = 0;
  table[keys[threadIdx.x] * 2654435761u >> 12] = 0;
}

__global__ void hashes_high_bits(float *table, int cols) {
  const size_t at = size_t{blockIdx.x} * cols;
  table[(static_cast<unsigned>(at) >> 16) * 2654435761u >> 24] = 0;
  table[(blockIdx.y * cols >> 3) * 1103515245u >> 24] = 0;
}

__global__ void counts_rows(float *x, int tokens, int64_t stride) {
  x[(blockIdx.y * tokens + blockIdx.x) * stride + threadIdx.x] = 0;
}

__global__ void within_a_token(float *x, int64_t token_stride, int head_size) {
  for (int d = threadIdx.x; d < head_size; d += blockDim.x)
    x[blockIdx.x * token_stride + blockIdx.y * head_size + d] = 0;
}

__global__ void unit_stride(float *x, int64_t row_stride, int col_stride) {
  const int col = blockIdx.y * blockDim.x + threadIdx.x;
  x[blockIdx.x * row_stride + col * col_stride] = 0;
}

__global__ void one_per_row(float *loss, const float *x, int64_t stride, int loss_stride) {
  loss[blockIdx.x * loss_stride] = x[blockIdx.x * stride + threadIdx.x];
}

template <class Index>
__global__ void either_width(float *x, Index cols) {
  x[Index(blockIdx.x) * cols + threadIdx.x] = 0;
}
bool fits_in_32_bits(int64_t, int64_t);
void launch_either_width(float *x, int64_t rows, int64_t cols) {
  if (fits_in_32_bits(rows, cols))
    either_width<int><<<rows, 128>>>(x, cols);
  else
    either_width<int64_t><<<rows, 128>>>(x, cols);
}

__global__ void twin_branch(float *x, int cols, bool large) {
  int64_t at;
  if (large)
    at = int64_t(blockIdx.x) * cols;
  else
    at = int(blockIdx.x) * cols;
  x[at + threadIdx.x] = 0;
}

__global__ void host_checked(float *x, int cols) { x[blockIdx.x * cols + threadIdx.x] = 0; }
void launch_host_checked(float *x, int rows, int cols) {
  if (size_t(rows) * cols <= INT_MAX)
    host_checked<<<rows, 128>>>(x, cols);
}

__global__ void constant_shape(float *x, int cols) { x[blockIdx.x * cols + threadIdx.x] = 0; }
void launch_constant_shape(float *x) { constant_shape<<<1024, 128>>>(x, 4096); }

__global__ void beside_a_larger_tensor(float *state, const float *x, int cols) {
  state[int64_t(blockIdx.x) * cols * 64 + threadIdx.x] = x[blockIdx.x * cols + threadIdx.x];
}

__global__ void collapsed(float *x, unsigned stride) { x[size_t(blockIdx.x) * stride + threadIdx.x] = 0; }
void launch_collapsed(float *x, const size_t *shape, int rank) {
  size_t stride = 1;
  for (int axis = 1; axis < rank; ++axis)
    stride += stride * shape[axis];
  assert(stride <= UINT_MAX);
  collapsed<<<shape[0], 128>>>(x, stride);
}

__global__ void tiles_of_an_int_count(float *x) { x[blockIdx.x * 1024 + threadIdx.x] = 0; }
void launch_tiles_of_an_int_count(float *x, unsigned batch, unsigned length) {
  tiles_of_an_int_count<<<batch * length / 1024, 512>>>(x);
}

__global__ void pitched(float *x, int pitch) { x[blockIdx.x * pitch + threadIdx.x] = 0; }
void launch_pitched() {
  float *x;
  size_t pitch;
  cudaMallocPitch(&x, &pitch, 1000 * sizeof(float), 2048);
  pitched<<<2048, 1000>>>(x, pitch / sizeof(float));
}

__global__ void columns_with_wide_bound(float *x, int64_t cols) {
  for (int col = blockIdx.y * blockDim.x + threadIdx.x; col < cols; col += blockDim.x * gridDim.y)
    x[blockIdx.x * cols + col] = 0;
}

__global__ void loaded_label(const int64_t *labels, int *counts) {
  const int label = labels[size_t(blockIdx.x) * blockDim.x + threadIdx.x];
  atomicAdd(&counts[label], 1);
}

__global__ void three_planes(float *rgb, int pixels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < pixels)
    for (int c = 0; c < 3; ++c)
      rgb[c * pixels + i] = 0;
}

__global__ void checked_by_builtin(float *x, int cols) { x[int(blockIdx.x) * cols + int(threadIdx.x)] = 0; }
void launch_checked_by_builtin(float *x, int rows, int cols) {
  if (int count; !__builtin_mul_overflow(rows, cols, &count))
    checked_by_builtin<<<rows, 32>>>(x, cols);
}

__global__ void size_from_a_table(float *x, int cols) { x[int(blockIdx.x) * cols + int(threadIdx.x)] = 0; }
void launch_size_from_a_table(float *x, int preset) {
  const int sides[] = {128, 512, 2048};
  size_from_a_table<<<sides[preset], 32>>>(x, sides[preset]);
}

__device__ const int kWidths[] = {16, 32, 48};
__global__ void stride_from_a_table(float *x, int level) {
  x[int(blockIdx.y) * kWidths[level] + int(threadIdx.x)] = 0;
}

__global__ void square_block(float *x, int side) { x[int(blockIdx.y) * side * side + int(threadIdx.x)] = 0; }
void launch_square_block(float *x, int count, int side) { square_block<<<dim3(1, count), dim3(side, side)>>>(x, side); }

__global__ void fills_the_device(float *x, size_t n) {
  for (size_t i = blockIdx.x * 4096 + threadIdx.x; i < n; i += size_t(gridDim.x) * 4096)
    x[i] = 0;
}
struct Filler {
  int processors;
  void prepare() { cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0); }
  void run(float *x, size_t n) const;
};
void Filler::run(float *x, size_t n) const { fills_the_device<<<min(size_t(processors) * 8, n / 4096 + 1), 256>>>(x, n); }

__global__ void clamped_rows_of_a_tile(const short *x, float *sums, int rows, int cols) {
  const int last = rows - blockIdx.x * 32 - 1;
  const short *tile = x + long(blockIdx.x) * 32 * (cols / 32);
  for (int first = 0; first < 32; first += 4)
    sums[threadIdx.x] += tile[min(first + int(threadIdx.y), last) * (cols / 32) + threadIdx.x];
}
void launch_clamped(short *x, float *sums, int rows, int cols) {
  clamped_rows_of_a_tile<<<(rows + 31) / 32, dim3(32, 4)>>>(x, sums, rows, cols);
}

__global__ void scores_beside_their_order(const unsigned short *halves, char *picked) {
  extern __shared__ int scratch[];
  reinterpret_cast<float *>(scratch)[threadIdx.x] = __int_as_float(int(halves[threadIdx.x]) << 16);
  __syncthreads();
  picked[scratch[threadIdx.x]] = 1;
}

__global__ void bytes_of_a_group(const char *packed, char *out, int group) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < group)
    out[at] = packed[group * 12 / 8 + at];
}

// Four steps in each of 512 rounds end just within 32 bits; a fifth would not.
__global__ void summed_in_an_inner_loop(float *x, int rounds, int cols) {
  int at = 0;
  for (int round = 0; round < rounds; ++round)
    for (int part = 2; part <= 8; part += 2) {
      x[at] = 0;
      at += cols;
    }
}
void launch_summed_in_an_inner_loop(float *x) { summed_in_an_inner_loop<<<1, 1>>>(x, 512, 1 << 20); }

__global__ void three_planes_by_steps(float *total, const float *planes, int cells) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells)
    return;
  for (int plane = 0, at = cell; plane < 3; ++plane, at += cells)
    total[cell] += planes[at];
}

__global__ void count_checked_as_a_double(short *x, int cols) { x[int(blockIdx.x) * cols + threadIdx.x] = 0; }
void launch_count_checked_as_a_double(short *x, int rows, int cols) {
  if (static_cast<double>(rows) * cols <= 2147483647.0)
    count_checked_as_a_double<<<rows, 1>>>(x, cols);
}

__global__ void count_survives_a_cut(short *x, int cols) { x[int(blockIdx.x) * cols + threadIdx.x] = 0; }
void launch_count_survives_a_cut(short *x, int rows, int cols) {
  const int64_t count = int64_t(rows) * cols;
  if (count == static_cast<int>(count))
    count_survives_a_cut<<<rows, 1>>>(x, cols);
}

__global__ void a_byte_without_a_sign_is_no_mark(const unsigned char *flags, short *out, int cols) {
  const int row = blockIdx.x, flag = flags[row];
  if (flag < 0)
    out[row * cols + int(threadIdx.x)] = 0;
}

__global__ void window_that_the_host_checks(short *out, int cols, int window) {
  if (window == -1)
    out[int(blockIdx.x) * cols + int(threadIdx.x)] = 0;
}
void with_a_window(short *out, int rows, int cols, int window) {
  if (window > 0)
    window_that_the_host_checks<<<rows, 32>>>(out, cols, window);
}
