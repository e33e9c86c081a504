// partial: no-shape-fits
// why: No launch is in sight, and every likely block overruns the array.
__global__ void tiny(int *data) {
  __shared__ int row[3];
  row[threadIdx.x * threadIdx.x] = data[threadIdx.x];
}
