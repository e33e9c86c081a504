// arch: sm_80
// why: One warp refills the tile while the other still loads its fragments from it.
#include <mma.h>

namespace wmma = nvcuda::wmma;

__global__ void gram(float *out, const half *in, int tiles) {
  __shared__ __align__(32) half tile[16 * 16];
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  for (size_t k = 0; k < tiles; ++k) {
    for (unsigned i = threadIdx.x; i < 256; i += 64) tile[i] = in[k * 256 + i];  // expect: shared-race
    __syncthreads();
    wmma::load_matrix_sync(a, tile, 16);  // expect: shared-race
    wmma::load_matrix_sync(b, in, 16);
    wmma::mma_sync(sum, a, b, sum);
#ifdef FIXED
    __syncthreads();
#endif
  }
  wmma::store_matrix_sync(out + threadIdx.x / 32 * 256, sum, 16, wmma::mem_row_major);
}

int main() {
  float *out;
  cudaMalloc(&out, 1 << 20);
  cudaMemset(out, 0, 1 << 20);
  half *in;
  cudaMalloc(&in, 1 << 20);
  cudaMemset(in, 0, 1 << 20);
  gram<<<1, 64>>>(out, in, 3);
  return cudaDeviceSynchronize() != cudaSuccess;
}
