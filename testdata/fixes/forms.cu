// Each kernel has one finding. Its fix is safe, unless the line above the kernel says what else to expect.
#include <algorithm>
#include <cstdint>
#include <cstdio>

__global__ void hash_keeps_its_bits(float *x, int cols, unsigned seed, float p) {
  const unsigned i = blockIdx.x * cols + threadIdx.x;
  unsigned h = i * 2654435761u + seed;
  h ^= h >> 16;
  x[i] = h * (1.0f / 4294967296.0f) < p ? 0.f : x[i];
}

__global__ void range_check_stays_unsigned(float *x, unsigned cols, unsigned pad) {
  const unsigned start = blockIdx.x * cols;
  const unsigned i = start + threadIdx.x - pad;
  if (i - start < cols) x[i] = 1;
}

__global__ void mixed_comparison_stays_unsigned(float *x, int cols, int step, unsigned n) {
  const int at = blockIdx.x * cols + threadIdx.x * step;
  if (at < n) x[at] = 1;
}

__global__ void negative_unsigned_addend(float *x, int cols) {
  const unsigned left = threadIdx.x - 1;
  x[blockIdx.x * cols + left] = x[blockIdx.x * cols + (threadIdx.x - 2)];
}

__global__ void siblings_keep_their_type(float *x, int cols) {
  int row = blockIdx.x, left = cols - threadIdx.x, off = row * cols, *none = nullptr;
  if (left > 0 && !none) x[off + threadIdx.x] = 1;
}

__global__ void siblings_with_comments(float *x, int cols) {
  int const off = blockIdx.x * cols, // the row
      lane = threadIdx.x;
  x[off + lane] = 1;
}

__global__ void siblings_in_a_loop(float *x, int rows, int cols) {
  for (int left = rows - threadIdx.x, at = blockIdx.x * cols; left > 0; --left, ++at) x[at] = left;
}

__global__ void step_and_end(float *x, int rows, int cols) {
  int off = blockIdx.x * cols;
  const int step = gridDim.x * cols;
  const int end = rows * cols;
  for (; off < end; off += step) x[off + threadIdx.x] = 0;
}

__global__ void pointer_step(float *x, int rows, int cols) {
  x += blockIdx.x * cols;
  for (int r = blockIdx.x; r < rows; r += gridDim.x, x += gridDim.x * cols) x[threadIdx.x] = 0;
}

__global__ void braces(float *x, int cols) {
  const int off{static_cast<int>(blockIdx.x) * cols};
  const int col{off % 7};
  x[off + threadIdx.x] = col;
}

__device__ float weight(int), weight(long);
__global__ void values_that_are_no_address(float *x, int *ids, int cols) {
  const int at = blockIdx.x * cols;
  auto copy = at;
  printf("%d %d\n", at, copy);
  ids[threadIdx.x] = at;
  x[at + threadIdx.x] = weight(at) + sizeof(at);
}

__global__ void clamps(float *x, int cols, int last) {
  const int first = (int)blockIdx.x * cols;
  x[std::min<int>(first, last) + threadIdx.x] = x[min(first + 1, last)];
}

#define AT(r, c) ((r) * cols + (c))
__global__ void argument_of_a_macro(float *x, int cols) { x[AT(blockIdx.x, threadIdx.x)] = 0; }

#define MY_ROW (blockIdx.x * cols)
// no fix: macro
__global__ void body_of_a_macro(float *x, int cols) { x[MY_ROW + threadIdx.x] = 0; }

__global__ void local_lambda(float *x, int cols) {
  auto start = [&](int row) { return row * cols; };
  x[start(blockIdx.x) + threadIdx.x] = 0;
}

__global__ void local_array(float *x, int cols) {
  int at[2];
  for (int k = 0; k < 2; ++k) at[k] = (blockIdx.x * 2 + k) * cols;
  x[at[0] + threadIdx.x] = x[at[1] + threadIdx.x];
}

template <class T, bool kTwice>
__global__ void every_instantiation(T *x, int *ids, int cols) {
  const int at = blockIdx.x * cols + threadIdx.x;
  x[at] = 0;
  if constexpr (kTwice) printf("%d", at);
}
template __global__ void every_instantiation<float, false>(float *, int *, int);
template __global__ void every_instantiation<char, true>(char *, int *, int);

// unsafe: leaves out
__global__ void unseen_use(float *x, int cols) {
  const int at = blockIdx.x * cols + threadIdx.x;
#ifdef TRACE
  printf("%d", at);
#endif
  x[at] = 0;
}

__device__ int rowStart(int r, int cols);
__device__ int rowStart(int r, int cols) { return r * cols; }
// unsafe: signature of 'rowStart'
__global__ void helper_with_prototype(float *x, int cols) { x[rowStart(blockIdx.x, cols) + threadIdx.x] = 0; }

__device__ inline void advance(int &at, int by) { at += by; }
// unsafe: signature of 'advance'
__global__ void by_reference(float *x, int cols) {
  int at = blockIdx.x * cols;
  advance(at, threadIdx.x);
  x[at] = 0;
}

__device__ void bump(int *at) { ++*at; }
// no fix: address
__global__ void address_taken(float *x, int cols) {
  int at = blockIdx.x * cols;
  bump(&at);
  x[at + threadIdx.x] = 0;
}

struct Cursor { int at, lane; };
// unsafe: size of 'at'
__global__ void field(float *x, int cols) {
  const Cursor cursor{(int)blockIdx.x * cols, (int)threadIdx.x};
  x[cursor.at + cursor.lane] = 0;
}

__global__ void parameter(float *x, int stride);
// unsafe: signature of 'parameter'
__global__ void parameter(float *x, int stride) { x[int64_t(blockIdx.x) * stride + threadIdx.x] = 0; }
void launch(float *x, int slices, int64_t stride) {
  parameter<<<slices, 256>>>(x, stride);
}

using offset_t = int;
__global__ void local_typedef(float *x, int cols) {
  const offset_t row = blockIdx.x;
  x[row * cols + threadIdx.x] = 0;
}
__global__ void same_typedef(float *x, int cols) {
  const offset_t at = blockIdx.y * cols;
  x[at + threadIdx.x] = 0;
}

struct Strides {
  using index_t = uint32_t;
  index_t batch;
};
// unsafe: make 'index_t'
__global__ void typedef_of_fields(float *x, Strides strides) { x[blockIdx.x * strides.batch + threadIdx.x] = 0; }

typedef unsigned int u32;
__global__ void typedef_of_a_width(float *x, u32 cols) {
  const u32 at = blockIdx.x * cols;
  x[at + threadIdx.x] = 0;
}

__global__ void count_on_the_host_too(float *x, int rows, int cols) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols)
    x[i] = 0;
}
void launch_count(float *x, int rows, int cols) {
  const int total = rows * cols;
  const int blocks = (total + 255) / 256;
  count_on_the_host_too<<<blocks, 256>>>(x, rows, cols);
}

__global__ void count_cut_on_the_host(float *x, int rows, int cols) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols)
    x[i] = 0;
}
void launch_cut_count(float *x, long rows, long cols) {
  const int total = rows * cols;
  count_cut_on_the_host<<<ceil(total / 256.0), 256>>>(x, rows, cols);
}

template <class T>
T blocks_for(T count, T threads) { return (count + threads - 1) / threads; }
__global__ void count_picks_an_instantiation(float *x, int rows, int cols) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols)
    x[i] = 0;
}
void launch_deduced(float *x, int rows, int cols) {
  count_picks_an_instantiation<<<blocks_for(rows * cols, 256), 256>>>(x, rows, cols);
}

__global__ void complement_counts_backwards(float *x, int cols) {
  const unsigned end = (blockIdx.x + 1) * cols;
  if (threadIdx.x < cols)
    x[end + ~threadIdx.x] = 1;
}

struct Neighbours { unsigned left; };
// unsafe: the size of 'left'
__global__ void field_holds_a_difference(float *x, int cols) {
  const Neighbours near = {threadIdx.x - 1};
  const unsigned start = blockIdx.x * cols;
  if (blockIdx.x > 0 && threadIdx.x < cols)
    x[start + near.left] = 1;
}

__global__ void constant_reference_sees_updates(float *x, float *last, int cols) {
  int at = int(blockIdx.x) * cols;
  const int &current = at;
  at += 1;
  x[at] = 2;
  *last = current;
}

__global__ void addend_is_lowered_through_a_reference(float *x, int cols) {
  unsigned left = threadIdx.x;
  unsigned &same = left;
  same -= 1;
  const unsigned start = blockIdx.x * cols;
  x[start + 1 + left] = 1;
}

struct Sides { unsigned before, after; };
// unsafe: may stand for a negative number
__global__ void addend_is_a_binding(float *x, int cols) {
  const auto [before, after] = Sides{threadIdx.x - 1, threadIdx.x + 1};
  const unsigned start = blockIdx.x * cols;
  x[start + 1 + before] = after;
}

// unsafe: special only in 32 bits
__global__ void addend_is_flipped(float *x, int cols) {
  const unsigned start = blockIdx.x * cols;
  x[start + 32 + (threadIdx.x ^ -1u)] = 1;
}

template <class Row> __device__ void bump(float *x, Row row, int cols) { x[int(row * cols)] += 1; }
// unsafe: another type
__global__ void helper_also_takes_a_float(float *x, int cols) {
  bump(x, int(blockIdx.x), cols);
  bump(x, 0.5f, cols);
}

template <class F> __device__ long long one_less(F f) { return f(0) - 1; }
// unsafe: another type
__global__ void helper_also_calls_a_signed_lambda(float *x, long long *out, int cols) {
  const auto start = [&](unsigned row) { return row * cols; };
  x[start(blockIdx.x)] = 1;
  out[blockIdx.x] = one_less(start) + one_less([](int row) { return row; });
}

__global__ void addend_is_rounded_down(float *x, int cols) {
  const unsigned start = blockIdx.x * cols;
  x[start + 4 + (threadIdx.x - 4) / 4 * 4] = 1;
}

__device__ const unsigned kSteps[2] = {-1u, 1};
// unsafe: may stand for a negative number
__global__ void addend_is_from_a_table(float *x, int cols) {
  const unsigned start = blockIdx.x * cols;
  x[start + 1 + kSteps[threadIdx.x % 2]] = 1;
}

enum Step : unsigned { kBack = -1u, kOn = 1 };
// unsafe: special only in 32 bits
__global__ void addend_is_an_enumerator(float *x, int cols, Step step) {
  const unsigned start = blockIdx.x * cols;
  x[start + 1 + step] = 1;
}

__global__ void sum_with_a_step_is_extended(float *x, int64_t *out, unsigned cols, int step, int64_t base) {
  const int at = blockIdx.x * cols;
  x[at] = 1;
  out[blockIdx.x] = (at % cols + int(threadIdx.x) * step) + base;
}

__global__ void partner_by_exclusive_or(float *x, float *y, unsigned *tags, int cols, int distance) {
  const int at = blockIdx.x * cols + threadIdx.x;
  const int partner = at ^ distance;
  y[at] = partner > at ? x[partner] : x[at ^ 1];
  tags[threadIdx.x] = at ^ 61;
}

__global__ void rolled(float *x, float *y, int cols, int shift, int64_t count) {
  const int at = blockIdx.x * cols + threadIdx.x;
  const int moved = at + shift;
  y[at] = x[moved % count] + x[(at - shift + cols) % count];
}

// unsafe: may wrap on purpose
__global__ void rolled_unsigned(float *x, float *y, int cols, unsigned shift, size_t count) {
  const unsigned at = blockIdx.x * cols + threadIdx.x;
  y[at] = x[(at + shift) % count];
}

__global__ void seeded_into_a_table(float *x, const float *table, int cols, unsigned seed, unsigned size) {
  const unsigned at = blockIdx.x * cols + threadIdx.x;
  unsigned state = at;
  state ^= state >> 16;
  x[at] = table[(at + seed) % size] + table[state % size];
}

__global__ void compared_with_another_product(float *x, const int *ids, int cols, int padding) {
  const int start = ids[blockIdx.x] * cols;
  if (start != padding * cols)
    x[start + threadIdx.x] = 0;
}

template <class T> __device__ T between(T at, T low, T high) { return at < low ? low : at > high ? high : at; }
// unsafe: the signature of 'between'
__global__ void clamped_by_a_template(float *x, int cols, int last) {
  const int at = blockIdx.x * cols + threadIdx.x;
  x[at] = x[between(at - 1, 0, last)];
}

__global__ void both_ends_of_a_range(const int64_t *starts, const float *x, float *sum) {
  const int begin = starts[blockIdx.x];
  const int end = starts[blockIdx.x + 1];
  for (int at = begin + int(threadIdx.x); at < end; at += 32)
    atomicAdd(sum, x[at]);
}

#define FOR_EACH(i, n) for (int64_t i = int64_t(blockIdx.x) * 256 + threadIdx.x; i < (n); i += int64_t(gridDim.x) * 256)
__global__ void count_in_a_macros_argument(float *x, int rows, int cols) {
  FOR_EACH(at,
           rows * cols)
    x[at] = 0;
}

// no fix: passes 'n' by its address
__global__ void launched_by_addresses(char *x, int n) {
  for (size_t at = blockIdx.x * size_t(256) + threadIdx.x; at < n; at += gridDim.x * size_t(256))
    x[at] = 0;
}
void launch_by_addresses(char *x, size_t count) {
  int n = count;
  void *arguments[] = {&x, &n};
  cudaLaunchKernel((void *)launched_by_addresses, 1024, 256, arguments, 0, nullptr);
}

__global__ void end_is_the_next_rows_start(float *x, unsigned cols, unsigned limit, unsigned seed) {
  const unsigned end = (blockIdx.x + 1) * cols;
  for (unsigned at = blockIdx.x * cols + threadIdx.x; at < end; at += 128)
    x[at] = at < limit + blockIdx.x * seed;
}

template <class T> struct Pair { T first, second; };
// no fix: the field 'first' is a template's argument
__global__ void kept_in_a_generic_struct(float *x, int cols, const Pair<float> *factors) {
  const Pair<int> place{int(blockIdx.x) * cols, 0};
  x[place.first + threadIdx.x] *= factors->first;
}

using flat_t = uint32_t;
__device__ flat_t strided(flat_t flat, flat_t size, flat_t stride) { return flat / size * stride + flat % size; }
// unsafe: a 64-bit type
__global__ void typedef_takes_a_wide_index(char *x, flat_t size, flat_t stride) {
  x[strided(int64_t(blockIdx.x) * blockDim.x + threadIdx.x, size, stride)] = 0;
}

__global__ void end_may_be_a_mark(float *x, const unsigned *last, unsigned cols) {
  const unsigned at = blockIdx.x * cols + threadIdx.x;
  if (at < last[blockIdx.x] * cols + cols)
    x[at] = 0;
}

__global__ void end_is_met_in_a_difference(float *x, int slab, unsigned seed) {
  const int first = blockIdx.x * slab;
  const int end = first + slab;
  const int mixed = first + seed;
  for (int at = first + threadIdx.x; end - at > 0; at += 128)
    x[at] = mixed - at > 0;
}

__global__ void step_is_a_negative_product(float *x, unsigned cols) {
  unsigned at = blockIdx.x * cols + threadIdx.x;
  for (unsigned row = blockIdx.x; row > 0; --row, at += cols * -1)
    x[at] = 0;
}
