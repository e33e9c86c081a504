// arch: sm_80
// why: The payload uses plain stores and loads, but a device-scope release store and acquire load of the flag order them.
#include <cstdio>
#include <vector>
#include <cuda/atomic>

constexpr int kChunks = 256;
using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void affine_carry(unsigned* state, int* done, unsigned* ticket, const unsigned* addend) {
  if (threadIdx.x != 0) return;
  const unsigned chunk = atomicAdd(ticket, 1u);
  unsigned carry = 0;
  if (chunk > 0) {
    Flag previous(done[chunk - 1]);
    while (previous.load(cuda::memory_order_acquire) == 0) {}
    carry = state[chunk - 1];
  }
  state[chunk] = 3 * carry + addend[chunk];
  Flag(done[chunk]).store(1, cuda::memory_order_release);
}

int main() {
  std::vector<unsigned> host(kChunks), got(kChunks);
  std::vector<int> zeros(kChunks);
  for (int c = 0; c < kChunks; ++c) host[c] = c + 1;
  unsigned *addend, *state, *ticket;
  int* done;
  cudaMalloc(&addend, host.size() * sizeof(unsigned));
  cudaMemcpy(addend, host.data(), host.size() * sizeof(unsigned), cudaMemcpyHostToDevice);
  cudaMalloc(&done, zeros.size() * sizeof(int));
  cudaMemcpy(done, zeros.data(), zeros.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&state, kChunks * sizeof(unsigned));
  cudaMalloc(&ticket, sizeof *ticket);
  cudaMemset(ticket, 0, sizeof *ticket);
  affine_carry<<<kChunks, 32>>>(state, done, ticket, addend);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), state, got.size() * sizeof(unsigned), cudaMemcpyDeviceToHost);
  int bad = 0;
  unsigned want = 0;
  for (int c = 0; c < kChunks; ++c) bad += got[c] != (want = 3 * want + host[c]);
  printf("%d wrong\n", bad);
  return bad != 0;
}
