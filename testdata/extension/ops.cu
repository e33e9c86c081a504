// A PyTorch extension with one bug in each kernel that says so. It compiles with PyTorch's headers and with the stand-in.
#include <ATen/cuda/detail/IndexUtils.cuh>
#include <ATen/AccumulateType.h>
#include <ATen/ATen.h>
#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/DeviceUtils.cuh>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

template <class T> __global__ void row_sums(const T *x, T *sums, int cols) {
  using Sum = at::acc_type<T, true>;
  __shared__ Sum partial[4];
  Sum sum = 0;
  for (int col = threadIdx.x; col < cols; col += 128)
    sum += x[blockIdx.x * cols + col] * T(0.5f); // stride-overflow
  for (int distance = 16; distance > 0; distance /= 2)
    sum += WARP_SHFL_XOR(sum, distance);
  if (threadIdx.x % 32 == 0)
    partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 4)
    gpuAtomicAdd(&sums[blockIdx.x], T(partial[threadIdx.x]));
}

at::Tensor sum_rows(const at::Tensor &x) {
  TORCH_CHECK(x.dim() == 2, "expected a matrix, got ", x.sizes());
  const c10::cuda::CUDAGuard guard(x.device());
  at::Tensor sums = at::zeros({x.size(0)}, x.options());
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "sum_rows", [&] {
    row_sums<<<x.size(0), 128, 0, c10::cuda::getCurrentCUDAStream()>>>(x.data_ptr<scalar_t>(), sums.data_ptr<scalar_t>(), x.size(1));
  });
  return sums;
}

template <class T> __global__ void stage(T *x, int cols) {
  __shared__ T row[512];
  for (int col = threadIdx.x; col < cols; col += 64)
    row[col] = x[col]; // shared-bounds
  __syncthreads();
  x[threadIdx.x] = row[0];
}

void stage_row(at::Tensor x) {
  const int cols = x.size(-1);
  TORCH_CHECK(cols <= 768, "too wide");
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "stage_row", [&] { stage<scalar_t><<<1, 64>>>(x.data_ptr<scalar_t>(), cols); });
}

__global__ void mirror(at::PackedTensorAccessor64<c10::complex<float>, 2, at::RestrictPtrTraits> x) {
  __shared__ float norms[64];
  norms[threadIdx.x] = std::norm(x[blockIdx.x][threadIdx.x]);
  x[blockIdx.x][threadIdx.x] *= norms[63 - threadIdx.x]; // shared-race
}

void mirror_rows(at::Tensor x) {
  mirror<<<x.size(0), 64>>>(x.packed_accessor64<c10::complex<float>, 2, at::RestrictPtrTraits>());
}

__global__ void gather(float *out, const at::cuda::detail::TensorInfo<float, int> from) {
  __shared__ float tile[64];
  tile[threadIdx.x] = from.data[at::cuda::detail::IndexToOffset<float, int, -1>::get(threadIdx.x, from)];
  out[threadIdx.x] = tile[63 - threadIdx.x]; // shared-race
}

void gather_row(at::Tensor out, at::Tensor x) {
  gather<<<1, 64>>>(out.data_ptr<float>(), at::cuda::detail::getTensorInfo<float, int>(x));
}
