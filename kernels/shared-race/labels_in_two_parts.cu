// arch: sm_80
// why: A label picks a start in the first part of the buffer and a count in the thread's row of the second.
__global__ void place(int *data, const int *labels) {
  extern __shared__ int starts[];
  const int thread = threadIdx.x;
  int *counts = starts + 8;
  if (thread < 8) starts[thread] = data[thread];
  __syncthreads();
  const int label = labels[thread];
  data[64 + thread] = starts[label];  // expect note: shared-race
  counts[thread * 8 + label] = thread;  // expect note: shared-race
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  place<<<1, 64, (8 + 64 * 8) * sizeof(int)>>>(data, data + 1024);
  return cudaDeviceSynchronize() != cudaSuccess;
}
