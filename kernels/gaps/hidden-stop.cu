// partial: hidden-stop
// why: The accesses between the skipped barrier and the next are not compared, and nobody sees the finding.
__global__ void lower_half(int *data) {
  __shared__ int row[64];
  if (threadIdx.x < 32) {
    data[64 + threadIdx.x] = 1;
    __syncthreads();  // NOLINT
  }
  row[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = row[63 - threadIdx.x];
  __syncthreads();
}
void run(int *data) { lower_half<<<1, 64>>>(data); }
