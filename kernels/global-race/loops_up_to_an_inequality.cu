// arch: sm_80
// why: A loop that runs while `i != n` stops at n, as does the one by which a struct's array is assigned. The broken one runs past its row.
// needs its launch: the rows of a block with one thread do not meet
#include <cuda_fp16.h>

struct Pair { half2 halves[2]; };

__global__ void copy_pairs(Pair *out, const Pair *in) { out[size_t(blockIdx.x) * 32 + threadIdx.x] = in[blockIdx.x]; }

__global__ void fill_by_pointer(int *out, int n) {
  int *row = out + (size_t(blockIdx.x) * 32 + threadIdx.x) * n;
  for (int *at = row; at != row + n; ++at) *at = blockIdx.x;
}

__global__ void fill_backwards(int *out) {
#ifdef FIXED
  const int length = 4;
#else
  const int length = 5;
#endif
  for (int i = length; i != 0; --i)
    out[(size_t(blockIdx.x) * 32 + threadIdx.x) * 4 + i] = blockIdx.x;  // expect: global-race
}

void run(Pair *out, const Pair *in, int *rows, int blocks, int n) {
  copy_pairs<<<blocks, 32>>>(out, in);
  fill_by_pointer<<<blocks, 32>>>(rows, n);
  fill_backwards<<<blocks, 32>>>(rows);
}
