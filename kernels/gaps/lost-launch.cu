// partial: lost-launch
// why: The compiler drops the whole loop, and the launch in it.
__global__ void fill(int *data) { data[threadIdx.x] = 1; }

void fill_all() {
  for (int *data : undeclared)
    fill<<<1, 64>>>(data);
}
