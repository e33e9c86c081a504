// arch: sm_80
// why: The two rows would overlap only for a width that is no multiple of 4, and then the vector stores would fault.
#include <cuda_runtime.h>

__global__ void add_rows(const float4 *a, const float4 *b, float *sum, int width) {
  extern __shared__ float rows[];
  float4 *first = reinterpret_cast<float4 *>(rows), *second = reinterpret_cast<float4 *>(rows + width);
  for (int i = threadIdx.x; 4 * i < width; i += blockDim.x) {
    first[i] = a[i];
    second[i] = b[i];
  }
  __syncthreads();
  for (int i = threadIdx.x; i < width; i += blockDim.x) sum[i] = rows[i] + rows[width + i];
}

int main(int argc, char **) {
  const int width = 255 + argc;
  float4 *a, *b;
  float *sum;
  cudaMalloc(&a, width * sizeof(float));
  cudaMalloc(&b, width * sizeof(float));
  cudaMalloc(&sum, width * sizeof(float));
  add_rows<<<1, 64, 2 * width * sizeof(float)>>>(a, b, sum, width);
  return cudaDeviceSynchronize() != cudaSuccess;
}
