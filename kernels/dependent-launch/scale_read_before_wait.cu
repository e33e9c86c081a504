// arch: sm_90a
// why: The row's scale is loaded in the prologue as if it were a constant, but the preceding kernel computes it and may still be running.
// needs its launch: the predecessor is the host's
#include "../hopper.cuh"

// One warp per row.
__global__ void row_absmax(float* scales, const float* x, int cols) {
  cudaTriggerProgrammaticLaunchCompletion();
  float amax = 0.f;
  for (int c = threadIdx.x; c < cols; c += 32) amax = fmaxf(amax, fabsf(x[size_t(blockIdx.x) * cols + c]));
  for (int offset = 16; offset > 0; offset /= 2) amax = fmaxf(amax, __shfl_xor_sync(0xffffffffu, amax, offset));
  if (threadIdx.x == 0) scales[blockIdx.x] = amax;  // expect: dependent-launch
}

__global__ void scale_rows(float* out, const float* x, const float* scales, int cols) {
  const size_t row = size_t(blockIdx.x) * cols;
#ifdef FIXED
  cudaGridDependencySynchronize();
  const float amax = scales[blockIdx.x];
#else
  const float amax = scales[blockIdx.x];  // expect: dependent-launch
  cudaGridDependencySynchronize();
#endif
  for (int c = threadIdx.x; c < cols; c += blockDim.x) out[row + c] = x[row + c] / amax;
}

void normalize(float* out, float* scales, const float* x, int rows, int cols, cudaStream_t stream) {
  row_absmax<<<rows, 32, 0, stream>>>(scales, x, cols);
  cudaLaunchAttribute overlap;
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {dim3(rows), dim3(256), 0, stream, &overlap, 1};
  cudaLaunchKernelEx(&config, scale_rows, out, x, scales, cols);
}

int main() {
  const int rows = 16, cols = 131072;
  std::vector<float> x(rows * cols), want(x.size());
  for (size_t i = 0; i < x.size(); ++i) x[i] = i % 65, want[i] = x[i] / 64;
  float* out = upload(std::vector<float>(want.size()));
  const float* input = upload(x);
  for (int pass = 0; pass < 2; ++pass)  // the first pass loads the kernels, which keeps them from overlapping
    normalize(out, upload(std::vector<float>(rows, 1.f)), input, rows, cols, 0);
  return check(out, want);
}
