// Each line marked "wraps" is where one finding stands.
#include <cassert>
#include <cstdint>

__global__ void pointer_bump(float *x, int cols) {
  x += blockIdx.x * cols; // wraps
  for (int c = threadIdx.x; c < cols; c += blockDim.x)
    x[c] = 0;
}

__global__ void through_locals(float *out, const float *in, int cols, int out_stride) {
  const int row = blockIdx.x, lane = threadIdx.x;
  const int start = row * cols; // wraps
  int at = start + lane;
  out[row * out_stride + lane] = in[at];
}

__global__ void loop_carried(float *sums, const float *x, int rows, int stride) {
  float sum = 0;
  int at = threadIdx.x;
  for (int r = 0; r < rows; ++r) {
    sum += x[at];
    at += stride; // wraps
  }
  sums[threadIdx.x] = sum;
}

__global__ void loop_counter(float *sums, const float *x, int rows, int stride) {
  float sum = 0;
  for (int r = 0; r < rows; ++r)
    sum += x[r * stride + threadIdx.x]; // wraps
  sums[threadIdx.x] = sum;
}

__global__ void narrowed_offset(float *x, int64_t stride) {
  const int at = blockIdx.x * stride + threadIdx.x; // wraps
  x[at] = 0;
}

__global__ void explicit_narrowing(float *x, int64_t stride) {
  x[(int)(blockIdx.x * stride) + threadIdx.x] = 0; // wraps
}

__global__ void narrowed_at_launch(float *x, int stride) { x[int64_t(blockIdx.x) * stride + threadIdx.x] = 0; }
void launch_narrowed(float *x, int slices, int64_t stride) {
  narrowed_at_launch<<<slices, 256>>>(x, stride); // wraps
}

__global__ void unsigned_product(uint8_t *x, unsigned pitch) {
  const size_t at = blockIdx.x * pitch; // wraps
  x[at + threadIdx.x] = 0;
}

__global__ void byte_offset(char *out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    *reinterpret_cast<double *>(out + i * 8) = 0; // wraps
}

__global__ void multiply_then_divide(float *x, int work) {
  const int first = blockIdx.x * work / gridDim.x; // wraps
  x[first + threadIdx.x] = 0;
}

__device__ int linear(int row, int col, int cols) { return row * cols + col; } // wraps
__global__ void in_helper(float *x, int rows, int cols) {
  if (blockIdx.x < rows)
    x[linear(blockIdx.x, threadIdx.x, cols)] = 0;
}

__global__ void clamped(float *x, int cols, int last) {
  const int at = blockIdx.x * cols; // wraps
  x[at + threadIdx.x] = min(at, last);
}

__global__ void scaled_again(float *x, int cols) {
  const int pixel = blockIdx.y * cols + threadIdx.x;
  x[pixel * 3] = 0; // wraps
}

__global__ void two_roots(float *out, const float *table, const int *ids, int dim) {
  const int id = ids[blockIdx.x];
  const float value = table[id * dim + threadIdx.x]; // wraps too
  out[blockIdx.x * dim + threadIdx.x] = value;       // wraps
}

__global__ void through_shared(float *out, const int *ids, int stride) {
  __shared__ int rows[32];
  if (threadIdx.x < 32)
    rows[threadIdx.x] = ids[threadIdx.x];
  __syncthreads();
  out[rows[threadIdx.x / 32] * stride + threadIdx.x % 32] = 0; // wraps
}

__global__ void constant_rows(float *x, int rows) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row < rows)
    x[row * 4096 + threadIdx.x] = 0; // wraps
}

__global__ void weak_check(float *x, int cols) { x[blockIdx.x * cols + threadIdx.x] = 0; } // wraps
void launch_weak_check(float *x, int rows, int cols) {
  assert(rows <= 1 << 20 && cols <= 1 << 16);
  weak_check<<<rows, 128>>>(x, cols);
}

__global__ void narrow_grid_stride(char *x, int64_t n) {
  const int first = blockIdx.x * blockDim.x + threadIdx.x; // wraps too
  for (int i = first; i < n; i += gridDim.x * blockDim.x)  // wraps
    x[i] = 0;
}

__global__ void beside_a_table(int *out, const int *rows, const int *x, int cols, int64_t stride) {
  const int at = blockIdx.x * cols + threadIdx.x; // wraps
  out[at] = x[rows[at] * stride];
}

__global__ void scaled_integers(int *out, const int *x, int cols, int gain) {
  out[threadIdx.x] = x[blockIdx.x * cols] * gain; // wraps
}

__global__ void summed_in_an_inner_loop(float *x, int rounds, int cols) {
  int at = threadIdx.x;
  for (int round = 0; round < rounds; ++round)
    for (int part = 0; part < 4; ++part) {
      x[at] = 0;
      at += cols; // wraps
    }
}

__global__ void planes_by_steps(float *total, const float *planes, int cells) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells)
    return;
  int at = cell;
  for (int plane = 0; plane < 12; ++plane) {
    total[cell] += planes[at];
    at += cells; // wraps
  }
}

__global__ void outer_step_from_an_inner_start(short *x, int steps, int width, int step_stride) {
  int at = int(blockIdx.y) * width + threadIdx.x;
  if (threadIdx.x >= width)
    return;
  for (int step = 0; step < steps; ++step) {
    x[at] = 0;
    at += step_stride; // wraps
  }
}

__global__ void rows_from_the_end(short *end, int cols) {
  short *row = end - int(blockIdx.x) * cols; // wraps
  row[threadIdx.x] = 0;
}

__global__ void start_rounded_by_a_mask(short *x, int cols) {
  x[((int(blockIdx.x) * cols + 7) & ~7) + threadIdx.x] = 0; // wraps
}

__global__ void neighbour_by_exclusive_or(short *x, int cols) {
  x[(int(blockIdx.x) * cols + threadIdx.x) ^ 1] = 0; // wraps
}

__global__ void row_by_a_rounding_intrinsic(const char *image, char *out, float scale, int rows, int pitch) {
  const int row = min(__float2int_rd(blockIdx.x * scale), rows - 1);
  out[threadIdx.x] = image[row * pitch + int(threadIdx.x)]; // wraps
}

__global__ void frame_by_a_rounded_time(const char *video, char *out, const float *times, int frame_bytes) {
  const int frame = int(lroundf(times[blockIdx.x] * 30));
  out[threadIdx.x] = video[frame * frame_bytes + int(threadIdx.x)]; // wraps
}

__global__ void packed_lower_triangle(float *packed, int n) {
  const int column = blockIdx.x;
  for (int row = column + threadIdx.x; row < n; row += blockDim.x)
    packed[row + column * (2 * n - column - 1) / 2] += 1; // wraps
}

__global__ void triangle_that_is_subtracted(float *distances, int n) {
  const int i = blockIdx.y * 16 + threadIdx.y, j = blockIdx.x * 16 + threadIdx.x;
  if (j < n && i < j)
    distances[int64_t(n) * i - i * (i + 1) / 2 + (j - i - 1)] = 0; // wraps
}

struct Particle { float state[8]; };
__global__ void record_by_sizeof(char *bytes, Particle particle, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int at = i * sizeof(Particle); // wraps
  if (i < n)
    *reinterpret_cast<Particle *>(bytes + at) = particle;
}

__global__ void record_of_a_run_time_size(char *bytes, int n, int record) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    *reinterpret_cast<float *>(bytes + i * record) += 1; // wraps
}

__global__ void edges_of_each_thread(const int64_t *starts, const int *targets, int *levels, int n) {
  const int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  if (vertex >= n)
    return;
  const int first = starts[vertex]; // wraps
  for (int edge = 0; edge < starts[vertex + 1] - starts[vertex]; ++edge)
    atomicMin(levels + targets[first + edge], 1);
}

__global__ void pointers_for_a_grouped_product(float **starts, float *rows, const int *firsts, int cols) {
  starts[threadIdx.x] = rows + firsts[threadIdx.x] * cols; // wraps
}

struct Chunks { float *tensors[8]; unsigned char tensor[64]; int number[64]; };
__global__ void chunk_from_a_structs_table(Chunks chunks, int length) {
  float *chunk = chunks.tensors[chunks.tensor[blockIdx.x]] + chunks.number[blockIdx.x] * length; // wraps
  for (int i = threadIdx.x; i < length; i += blockDim.x)
    chunk[i] = 0;
}

__global__ void loaded_image_beside_a_split_channel(const float *images, const float *boxes, float *out, int channels, int pixels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int image = boxes[i / channels * 5];
  out[i] = images[(image * channels + i % channels) * pixels]; // wraps
}

__global__ void planes_of_a_lattice_with_no_guard(const float *planes, float *sums, int nx, int ny, int nz) {
  const size_t cell = threadIdx.x + nx * (blockIdx.x + size_t(ny) * blockIdx.y);
  const int cells = nx * ny * nz;
  for (int q = 0; q < 27; ++q)
    sums[cell] += planes[q * cells + cell]; // wraps
}

__global__ void row_of_a_warp_in_shares(float *x, int cols) {
  const int share = (cols + 31) / 32;
  float *row = x + (int(blockIdx.x) * 4 + int(threadIdx.x) / 32) * cols; // wraps
  for (int i = 0; i < share; ++i)
    row[threadIdx.x % 32 * share + i] = 0;
}

__global__ void rows_twice_as_long_as_the_outputs(const float *pairs, float *out, int cols) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float *pair = pairs + i / cols * cols * 2 + i % cols; // wraps
  out[i] = pair[0] * pair[cols];
}

__global__ void rows_no_longer_than_the_outputs(const float *in, float *out, int height, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i / (height * width) * height * 2 + i % 2];
}

__global__ void remainder_by_its_quotient(const float *mask, float *out, unsigned rows, int stride) {
  const unsigned row = blockIdx.x * 8 + threadIdx.y;
  out[threadIdx.x] = mask[int(row - row / rows * rows) * stride + int(threadIdx.x)]; // wraps
}

struct Divisor { unsigned magic, shift, value; };
__global__ void remainder_by_multiplying(const float *mask, float *out, Divisor rows, int stride) {
  const unsigned row = blockIdx.x * 8 + threadIdx.y;
  const int wrapped = row - ((__umulhi(row, rows.magic) + row) >> rows.shift) * rows.value;
  out[threadIdx.x] = mask[wrapped * stride + int(threadIdx.x)]; // wraps
}

__global__ void tile_of_columns_in_one_loop(float *x, int count, int stride, int width) {
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    x[i / width * stride + size_t(blockIdx.x) * width + i % width] = 0; // wraps
}

struct View { int rank, sizes[5], strides[5]; };
__global__ void strides_of_any_rank(const float *in, float *out, View view) {
  const int64_t flat = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  int64_t at = 0, rest = flat;
  for (int axis = 0; axis < view.rank; rest /= view.sizes[axis++])
    at += int(rest % view.sizes[axis]) * view.strides[axis]; // wraps
  out[flat] = in[at];
}

__global__ void upper_triangle_beside_short_rows(const float *points, float *distances, int n) {
  const int i = blockIdx.y * 8 + threadIdx.y, j = blockIdx.x * 8 + threadIdx.x;
  if (i < j && j < n)
    distances[i * (2 * n - i - 1) / 2 + j - i - 1] = points[size_t(i) * 96] - points[size_t(j) * 96]; // wraps
}

__global__ void records_that_are_numbered(const char *records, char *tags, int *numbers, int count) {
  const int record = blockIdx.x * blockDim.x + threadIdx.x;
  if (record >= count)
    return;
  tags[record] = records[record * 72]; // wraps
  numbers[record] = record;
}

__global__ void record_size_from_the_launch(const char *records, float *out, int count, int size) {
  const int record = blockIdx.x * blockDim.x + threadIdx.x;
  if (record < count)
    out[record] = *reinterpret_cast<const float *>(records + record * size); // wraps
}
void read_records(const char *records, float *out, int count) {
  record_size_from_the_launch<<<(count + 127) / 128, 128>>>(records, out, count, 20);
}

__global__ void rows_before_the_last(float *last, int rows, int cols) {
  for (int row = 0; row < rows; ++row)
    last[-row * cols + int(threadIdx.x)] = 0; // wraps
}

__global__ void rows_by_a_negated_stride(float *last, int cols) {
  last[int(blockIdx.x) * -cols + int(threadIdx.x)] = 0; // wraps
}

__global__ void clears_the_padded_rows(const int *slots, short *out, int cols) {
  const int row = blockIdx.x;
  if (slots[row] < 0)
    out[row * cols + int(threadIdx.x)] = 0; // wraps
}

__global__ void clears_the_marked_rows(const long long *labels, short *out, int cols) {
  const int row = blockIdx.x, label = labels[row];
  if (label != -100)
    return;
  out[row * cols + int(threadIdx.x)] = 0; // wraps
}

__global__ void coordinates_by_exact_division(float *hits, int images, int height, int width, int depth) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = at % width;
  at = (at - x) / width;
  const int y = at % height, image = (at - y) / height;
  for (int hit = 0; image < images && hit < depth; ++hit)
    hits[((image * height + y) * width + x) * depth + hit] = 0; // wraps
}

__global__ void all_rows_when_there_is_no_window(short *out, int cols, int window) {
  if (window == -1)
    out[int(blockIdx.x) * cols + int(threadIdx.x)] = 0; // wraps
}

__global__ void rows_whose_top_bit_is_set(const unsigned *entries, short *out, int cols) {
  __shared__ unsigned entry;
  if (threadIdx.x == 0)
    entry = entries[blockIdx.x];
  __syncthreads();
  if (entry >> 31)
    out[int(blockIdx.x) * cols + int(threadIdx.x)] = 0; // wraps
}

__global__ void first_to_claim_a_row(int *owners, short *out, int cols) {
  if (atomicCAS(&owners[blockIdx.x], -1, 1) == -1)
    out[int(blockIdx.x) * cols + int(threadIdx.x)] = 0; // wraps
}
