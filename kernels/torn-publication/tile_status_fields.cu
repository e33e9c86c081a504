// arch: sm_80
// why: The reader takes status and prefix from one 8-byte load, but the writer stores them as two separate words.
#include <cstdio>
#include <vector>

constexpr int kTiles = 256;

union TileState {
  struct {
    unsigned status;
    int prefix;
  } part;
  unsigned long long word;
};

__global__ void running_max(int* out, volatile TileState* states, unsigned* ticket, const int* tile_max) {
  if (threadIdx.x != 0) return;
  const unsigned tile = atomicAdd(ticket, 1u);
  int best = tile_max[tile];
  if (tile > 0) {
    unsigned long long seen;
    while (unsigned(seen = states[tile - 1].word) == 0) {}  // expect: torn-publication
    best = max(best, int(seen >> 32));
  }
#ifdef FIXED
  states[tile].word = static_cast<unsigned long long>(best) << 32 | 1u;
#else
  states[tile].part.status = 1;  // expect: torn-publication
  states[tile].part.prefix = best;  // expect: torn-publication
#endif
  out[tile] = best;
}

int main() {
  std::vector<int> host(kTiles), got(kTiles);
  for (int t = 0; t < kTiles; ++t) host[t] = 1000 - t;
  int *tile_max, *out;
  TileState* states;
  unsigned* ticket;
  cudaMalloc(&tile_max, host.size() * sizeof(int));
  cudaMemcpy(tile_max, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&out, kTiles * sizeof(int));
  cudaMalloc(&states, kTiles * sizeof(TileState));
  cudaMemset(states, 0, kTiles * sizeof(TileState));
  cudaMalloc(&ticket, sizeof *ticket);
  cudaMemset(ticket, 0, sizeof *ticket);
  running_max<<<kTiles, 32>>>(out, states, ticket, tile_max);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (int v : got) bad += v != 1000;
  printf("%d wrong\n", bad);
  return bad != 0;
}
