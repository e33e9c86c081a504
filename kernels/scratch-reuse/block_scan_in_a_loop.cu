// arch: sm_80
// why: Each pass of the loop scans in the same storage, with no barrier after the last.
#include <cub/block/block_scan.cuh>

__global__ void prefixes(int *data, int rows) {
  using Scan = cub::BlockScan<int, 128, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  for (size_t row = 0; row < rows; ++row) {
    int &value = data[row * 128 + threadIdx.x];
    Scan(storage).InclusiveSum(value, value);  // expect: scratch-reuse
#ifdef FIXED
    __syncthreads();
#endif
  }
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  prefixes<<<1, 128>>>(data, 3);
  return cudaDeviceSynchronize() != cudaSuccess;
}
