// arch: sm_80
// why: The second warp looks its shift up once more, in a table that maps each entry to itself, so both warps shift alike.

__global__ void place(int *data, int mode) {
  __shared__ int slots[256];
  int shifts[] = {0, 1, 2};
  int shift = shifts[mode % 3];
  for (int i = 0; i < 3; ++i)
    if (threadIdx.x >= 32) shift = shifts[shift % 3];
  slots[(threadIdx.x + shift * 32) % 256] = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = slots[threadIdx.x + shift * 32];
}
void run(int *data, int mode) { place<<<1, 64>>>(data, mode); }

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  run(data, argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
