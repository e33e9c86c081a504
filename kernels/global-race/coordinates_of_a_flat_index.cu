// arch: sm_80
// why: Each thread takes its index apart and puts it together again, also where a test of the host chooses the sizes.
#include <cstdint>

struct Shape {
  int64_t width, height, planes, images, step, reach;
};

__global__ void pool(float *out, const float *in, Shape shape, int64_t total) {
  const int64_t index = blockIdx.x * int64_t{blockDim.x} + threadIdx.x;
  if (index >= total) return;
  const int64_t x = index % shape.width, y = index / shape.width % shape.height;
  const int64_t plane = index / (shape.width * shape.height) % shape.planes;
  const int64_t image = index / (shape.width * shape.height * shape.planes);
  float sum = 0;
  for (int64_t row = y * shape.step / shape.reach; row < (y + 1) * shape.step / shape.reach; ++row)
    for (int64_t column = x * shape.step / shape.reach; column < (x + 1) * shape.step / shape.reach; ++column)
      sum += in[row * shape.width + column];
  out[((image * shape.planes + plane) * shape.height + y) * shape.width + x] = sum;
}

__global__ void fill(float *out, int64_t width, int64_t height, int64_t planes, int64_t images) {
  const int64_t index = blockIdx.x * int64_t{blockDim.x} + threadIdx.x;
  const int64_t image = index / (width * height * planes), inImage = index % (width * height * planes);
  const int64_t plane = inImage / (width * height), inPlane = inImage % (width * height);
  if (image < images) out[((image * planes + plane) * height + inPlane / width) * width + inPlane % width] = index;
}

void run_pool(float *out, const float *in, Shape shape) {
  const int64_t total = shape.width * shape.height * shape.planes * shape.images;
  pool<<<(total + 255) / 256, 256>>>(out, in, shape, total);
}

void run_fill(float *out, const Shape *shape) {
  const int64_t width = shape ? shape->width : 0, height = shape ? shape->height : 0;
  const int64_t planes = shape ? shape->planes : 0, images = shape ? shape->images : 0;
  fill<<<(width * height * planes * images + 255) / 256, 256>>>(out, width, height, planes, images);
}
