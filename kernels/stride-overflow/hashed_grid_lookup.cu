// arch: sm_80
// why: The unsigned products wrap on purpose to form a hash, which is masked to the table size before it is used as an offset.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr uint32_t kTableSize = 1u << 20;

__host__ __device__ inline uint32_t cell_hash(uint32_t x, uint32_t y, uint32_t z) {
  return x * 0x9e3779b1u + y * 0x85ebca77u + z * 0xc2b2ae3du;
}

__global__ void lookup_cells(uint8_t* out, const uint8_t* table, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= side) return;
  const uint32_t slot = cell_hash(x, blockIdx.y, blockIdx.z) & (kTableSize - 1);
  out[(size_t(blockIdx.z) * side + blockIdx.y) * side + x] = table[slot];
}

void launch_lookup_cells(uint8_t* out, const uint8_t* table, int side) {
  lookup_cells<<<dim3((side - 1) / 256 + 1, side, side), 256>>>(out, table, side);
}

int main(int argc, char** argv) {
  const int side = argc > 1 ? atoi(argv[1]) : 1400;
  const size_t cells = size_t(side) * side * side;
  std::vector<uint8_t> host(kTableSize), last(side);
  for (uint32_t i = 0; i < kTableSize; ++i) host[i] = i % 251 + 1;
  uint8_t *table, *out;
  if (cudaMalloc(&table, kTableSize) || cudaMalloc(&out, cells)) return 3;
  cudaMemcpy(table, host.data(), kTableSize, cudaMemcpyHostToDevice);
  launch_lookup_cells(out, table, side);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(last.data(), out + cells - side, side, cudaMemcpyDeviceToHost);
  int bad = 0;
  for (int x = 0; x < side; ++x) bad += last[x] != host[cell_hash(x, side - 1, side - 1) % kTableSize];
  printf("%d wrong\n", bad);
  return bad != 0;
}
