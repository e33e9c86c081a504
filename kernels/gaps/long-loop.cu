// partial: long-loop
// why: The loop is run for 2,048 iterations, and goes on to other elements after them. Its recurrence is beyond a proof.
__global__ void clear() {
  __shared__ char bytes[2][5000];
  if (threadIdx.x < 2)
    for (int i = 0, at = 0; i < 5000; ++i, at += i & 1) bytes[threadIdx.x][at] = threadIdx.x;
}
void run() { clear<<<1, 32>>>(); }
