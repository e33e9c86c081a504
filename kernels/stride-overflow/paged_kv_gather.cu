// arch: sm_80
// why: A page number loaded from the page table is multiplied by the page stride in 32 bits, although the launch itself is tiny.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kPageTokens = 16;

__global__ void gather_kv(uint8_t* out, const uint8_t* cache, const int* page_table, int token_bytes,
                          int page_stride) {
  const int token = blockIdx.x;
  const int page = page_table[token / kPageTokens];
#ifdef FIXED
  const uint8_t* base = cache + int64_t(page) * page_stride;
#else
  const uint8_t* base = cache + page * page_stride;  // expect: stride-overflow
#endif
  const uint8_t* src = base + int64_t(token % kPageTokens) * token_bytes;
  uint8_t* dst = out + int64_t(token) * token_bytes;
  for (int64_t b = threadIdx.x; b < token_bytes; b += blockDim.x) dst[b] = src[b];
}

void launch_gather_kv(uint8_t* out, const uint8_t* cache, const int* page_table, int tokens,
                      int token_bytes, int page_stride) {
  gather_kv<<<tokens, 128>>>(out, cache, page_table, token_bytes, page_stride);
}

int main(int argc, char** argv) {
  const int pages = argc > 1 ? atoi(argv[1]) : 150000;
  const int token_bytes = argc > 2 ? atoi(argv[2]) : 1024;
  const size_t page_bytes = size_t(kPageTokens) * token_bytes;
  const int table[2] = {0, pages - 1};
  uint8_t *cache, *out;
  int* page_table;
  if (cudaMalloc(&cache, pages * page_bytes) || cudaMalloc(&out, 2 * page_bytes)) return 3;
  cudaMalloc(&page_table, sizeof table);
  cudaMemcpy(page_table, table, sizeof table, cudaMemcpyHostToDevice);
  for (int k = 0; k < 2; ++k) cudaMemset(cache + table[k] * page_bytes, k + 1, page_bytes);
  launch_gather_kv(out, cache, page_table, 2 * kPageTokens, token_bytes, page_bytes);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  std::vector<uint8_t> got(2 * page_bytes);
  cudaMemcpy(got.data(), out, got.size(), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != i / page_bytes + 1;
  printf("%d wrong\n", bad);
  return bad != 0;
}
