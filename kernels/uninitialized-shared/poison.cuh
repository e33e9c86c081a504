// Shared memory keeps what the last block left there, so this makes a read of it show.
#pragma once

#include "../checking.cuh"

static __global__ void fill_with_nans() {
  extern __shared__ unsigned leftovers[];
  for (int i = threadIdx.x; i < 12288; i += blockDim.x) static_cast<volatile unsigned *>(leftovers)[i] = 0x7fffffff;
}

inline void poison_shared_memory() { fill_with_nans<<<4096, 256, 12288 * sizeof(unsigned)>>>(); }
