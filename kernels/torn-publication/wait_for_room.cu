// arch: sm_80
// why: The loop waits for a free slot in a ring. Its counters announce nothing about the values, whose first half is only read.

struct Ring {
  volatile unsigned head, tail;
  unsigned capacity;
};

__global__ void double_through_slots(Ring *ring, int *values, const int *sources) {
  while (ring->head - ring->tail >= ring->capacity) {}
  atomicAdd(const_cast<unsigned *>(&ring->head), 1);
  values[gridDim.x + blockIdx.x] = 2 * values[sources[blockIdx.x]];
  atomicAdd(const_cast<unsigned *>(&ring->tail), 1);
}

int main() {
  const Ring empty{0, 0, 8};
  const int places[2] = {1, 0};
  Ring *ring;
  int *values, *sources;
  cudaMalloc(&ring, sizeof empty);
  cudaMalloc(&values, 2 * sizeof places);
  cudaMalloc(&sources, sizeof places);
  cudaMemset(values, 0, sizeof places);
  cudaMemcpy(ring, &empty, sizeof empty, cudaMemcpyHostToDevice);
  cudaMemcpy(sources, places, sizeof places, cudaMemcpyHostToDevice);
  double_through_slots<<<2, 1>>>(ring, values, sources);
  return cudaDeviceSynchronize() != cudaSuccess;
}
