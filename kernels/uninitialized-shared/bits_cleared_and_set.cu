// arch: sm_80
// why: Each bit that is read was cleared or set, although no store replaces the whole word.

struct Tag { unsigned kind : 4; };

__global__ void tags(unsigned *out) {
  __shared__ Tag tag[32];
  tag[threadIdx.x].kind = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tag[31 - threadIdx.x].kind;
}

__global__ void signs(unsigned *out, const int *in) {
  __shared__ unsigned positive;
  if (in[threadIdx.x] > 0)
    atomicOr(&positive, 1u << threadIdx.x);
  else
    atomicAnd(&positive, ~(1u << threadIdx.x));
  __syncthreads();
  out[threadIdx.x] = positive;
}

int main() {
  unsigned *out;
  cudaMalloc(&out, 1 << 20);
  cudaMemset(out, 0, 1 << 20);
  int *in;
  cudaMalloc(&in, 1 << 20);
  cudaMemset(in, 0, 1 << 20);
  tags<<<1, 32>>>(out);
  signs<<<1, 32>>>(out, in);
  return cudaDeviceSynchronize() != cudaSuccess;
}
