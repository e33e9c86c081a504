// arch: sm_80
// why: The value is packed with its flag, but comes from a load of its own.

union Slot {
  unsigned long long word;
  struct {
    unsigned value, flag;
  } part;
};

__global__ void chain(volatile Slot *slots) {
  unsigned before = 0;
  if (blockIdx.x > 0) {
    volatile Slot &previous = slots[blockIdx.x - 1];
#ifdef FIXED
    unsigned long long word;
    while ((word = previous.word) >> 32 == 0) {}
    before = unsigned(word);
#else
    while (previous.part.flag == 0) {}
    before = previous.part.value;  // expect: torn-publication
#endif
  }
  slots[blockIdx.x].word = 1ull << 32 | (before + 1);
}

int main() {
  Slot *slots;
  cudaMalloc(&slots, 1 << 20);
  cudaMemset(slots, 0, 1 << 20);
  chain<<<32, 1>>>(slots);
  return cudaDeviceSynchronize() != cudaSuccess;
}
