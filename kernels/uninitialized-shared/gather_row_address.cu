// arch: sm_80
// why: The ids of a short last chunk are staged only up to its length; the others get weight 0, but still form the address of a load.
// needs its launch: only some sizes leave a chunk short
#include "poison.cuh"

constexpr int kChunk = 32, kWidth = 64;

// Sums the weighted embedding rows of one bag per block.
__global__ void embedding_bag(int* out, const int* table, const int* ids, const int* weights, int bag_size) {
  __shared__ int row_of[kChunk], weight_of[kChunk];
  const size_t bag = size_t(blockIdx.x) * bag_size;
  int acc = 0;
  for (size_t first = 0; first < bag_size; first += kChunk) {
    if (threadIdx.x < kChunk) {
      const bool live = first + threadIdx.x < bag_size;
      weight_of[threadIdx.x] = live ? weights[bag + first + threadIdx.x] : 0;
      if (live) row_of[threadIdx.x] = ids[bag + first + threadIdx.x];
#ifdef FIXED
      else row_of[threadIdx.x] = 0;
#endif
    }
    __syncthreads();
#pragma unroll
    for (int j = 0; j < kChunk; ++j) acc += weight_of[j] * table[size_t(row_of[j]) * kWidth + threadIdx.x];  // expect: uninitialized-shared
    __syncthreads();
  }
  out[size_t(blockIdx.x) * kWidth + threadIdx.x] = acc;
}

void pool_bags(int* out, const int* table, const int* ids, const int* weights, int bags, int bag_size) {
  embedding_bag<<<bags, kWidth>>>(out, table, ids, weights, bag_size);
}

int main() {
  poison_shared_memory();
  const int bags = 30, bag_size = 20, rows = 500;
  std::vector<int> table(rows * kWidth), ids(bags * bag_size), weights(ids.size()), want(bags * kWidth);
  for (size_t i = 0; i < table.size(); ++i) table[i] = i % 113;
  for (size_t i = 0; i < ids.size(); ++i) {
    ids[i] = i * i % rows, weights[i] = 1 + i % 3;
    for (int c = 0; c < kWidth; ++c) want[i / bag_size * kWidth + c] += weights[i] * table[ids[i] * kWidth + c];
  }
  int* out = upload(std::vector<int>(want.size()));
  pool_bags(out, upload(table), upload(ids), upload(weights), bags, bag_size);
  return check(out, want);
}
