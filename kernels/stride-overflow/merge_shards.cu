// arch: sm_80
// why: The 64-bit shard stride is copied into an int, which turns negative once a shard holds 2^31 elements or more.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

struct MergeParams {
  const int8_t* shards;
  int8_t* out;
  int64_t shard_stride;
  int64_t length;
  int num_shards;
};

__global__ void merge_shards(MergeParams p) {
  const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= p.length) return;
#ifdef FIXED
  const int64_t step = p.shard_stride;
#else
  const int step = p.shard_stride;  // expect: stride-overflow
#endif
  int best = -128;
  for (int64_t s = 0; s < p.num_shards; ++s) best = max(best, int(p.shards[s * step + i]));
  p.out[i] = best;
}

void launch_merge_shards(int8_t* out, const int8_t* shards, int num_shards, int64_t length) {
  MergeParams p{shards, out, length, length, num_shards};
  merge_shards<<<(length + 511) / 512, 512>>>(p);
}

int main(int argc, char** argv) {
  const int num_shards = argc > 1 ? atoi(argv[1]) : 2;
  const int64_t length = argc > 2 ? atoll(argv[2]) : 2200000000LL;
  int8_t *shards, *out;
  if (cudaMalloc(&shards, num_shards * length) || cudaMalloc(&out, length)) return 3;
  for (int s = 0; s < num_shards; ++s) cudaMemset(shards + s * length, s + 1, length);
  cudaMemset(out, 0, length);
  launch_merge_shards(out, shards, num_shards, length);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  int bad = 0;
  for (int k = 0; k <= 64; ++k) {
    int8_t v;
    cudaMemcpy(&v, out + (length - 1) * k / 64, 1, cudaMemcpyDeviceToHost);
    bad += v != num_shards;
  }
  printf("%d wrong\n", bad);
  return bad != 0;
}
