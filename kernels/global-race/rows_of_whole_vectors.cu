// arch: sm_80
// why: Rows would overlap if their length were no multiple of 8, but their stride is counted in vectors of 8.

__global__ void mark_tails(int4 *rows, int length) {
  short *row = reinterpret_cast<short *>(rows + size_t(blockIdx.x) * (length / 8));
  const int whole = length / 256 * 256;
  if (threadIdx.x < length % 256) row[whole + threadIdx.x] = blockIdx.x;
}

void mark(int4 *rows, int count, int length) { mark_tails<<<count, 256>>>(rows, length); }
