// For reference programs that compare their results with the host's.
#pragma once

#include <cmath>
#include <cstdio>
#include <cuda_runtime.h>
#include <vector>

template <class T> T *upload(const std::vector<T> &values) {
  T *copy;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}

// The program's exit status.
template <class T> int check(const T *result, const std::vector<T> &wanted, double tolerance = 0) {
  std::vector<T> got(wanted.size());
  if (cudaMemcpy(got.data(), result, got.size() * sizeof(T), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  int wrong = 0;
  for (size_t i = 0; i < got.size(); ++i) wrong += !(std::fabs(double(got[i]) - wanted[i]) <= tolerance);
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
