// arch: sm_80
// why: Each warp stores a fragment and loads it again from a tile of its own.
#include <mma.h>

namespace wmma = nvcuda::wmma;

__global__ void transpose(float *data) {
  __shared__ __align__(32) float tiles[2][16][24];
  float *tile = &tiles[threadIdx.x / 32][0][0];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> values;
  wmma::load_matrix_sync(values, data, 16, wmma::mem_row_major);
  wmma::store_matrix_sync(tile, values, 24, wmma::mem_row_major);
  wmma::load_matrix_sync(values, tile, 24, wmma::mem_col_major);
  wmma::store_matrix_sync(data + 256 + threadIdx.x / 32 * 256, values, 16, wmma::mem_row_major);
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  transpose<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
