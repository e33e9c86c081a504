// skipped: unfinished
// options: --budget 1000 --time-limit 5
// why: Eight billion iterations differ from each other, and the budget is too large to end them first.
__global__ void churn(int *data) {
  __shared__ int row[1024];
  asm volatile("bar.arrive 1, 1024;");  // No proof is tried for this.
  for (int a = 0; a < 2000; ++a)
    for (int b = 0; b < 2000; ++b)
      for (int c = 0; c < 2000; ++c) {
        if (a + b + c < 0) row[0] = 1;
        if (a * b == c + threadIdx.x + 5000000) row[threadIdx.x] = 1;
      }
}
void run(int *data) { churn<<<1, 1024>>>(data); }
