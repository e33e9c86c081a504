// arch: sm_80
// why: The warps' rows would overlap if their length were no multiple of 4, but then the copy from global memory would fault.

__device__ void copyVectors(float4 *to, const float4 *from, int count) {
  for (; count > 0; count -= 32, to += 32, from += 32) *to = *from;
}

__global__ void stage(float *out, const float *in, const float *skip, int length) {
  extern __shared__ float4 rows[];
  if (skip != nullptr) return;
  float4 *own = rows + threadIdx.y * length / 4;
  const float *row = in + threadIdx.y * length;
  copyVectors(own + threadIdx.x, reinterpret_cast<const float4 *>(row) + threadIdx.x, (length + 3) / 4 - threadIdx.x);
  if (4 * threadIdx.x < length) out[threadIdx.y * 32 + threadIdx.x] = own[threadIdx.x].x;
}

void run(float *out, const float *in, const float *skip, int length) {
  stage<<<1, dim3(32, 4), 4 * length * sizeof(float)>>>(out, in, skip, length);
}
