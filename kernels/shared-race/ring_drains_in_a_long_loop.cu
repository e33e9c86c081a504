// arch: sm_80
// why: Near the end of a long loop the groups are empty, so none of its copies is in flight when the next unit starts.

__device__ void prefetch(float4 *ring, const float4 *in, int row, int rows) {
  if (row < rows)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(unsigned(__cvta_generic_to_shared(
                     ring + row % 4 * 32 + threadIdx.x))), "l"(in + row * 32 + threadIdx.x));
  asm volatile("cp.async.commit_group;");
}

__global__ void sum_units(float *out, const float4 *in, int rows) {
  __shared__ float4 ring[128];
  if (rows < 60) return;
  for (int unit = 0; unit < 2; ++unit, in += 32 * size_t(rows)) {
    for (int row = 0; row < 3; ++row) prefetch(ring, in, row, rows);
    for (int row = 0; row < rows; ++row) {
      asm volatile("cp.async.wait_group 2;");
      __syncwarp();
      prefetch(ring, in, row + 3, rows);
      out[threadIdx.x] += ring[row % 4 * 32 + __shfl_xor_sync(~0u, threadIdx.x, 1)].x;
    }
    __syncthreads();
  }
}

void run(float *out, const float4 *in, int rows) { sum_units<<<1, 32>>>(out, in, rows); }
