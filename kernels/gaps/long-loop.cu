// partial: long-loop
// why: The loop is run for 2,048 iterations, and goes on to other elements after them.
__global__ void clear() {
  __shared__ char bytes[5000];
  if (threadIdx.x == 0)
    for (int i = 0; i < 5000; ++i) bytes[i] = 0;
}
void run() { clear<<<1, 32>>>(); }
