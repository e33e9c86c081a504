// Limits that the host states, in forms that take more than one step to carry over to an offset.
#include <climits>
#include <cstdint>
#include <type_traits>

__device__ void clear_volume(float *x, int nx, int ny) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y, k = blockIdx.z;
  if (i < nx)
    x[(k * ny + j) * nx + i] = 0;
}

__global__ void checked_in_two_steps(float *x, int nx, int ny) { clear_volume(x, nx, ny); }
void launch_checked_in_two_steps(float *x, int nx, int ny, int nz) {
  int plane, all;
  if (!__builtin_smul_overflow(nx, ny, &plane) && !__builtin_smul_overflow(plane, nz, &all))
    checked_in_two_steps<<<dim3((nx + 127) / 128, ny, nz), 128>>>(x, nx, ny);
}

__global__ void checked_in_another_order(float *x, int nx, int ny) { clear_volume(x, nx, ny); }
void launch_checked_in_another_order(float *x, int64_t nx, int64_t ny, int64_t nz) {
  if (nz * nx * ny <= INT_MAX)
    checked_in_another_order<<<dim3((nx + 127) / 128, ny, nz), 128>>>(x, nx, ny);
}

__global__ void only_a_plane_is_checked(float *x, int nx, int ny) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y, k = blockIdx.z;
  if (i < nx)
    x[(k * ny + j) * nx + i] = 0; // wraps
}
void launch_only_a_plane_is_checked(float *x, int nx, int ny, int nz) {
  if (int plane; !__builtin_smul_overflow(nx, ny, &plane))
    only_a_plane_is_checked<<<dim3((nx + 127) / 128, ny, nz), 128>>>(x, nx, ny);
}

__global__ void checked_by_division(char *rgb, int w, int h) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x < w && y < h)
    rgb[(y * w + x) * 3] = 0;
}
void launch_checked_by_division(char *rgb, int w, int h) {
  if (w > 0 && h > 0 && w <= INT_MAX / 3 / h)
    checked_by_division<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(rgb, w, h);
}

__global__ void halves_of_checked_rows(float *x, int half) {
  for (int i = threadIdx.x; i < half; i += blockDim.x)
    x[int(blockIdx.x) * 2 * half + i] = 0;
}
void launch_halves_of_checked_rows(float *x, int64_t count, int cols) {
  if (count <= INT_MAX && cols > 0)
    halves_of_checked_rows<<<count / cols, 256>>>(x, cols / 2);
}

int narrow(int64_t wide) {
  const int cut = static_cast<int>(wide);
  if (static_cast<int64_t>(cut) != wide)
    throw wide;
  return cut;
}
__global__ void survives_a_round_trip(float *x, int n) {
  if (const unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n)
    x[i] = 0;
}
void launch_survives_a_round_trip(float *x, int64_t n) { survives_a_round_trip<<<(n + 255) / 256, 256>>>(x, narrow(n)); }

struct Device { cudaDeviceProp properties; };
__global__ void capped_by_kept_properties(float *x, int bins) { x[int(blockIdx.x) * bins + int(threadIdx.x)] = 0; }
void launch_capped_by_kept_properties(const Device &device, float *x, int wanted, int bins) {
  if (bins <= 65536)
    capped_by_kept_properties<<<min(wanted, device.properties.multiProcessorCount * 4), 256>>>(x, bins);
}

template <bool kLarge> __global__ void type_by_a_flag(float *x, int cols) {
  using Index = std::conditional_t<kLarge, int64_t, int>;
  x[Index(blockIdx.x) * cols + Index(threadIdx.x)] = 0;
}
template <bool kLong> __global__ void flag_for_something_else(float *x, int cols) {
  const std::conditional_t<kLong, int64_t, int> sum = cols + 1;
  x[int(blockIdx.x) * cols + int(threadIdx.x)] = sum; // wraps
}
void launch_by_flags(float *x, int rows, int cols, bool flag) {
  (flag ? type_by_a_flag<true> : type_by_a_flag<false>)<<<rows, 128>>>(x, cols);
  (flag ? flag_for_something_else<true> : flag_for_something_else<false>)<<<rows, 128>>>(x, cols);
}

__global__ void batch_halved_until_it_fits(float *x, int cols) { x[blockIdx.x * cols + threadIdx.x] = 0; }
__global__ void batch_halved_until_told(float *x, int cols) { x[blockIdx.x * cols + threadIdx.x] = 0; } // wraps
void launch_after_halving(float *x, int batch, int other, int cols, int least) {
  while (int64_t(batch) * cols > 1 << 28)
    batch /= 2;
  batch_halved_until_it_fits<<<batch, 256>>>(x, cols);
  while (int64_t(other) * cols > 1 << 28) {
    if (other <= least)
      break;
    other /= 2;
  }
  batch_halved_until_told<<<other, 256>>>(x, cols);
}

template <class Index> struct ClearRow {
  __device__ void operator()(float *x, int cols) const { x[Index(blockIdx.x) * cols + Index(threadIdx.x)] = 0; }
};
template <class Element> struct FillRow {
  __device__ void operator()(Element *x, int cols) const { x[int(blockIdx.x) * cols + int(threadIdx.x)] = 1; } // wraps
};
template <class Functor, class Element> __global__ void type_in_a_functor(Element *x, int cols) { Functor()(x, cols); }
void launch_with_functors(float *x, int *narrow, int64_t *wide, int rows, int cols, bool isLarge) {
  (isLarge ? type_in_a_functor<ClearRow<int64_t>, float> : type_in_a_functor<ClearRow<int>, float>)<<<rows, 128>>>(x, cols);
  type_in_a_functor<FillRow<int>><<<rows, 128>>>(narrow, cols);
  type_in_a_functor<FillRow<int64_t>><<<rows, 128>>>(wide, cols);
}

template <class Id> struct Lookup {
  const Id *ids;
  __device__ void operator()(float *x, int cols) const { x[ids[blockIdx.x] * cols + int(threadIdx.x)] = 0; } // wraps
};
template <class Functor> __global__ void type_of_a_functors_table(Functor lookup, float *x, int cols) { lookup(x, cols); }
void launch_with_either_table(float *x, const int *narrow, const int64_t *wide, int rows, int cols) {
  type_of_a_functors_table<<<rows, 128>>>(Lookup<int>{narrow}, x, cols);
  type_of_a_functors_table<<<rows, 128>>>(Lookup<int64_t>{wide}, x, cols);
}
