// arch: sm_80
// why: The index leaves out the third axis of the block.

struct Shape {
  int planes;
  int2 extent;
};

__global__ void stage(float *data, Shape shape) {
  __shared__ float cells[2][4][8];
  const unsigned t = (threadIdx.z * shape.extent.y + threadIdx.y) * shape.extent.x + threadIdx.x;
#ifdef FIXED
  float (&plane)[4][8] = cells[threadIdx.z];
#else
  float (&plane)[4][8] = cells[0];
#endif
  plane[threadIdx.y][threadIdx.x] = data[t];  // expect: shared-race
  __syncthreads();
  data[t] = plane[3 - threadIdx.y][threadIdx.x];
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  stage<<<1, dim3(8, 4, 2)>>>(data, Shape{2, {8, 4}});
  return cudaDeviceSynchronize() != cudaSuccess;
}
