// partial: approximated
// why: Which threads collide depends on a function of their index that is not interpreted.
__global__ void scatter() {
  __shared__ int row[64];
  row[__sad(threadIdx.x, 0, 0) & 63] = threadIdx.x;
}
void run() { scatter<<<1, 64>>>(); }
