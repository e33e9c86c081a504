// partial: unreached
// why: The store races, but only from an iteration on that no run gets to.
__global__ void late(int *data, int n) {
  __shared__ int word;
  for (int i = 0; i < n; ++i)
    if (i == 100000) word = threadIdx.x;
}
void run(int *data, int n) { late<<<1, 64>>>(data, n); }
