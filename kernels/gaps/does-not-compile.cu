// skipped: does-not-compile
// why: The kernel names something that nothing declares.
__global__ void fill(int *data) { data[threadIdx.x] = undeclared; }
