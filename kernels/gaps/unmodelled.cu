// partial: unmodelled
// why: A function of another unit gets the array. That its name begins like the runtime's means nothing.
extern "C" __device__ void cuda_block_sum(int *);
__global__ void sum(int *data) {
  __shared__ int row[64];
  row[threadIdx.x] = data[threadIdx.x];
  cuda_block_sum(row);
}
void run(int *data) { sum<<<1, 64>>>(data); }
