// arch: sm_80
// why: Each of two polls takes its sum from the load that saw the status; the block fence is only a delay.

struct Status {
  unsigned state, sum;
};

__device__ Status await(const Status *slot) {
  Status seen;
  do {
    __threadfence_block();
    asm volatile("ld.relaxed.gpu.v2.u32 {%0,%1}, [%2];" : "=r"(seen.state), "=r"(seen.sum) : "l"(slot));
  } while (seen.state == 0);
  return seen;
}

__device__ void publish(Status *slot, unsigned state, unsigned sum) {
  asm volatile("st.relaxed.gpu.v2.u32 [%0], {%1,%2};" :: "l"(slot), "r"(state), "r"(sum));
}

__global__ void scan(Status *board) {
  const int tile = blockIdx.x;
  if (tile == 0) return publish(board, 2, 1);
  publish(board + tile, 1, 1);
  Status seen = await(board + tile - 1);
  unsigned before = seen.sum;
  for (int p = tile - 2; seen.state != 2; --p) {
    seen = await(board + p);
    before += seen.sum;
  }
  publish(board + tile, 2, before + 1);
}

int main() {
  Status *board;
  cudaMalloc(&board, 1 << 20);
  cudaMemset(board, 0, 1 << 20);
  scan<<<32, 1>>>(board);
  return cudaDeviceSynchronize() != cudaSuccess;
}
