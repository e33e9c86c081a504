// partial: escaped-pointer
// why: All threads write one shared word, through a pointer that has been to global memory and back.
// options: --checks=-global-race
__global__ void relay(int **mailbox) {
  __shared__ int word;
  if (threadIdx.x == 0) *mailbox = &word;
  __syncthreads();
  **mailbox = threadIdx.x;
}
void run(int **mailbox) { relay<<<1, 64>>>(mailbox); }
