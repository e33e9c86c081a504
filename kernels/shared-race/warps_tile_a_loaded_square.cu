// arch: sm_80
// why: Each warp takes one cell of a square whose side is loaded, so no two of them write the same row.
__global__ void mark_cells(int *out, const int *sides) {
  __shared__ int cells[64][32];
  const int side = sides[0], warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  if (warp < side * side)
    cells[warp / side * 8 + warp % side][lane] = warp;
  __syncthreads();
  if (side > 0)
    out[threadIdx.x] = cells[0][lane];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  mark_cells<<<1, 128>>>(data + 1, data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
