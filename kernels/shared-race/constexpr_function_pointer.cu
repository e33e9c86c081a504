// arch: sm_80
// why: The write is in a function that a constant pointer selects, and the read is in a lambda.

using Put = void (*)(float *, float);
__device__ void putPlain(float *row, float value) { row[threadIdx.x] = value; }
__device__ void putSquare(float *row, float value) { row[threadIdx.x] = value * value; }
__host__ __device__ constexpr Put choose(bool square) { return square ? putSquare : putPlain; }

template <bool kSquare>
__global__ void mirror(float *data) {
  __shared__ float row[64];
  constexpr Put put = choose(kSquare);
  const auto get = [&](unsigned i) { return row[63 - i]; };
  put(row, data[threadIdx.x]);  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#endif
  data[threadIdx.x] = get(threadIdx.x);  // expect: shared-race
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  mirror<true><<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
