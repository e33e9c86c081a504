// arch: sm_80
// why: Of six widths only 7 rounds its pitch down, so that rows overlap.
template <int Width> __global__ void spread(int *data) {
#ifdef FIXED
  constexpr int kPitch = (Width + 1) & ~1;
#else
  constexpr int kPitch = Width & ~1;
#endif
  __shared__ int rows[64 * kPitch + 1];
  for (int i = 0; i < Width; ++i) rows[threadIdx.x * kPitch + i] = data[threadIdx.x] + i;  // expect: shared-race
  __syncthreads();
  data[threadIdx.x] = rows[(63 - threadIdx.x) * kPitch];
}

template <int... Widths> void spread_all(int *data) { (spread<Widths><<<1, 64>>>(data), ...); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  spread_all<2, 4, 6, 8, 7, 10>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
