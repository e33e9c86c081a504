// partial: shape-dependent
// why: No launch is in sight. Two threads share a slot in a block of 128, and not in one of 64.
__global__ void fold(int *data) {
  __shared__ int row[64];
  row[threadIdx.x % 64] = data[threadIdx.x];
}
