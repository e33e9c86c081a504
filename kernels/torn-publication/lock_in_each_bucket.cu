// arch: sm_80
// why: The lock shares its record with an array, whose elements are payload. The broken form unlocks with no fence.

struct Bucket { int lock, count, items[8]; };

__global__ void append(Bucket *table) {
  Bucket &bucket = table[threadIdx.x];
  while (atomicCAS(&bucket.lock, 0, 1) != 0) {}
  __threadfence();
  bucket.items[bucket.count++ % 8] = blockIdx.x;
#ifdef FIXED
  __threadfence();
#endif
  atomicExch(&bucket.lock, 0);  // expect: torn-publication
}

int main() {
  Bucket *table;
  cudaMalloc(&table, 1 << 20);
  cudaMemset(table, 0, 1 << 20);
  append<<<8, 32>>>(table);
  return cudaDeviceSynchronize() != cudaSuccess;
}
