// arch: sm_80
// why: blockIdx.y selects the image that is read but is left out of the output index, so all images store to the first row.
#include "../checking.cuh"

// Global average pooling over NCHW, one warp per (channel, image).
__global__ void average_pool(float* pooled, const float* images, int pixels) {
  const size_t channel = blockIdx.x, image = blockIdx.y;
  const float* plane = images + (image * gridDim.x + channel) * pixels;
  float sum = 0.f;
  for (int p = threadIdx.x; p < pixels; p += 32) sum += plane[p];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(0xffffffffu, sum, offset);
  if (threadIdx.x == 0) {
#ifdef FIXED
    pooled[image * gridDim.x + channel] = sum / pixels;
#else
    pooled[channel] = sum / pixels;  // expect: global-race
#endif
  }
}

void squeeze(float* pooled, const float* images, int batch, int channels, int pixels) {
  average_pool<<<dim3(channels, batch), 32>>>(pooled, images, pixels);
}

int main() {
  const int batch = 6, channels = 48, pixels = 196;
  std::vector<float> images(batch * channels * pixels), want(batch * channels);
  for (size_t i = 0; i < images.size(); ++i) {
    images[i] = i * i % 61;
    want[i / pixels] += images[i];
  }
  for (float& w : want) w /= pixels;
  float* pooled = upload(std::vector<float>(want.size()));
  squeeze(pooled, upload(images), batch, channels, pixels);
  return check(pooled, want, 1e-4);
}
