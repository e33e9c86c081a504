// arch: sm_80
// why: There is no fence, but the status and the sum travel together in one aligned 8-byte volatile word.
#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int kTiles = 512;
enum : uint32_t { kEmpty = 0, kLocal = 1, kInclusive = 2 };

__device__ __forceinline__ uint64_t pack(uint32_t status, uint32_t sum) { return uint64_t(status) << 32 | sum; }

__global__ void lookback(uint32_t* starts, volatile uint64_t* board, unsigned* ticket, const uint32_t* counts) {
  if (threadIdx.x != 0) return;
  const int tile = atomicAdd(ticket, 1u);
  const uint32_t mine = counts[tile];
  board[tile] = pack(kLocal, mine);
  uint32_t before = 0;
  for (int p = tile - 1; p >= 0; --p) {
    uint64_t word;
    while ((word = board[p]) >> 32 == kEmpty) {}
    before += uint32_t(word);
    if (word >> 32 == kInclusive) break;
  }
  board[tile] = pack(kInclusive, before + mine);
  starts[tile] = before;
}

int main() {
  std::vector<uint32_t> host(kTiles), got(kTiles);
  std::vector<uint64_t> zeros(kTiles);
  for (int t = 0; t < kTiles; ++t) host[t] = t % 13 + 1;
  uint32_t *counts, *starts;
  uint64_t* board;
  unsigned* ticket;
  cudaMalloc(&counts, host.size() * sizeof(uint32_t));
  cudaMemcpy(counts, host.data(), host.size() * sizeof(uint32_t), cudaMemcpyHostToDevice);
  cudaMalloc(&board, zeros.size() * sizeof(uint64_t));
  cudaMemcpy(board, zeros.data(), zeros.size() * sizeof(uint64_t), cudaMemcpyHostToDevice);
  cudaMalloc(&starts, kTiles * sizeof(uint32_t));
  cudaMalloc(&ticket, sizeof *ticket);
  cudaMemset(ticket, 0, sizeof *ticket);
  lookback<<<kTiles, 32>>>(starts, board, ticket, counts);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), starts, got.size() * sizeof(uint32_t), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (uint32_t t = 0, sum = 0; t < kTiles; sum += host[t++]) bad += got[t] != sum;
  printf("%d wrong\n", bad);
  return bad != 0;
}
