// arch: sm_80
// why: Retrying an update, probing a table and taking work from a queue announce nothing.

__global__ void insert(int *keys, int *values, int *next, unsigned *largest) {
  for (int item; (item = atomicAdd(next, 1)) < 256;) {
    unsigned slot = item * 7 % 1024;
    while (atomicCAS(&keys[slot], 0, item + 1) != 0) slot = (slot + 1) % 1024;
    values[slot] = item;
    unsigned seen = *largest, assumed;
    do {
      assumed = seen;
      seen = atomicCAS(largest, assumed, max(assumed, slot));
    } while (seen != assumed);
    values[slot] += 1;
  }
}

int main() {
  int *keys;
  cudaMalloc(&keys, 1 << 20);
  cudaMemset(keys, 0, 1 << 20);
  int *values;
  cudaMalloc(&values, 1 << 20);
  cudaMemset(values, 0, 1 << 20);
  int *next;
  cudaMalloc(&next, 1 << 20);
  cudaMemset(next, 0, 1 << 20);
  unsigned *largest;
  cudaMalloc(&largest, 1 << 20);
  cudaMemset(largest, 0, 1 << 20);
  insert<<<4, 64>>>(keys, values, next, largest);
  return cudaDeviceSynchronize() != cudaSuccess;
}
