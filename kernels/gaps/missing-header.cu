// partial: missing-header
// why: The header is nowhere, and could have changed what the kernel's text means.
#include <nowhere/log.h>

__global__ void fill(int *data) { data[threadIdx.x] = 1; }
