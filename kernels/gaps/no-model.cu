// partial: no-model
// why: A computed goto has no control-flow graph that the analyses could use.
__global__ void jump(int *data, int n) {
  void *targets[] = {&&first, &&second};
  goto *targets[n & 1];
first:
  data[threadIdx.x] = 1;
second:;
}
