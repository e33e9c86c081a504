// arch: sm_80
// why: The word that a timeout sets lies ahead of the flags in their struct, and is none of them.

struct Control {
  volatile int timedOut;
  volatile int ready[33];
};

__global__ void chain(Control *control, volatile int *sums) {
  const unsigned b = blockIdx.x;
  while (b > 0 && control->ready[b] == 0) {}
  __threadfence();
  sums[b + 1] = sums[b] + 1;
  if (sums[b] < 0) control->timedOut = 1;
  __threadfence();
  control->ready[b + 1] = 1;
}

void run(Control *control, int *sums) { chain<<<32, 1>>>(control, sums); }
