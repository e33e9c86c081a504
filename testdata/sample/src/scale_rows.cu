#include "reduce.cuh"

__global__ void scaleRows(float *matrix, const float *gains, int columns) {
#ifdef FIXED
  long long row = blockIdx.x;
#else
  int row = blockIdx.x;
#endif
  for (int column = threadIdx.x; column < columns; column += kThreads)
    matrix[row * columns + column] *= gains[row];
}

void launchScaleRows(float *matrix, const float *gains, int rows, int columns) {
  scaleRows<<<rows, kThreads>>>(matrix, gains, columns);
}
