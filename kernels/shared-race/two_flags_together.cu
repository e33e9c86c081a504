// arch: sm_80
// why: Each flag is harmless alone. Only the instantiation that is both mirrored and eager reads another thread's
// slot with no barrier, and the kernel is too large for all sixteen to be run for their sizes alone.
#define TWICE(x) x x
#define MANY(x) TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(x)))))))

template <bool Mirrored, bool Eager, int Gain> __global__ void exchange(int *data) {
  __shared__ int row[64];
  float level = data[threadIdx.x];
  MANY(level = level * 0.5f + Gain * 0.25f;)
  row[threadIdx.x] = level;
#ifdef FIXED
  if (!Eager || Mirrored) __syncthreads();
#else
  if (!Eager) __syncthreads();
#endif
  constexpr int kFlip = Mirrored ? 63 : 0;
  data[threadIdx.x] = row[threadIdx.x ^ kFlip];  // expect: shared-race
}

template <bool Mirrored, bool Eager, int... Gains> void exchange_all(int *data) {
  (exchange<Mirrored, Eager, Gains><<<1, 64>>>(data), ...);
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  exchange_all<false, false, 1, 2>(data);
  exchange_all<true, true, 1>(data);
  exchange_all<true, false, 1, 2, 3, 4, 5, 6>(data);
  exchange_all<false, true, 1, 2, 3, 4, 5, 6, 7>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
