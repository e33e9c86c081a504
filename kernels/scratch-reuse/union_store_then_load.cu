// arch: sm_80
// why: The collectives share a union and are separated within a tile, but no barrier lies between one tile's BlockStore and the next tile's BlockLoad.
#include <cuda_runtime.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

// Running sum along each row; a row is `tiles` whole tiles long.
template <int BLOCK, int ITEMS>
__global__ void row_cumsum(const int* in, int* out, size_t tiles) {
  using Load = cub::BlockLoad<int, BLOCK, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, BLOCK>;
  using Store = cub::BlockStore<int, BLOCK, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Scan::TempStorage scan;
    typename Store::TempStorage store;
  } temp;
  int carry = 0;
  for (size_t tile = 0; tile < tiles; ++tile) {
    const size_t offset = (blockIdx.x * tiles + tile) * BLOCK * ITEMS;
    int items[ITEMS], tile_sum;
    Load(temp.load).Load(in + offset, items);  // expect: scratch-reuse
    __syncthreads();
    Scan(temp.scan).InclusiveSum(items, items, tile_sum);
    __syncthreads();
    for (int& v : items) v += carry;
    carry += tile_sum;
    Store(temp.store).Store(out + offset, items);  // expect: scratch-reuse
#ifdef FIXED
    __syncthreads();
#endif
  }
}

int main() {
  constexpr size_t rows = 2, tiles = 3, n = rows * tiles * 128 * 4;
  static int host[n];
  for (size_t i = 0; i < n; ++i) host[i] = i % 11;
  int *in, *out;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  row_cumsum<128, 4><<<rows, 128>>>(in, out, tiles);
  return cudaDeviceSynchronize() != cudaSuccess;
}
