// arch: sm_80
// why: The launch gives the size of dynamic shared memory in elements and not in bytes.
// needs its launch: it gives the size

__global__ void stage(float *data) {
  extern __shared__ float row[];
  row[threadIdx.x] = data[threadIdx.x];  // expect: shared-bounds
  __syncthreads();
  data[threadIdx.x] = row[0];
}

#ifdef FIXED
constexpr size_t kSharedBytes = 1024 * sizeof(float);
#else
constexpr size_t kSharedBytes = 1024;
#endif

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  stage<<<1, 1024, kSharedBytes>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
