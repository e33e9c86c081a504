// arch: sm_80
// why: The scratch row is chosen per warp although the groups are 16-thread tiles, so the two tiles of a warp rank their values in the same row.
#include <cuda_runtime.h>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

constexpr int kExperts = 16, kBlock = 128;

template <class Tile>
__device__ int rank_in_tile(const Tile& tile, float* scratch, float v) {
  const int me = tile.thread_rank();
  scratch[me] = v;  // expect: scratch-aliasing
  tile.sync();
  int rank = 0;
  for (int j = 0; j < kExperts; ++j) {
    const float other = scratch[j];  // expect: scratch-aliasing
    rank += other > v || (other == v && j < me);
  }
  tile.sync();
  return rank;
}

// One tile per token: keeps the top_k router logits and zeroes the rest.
__global__ void keep_top_experts(const float* logits, float* kept, int top_k) {
  __shared__ float scratch[kBlock / kExperts][kExperts];
  const auto tile = cg::tiled_partition<kExperts>(cg::this_thread_block());
#ifdef FIXED
  const int slot = tile.meta_group_rank();
#else
  const int slot = threadIdx.x / warpSize;
#endif
  const size_t i = (size_t)blockIdx.x * kBlock + threadIdx.x;
  const float v = logits[i];
  kept[i] = rank_in_tile(tile, scratch[slot], v) < top_k ? v : 0.f;  // expect: scratch-aliasing
}

int main() {
  static float host[2 * kBlock];
  for (int i = 0; i < 2 * kBlock; ++i) host[i] = (i * 37 % 101) * 0.1f;
  float *logits, *kept;
  cudaMalloc(&logits, sizeof host);
  cudaMalloc(&kept, sizeof host);
  cudaMemcpy(logits, host, sizeof host, cudaMemcpyHostToDevice);
  keep_top_experts<<<2, kBlock>>>(logits, kept, 2);
  return cudaDeviceSynchronize() != cudaSuccess;
}
