// partial: endless-loop
// why: Nothing ends the loop.
__global__ void spin(int *data) {
  __shared__ int row[64];
  for (;;) {
    row[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
  }
}
void run(int *data) { spin<<<1, 64>>>(data); }
