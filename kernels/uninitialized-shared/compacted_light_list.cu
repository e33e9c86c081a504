// arch: sm_80
// why: Most of the list is never written and its entries form addresses, but only the entries below the counter are read, and each of those was filled.
#include "poison.cuh"

constexpr int kTile = 64, kMaxLights = 256;
struct Light { int centre, radius; };

__host__ __device__ inline int falloff(Light light, long long x) {
  const long long distance = x < light.centre ? light.centre - x : x - light.centre;
  return distance < light.radius ? int(light.radius - distance) : 0;
}

// Tiled shading of a scanline: the block first lists the lights that touch its pixels.
__global__ void shade_tiles(int* out, const Light* lights, int light_count, int width) {
  __shared__ int visible[kMaxLights];
  __shared__ int visible_count;
  const long long left = (long long)blockIdx.x * kTile, x = left + threadIdx.x;
  if (threadIdx.x == 0) visible_count = 0;
  __syncthreads();
  for (int l = threadIdx.x; l < light_count; l += kTile)
    if (lights[l].centre > left - lights[l].radius && lights[l].centre < left + kTile + lights[l].radius)
      visible[atomicAdd(&visible_count, 1)] = l;
  __syncthreads();
  int brightness = 0;
  for (int j = 0; j < visible_count; ++j) brightness += falloff(lights[visible[j]], x);
  if (x < width) out[x] = brightness;
}

void shade(int* out, const Light* lights, int light_count, int width) {
  if (light_count <= kMaxLights) shade_tiles<<<(width + kTile - 1) / kTile, kTile>>>(out, lights, light_count, width);
}

int main() {
  poison_shared_memory();
  const int light_count = 150, width = 1900;
  std::vector<Light> lights(light_count);
  std::vector<int> want(width);
  for (int l = 0; l < light_count; ++l) {
    lights[l] = {l * l * 7 % width, 10 + l % 50};
    for (int x = 0; x < width; ++x) want[x] += falloff(lights[l], x);
  }
  int* out = upload(std::vector<int>(width));
  shade(out, upload(lights), light_count, width);
  return check(out, want);
}
