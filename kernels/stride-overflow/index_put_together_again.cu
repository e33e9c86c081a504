// arch: sm_80
// why: The sample and the head make up blockIdx.z again, and two axes of a grid cannot multiply past 32 bits.
__global__ void mark_splits(float *scores, unsigned heads) {
  const unsigned sample = blockIdx.z / heads;
  const unsigned head = blockIdx.z - sample * heads;
  scores[(sample * heads + head) * gridDim.y + blockIdx.y] = head;
}

void mark(float *scores, int samples, int heads, int splits) {
  mark_splits<<<dim3(1, splits, samples * heads), 1>>>(scores, heads);
}
