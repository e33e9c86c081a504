// arch: sm_80
// why: The struct's alignment implies that the width is a multiple of 8, so no warp's row reaches into the next.

struct alignas(16) Eight {
  short part[8];
};

__global__ void double_rows(const short *in, short *out, int width) {
  extern __shared__ Eight rows[];
  Eight *own = reinterpret_cast<Eight *>(reinterpret_cast<short *>(rows) + threadIdx.y * width);
  const size_t start = size_t(threadIdx.y) * width;
  for (int column = threadIdx.x * 8; column < width; column += 32 * 8) {
    Eight doubled;
    doubled.part[0] = in[start + column] + threadIdx.y;
    doubled.part[1] = in[start + column + 1] * 2;
    doubled.part[2] = doubled.part[3] = doubled.part[4] = doubled.part[5] = doubled.part[6] = 0;
    doubled.part[7] = in[start + column + 7] * 2;
    own[column / 8] = doubled;
  }
  for (int column = threadIdx.x * 8; column < width; column += 32 * 8)
    out[start + column] = own[column / 8].part[7];
}

void run(float *data, int width) {
  short *in = reinterpret_cast<short *>(data);
  double_rows<<<1, dim3(32, 4), 4 * width * sizeof(short)>>>(in, in + 4096, width);
}

int main(int argc, char **) {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  run(data, 63 + argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
