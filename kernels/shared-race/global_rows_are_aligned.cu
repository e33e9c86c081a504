// arch: sm_80
// why: Rows are read from global memory as float4, so the width is a multiple of 4 and the parts of the scratch do not meet.

__global__ void scale_rows(const float *in, const float *gain, float *out, int width) {
  extern __shared__ float4 scratch[];
  float4 *gains = scratch;
  float4 *own = scratch + (1 + threadIdx.y) * width / 4;
  const size_t row = blockIdx.x * blockDim.y + threadIdx.y;
  for (int i = (threadIdx.y * 32 + threadIdx.x) * 4; i < width; i += 128 * 4)
    gains[i / 4] = *reinterpret_cast<const float4 *>(gain + i);
  __syncthreads();
  for (int i = threadIdx.x * 4; i < width; i += 32 * 4)
    own[i / 4] = *reinterpret_cast<const float4 *>(in + row * width + i);
  for (int i = threadIdx.x * 4; i < width; i += 32 * 4)
    out[row * width + i] = own[i / 4].x * gains[i / 4].x;
}

void run(float *data, int width) {
  scale_rows<<<2, dim3(32, 4), 5 * width * sizeof(float)>>>(data, data + 4096, data + 8192, width);
}

int main(int argc, char **) {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  run(data, 63 + argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
