// Limits on a PyTorch tensor that reach its sizes in a roundabout way.
#include <torch/extension.h>

__global__ void by_bytes(float *x, int cols) { x[int(blockIdx.x) * cols + int(threadIdx.x)] = 0; }
__global__ void before_a_view(float *x, int cols) { x[int(blockIdx.x) * cols + int(threadIdx.x)] = 0; }
__global__ void unchecked_view(float *x, int cols) {
  x[int(blockIdx.x) * cols + int(threadIdx.x)] = 0; // wraps
}

void launch_by_bytes(at::Tensor x) {
  TORCH_CHECK(x.numel() * x.element_size() < (int64_t{1} << 31));
  by_bytes<<<x.size(0), 128>>>(x.data_ptr<float>(), x.size(1));
}

void launch_views(at::Tensor x, at::Tensor y) {
  TORCH_CHECK(x.numel() <= INT32_MAX);
  const at::Tensor rows = x.view({-1, x.size(-1)});
  before_a_view<<<rows.size(0), 128>>>(rows.data_ptr<float>(), rows.size(1));
  const at::Tensor others = y.view({-1, y.size(-1)});
  unchecked_view<<<others.size(0), 128>>>(others.data_ptr<float>(), others.size(1));
}

__global__ void flat_accessor(torch::PackedTensorAccessor64<float, 1> table, const int *rows, int dim) {
  table[rows[blockIdx.x] * dim + int(threadIdx.x)] = 0; // wraps
}
__global__ void rows_of_an_accessor(torch::PackedTensorAccessor64<float, 2> table, int heads) {
  (&table[int(blockIdx.x) * heads + int(blockIdx.y)][0])[threadIdx.x] = 0;
}
__global__ void checked_accessor(torch::PackedTensorAccessor32<float, 1> table, const int *rows, int dim) {
  table[rows[blockIdx.x] * dim + int(threadIdx.x)] = 0;
}
