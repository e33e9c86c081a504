// arch: sm_90a
// why: Accumulators are read while a wgmma is in flight, but they belong to the older group, which wait_group 1 has retired.
#include "../hopper.cuh"

constexpr int kTile = 64;

// out = relu(x * gate^T) * (x * up^T) for a model width of 64; the activation overlaps the second product.
__global__ void __launch_bounds__(128) gated_mlp(float* out, const __grid_constant__ CUtensorMap x_map, const __grid_constant__ CUtensorMap gate_map,
                                                 const __grid_constant__ CUtensorMap up_map, int hidden) {
  __shared__ alignas(1024) __half tiles[3][kTile * kTile];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) {
    mbar_init(&full, 1);
    fence_proxy_async();
    mbar_arrive_expect_tx(&full, sizeof tiles);
    tma_load(tiles[0], &x_map, 0, blockIdx.y * kTile, &full);
    tma_load(tiles[1], &gate_map, 0, blockIdx.x * kTile, &full);
    tma_load(tiles[2], &up_map, 0, blockIdx.x * kTile, &full);
  }
  __syncthreads();
  mbar_wait(&full, 0);
  float gate[32] = {}, up[32] = {}, result[32];
  pin(gate), pin(up);
  wgmma_fence();
  wgmma_tile(gate, tiles[0], tiles[1]);
  wgmma_commit();
  wgmma_tile(up, tiles[0], tiles[2]);
  wgmma_commit();
  wgmma_wait<1>();
  pin(gate);
#pragma unroll
  for (int i = 0; i < 32; ++i) result[i] = fmaxf(gate[i], 0.f);
  wgmma_wait<0>();
  pin(up);
#pragma unroll
  for (int i = 0; i < 32; ++i) result[i] *= up[i];
  store_tile(out, hidden, size_t(blockIdx.y) * kTile, size_t(blockIdx.x) * kTile, result);
}

// tokens and hidden are multiples of 64.
void mlp_up(float* out, const __half* x, const __half* gate, const __half* up, int tokens, int hidden) {
  gated_mlp<<<dim3(hidden / kTile, tokens / kTile), 128>>>(out, operand_map(x, tokens, kTile, kTile), operand_map(gate, hidden, kTile, kTile),
                                                           operand_map(up, hidden, kTile, kTile), hidden);
}

int main() {
  const int tokens = 320, hidden = 256;
  const std::vector<float> x = small_integers(tokens * kTile, 1), gate = small_integers(hidden * kTile, 2), up = small_integers(hidden * kTile, 3);
  const std::vector<float> gated = reference_gemm_nt(x, gate, tokens, hidden, kTile);
  std::vector<float> want = reference_gemm_nt(x, up, tokens, hidden, kTile);
  for (size_t i = 0; i < want.size(); ++i) want[i] *= std::fmax(gated[i], 0.f);
  float* out = upload(std::vector<float>(want.size()));
  mlp_up(out, upload_half(x), upload_half(gate), upload_half(up), tokens, hidden);
  return check(out, want);
}
