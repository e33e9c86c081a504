// arch: sm_80
// why: A lane stores for the warp's next item while others still read the last. Empty items are passed over.
__global__ void item_sums(int *data, const int *sizes, int items) {
  __shared__ int parts[2][32];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  for (int item = warp; item < items; item += 2) {
    if (sizes[item] < 0) continue;
    if (sizes[item] == 1) continue;
    parts[warp][lane] = data[item] + lane;  // expect: shared-race
    __syncwarp();
    if (parts[warp][31 - lane] == 7) data[4096 + lane] = item;  // expect: shared-race
#ifdef FIXED
    __syncwarp();
#endif
  }
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  item_sums<<<1, 64>>>(data, data + 8192, argc + 5);
  return cudaDeviceSynchronize() != cudaSuccess;
}
