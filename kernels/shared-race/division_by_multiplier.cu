// arch: sm_80
// why: A multiplier and a shift stand for a division, so quotient and remainder give each thread a slot of its own.

struct Divisor {
  unsigned value, multiplier, shift;
  __device__ unsigned divide(unsigned n) const { return (__umulhi(n, multiplier) + n) >> shift; }
};

__global__ void regroup(float *data, Divisor width) {
  __shared__ float tile[256];
  tile[threadIdx.x] = 0;
  __syncthreads();
  const unsigned row = width.divide(threadIdx.x);
  const unsigned column = threadIdx.x - row * width.value;
#ifdef FIXED
  tile[row * (width.value + 1) + column] = data[threadIdx.x] + threadIdx.x;
#else
  tile[row + column] = data[threadIdx.x] + threadIdx.x;  // expect: shared-race
#endif
  __syncthreads();
  data[threadIdx.x] = tile[127 - threadIdx.x];
}

void run(float *data, Divisor width) { regroup<<<1, 128>>>(data, width); }

Divisor eight{8, 1, 3};

int main() {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  run(data, eight);
  return cudaDeviceSynchronize() != cudaSuccess;
}
