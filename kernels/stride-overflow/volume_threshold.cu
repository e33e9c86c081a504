// arch: sm_80
// why: The accessor linearises (z, y, x) in int, which overflows for a volume of more than 2^31 voxels.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

template <typename T>
struct Volume {
  T* data;
  int nz, ny, nx;
  __device__ T& operator()(int z, int y, int x) const {
#ifdef FIXED
    return data[(int64_t(z) * ny + y) * nx + x];
#else
    return data[(z * ny + y) * nx + x];  // expect: stride-overflow
#endif
  }
};

__global__ void threshold(Volume<uint8_t> v, uint8_t level) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z;
  if (x >= v.nx || y >= v.ny) return;
  uint8_t& voxel = v(z, y, x);
  voxel = voxel >= level ? 255 : 0;
}

void launch_threshold(uint8_t* data, int nz, int ny, int nx, uint8_t level) {
  dim3 block(64, 8), grid((nx - 1) / 64 + 1, (ny - 1) / 8 + 1, nz);
  threshold<<<grid, block>>>(Volume<uint8_t>{data, nz, ny, nx}, level);
}

int main(int argc, char** argv) {
  const int nz = argc > 1 ? atoi(argv[1]) : 600;
  const int ny = argc > 2 ? atoi(argv[2]) : 2048;
  const int nx = argc > 3 ? atoi(argv[3]) : 2048;
  const size_t slice = size_t(ny) * nx;
  uint8_t* data;
  if (cudaMalloc(&data, nz * slice)) return 3;
  cudaMemset(data, 100, nz * slice);
  launch_threshold(data, nz, ny, nx, 80);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  std::vector<uint8_t> last(slice);
  cudaMemcpy(last.data(), data + (nz - 1) * slice, slice, cudaMemcpyDeviceToHost);
  int bad = 0;
  for (uint8_t v : last) bad += v != 255;
  printf("%d wrong\n", bad);
  return bad != 0;
}
