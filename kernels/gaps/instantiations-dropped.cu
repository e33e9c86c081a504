// partial: instantiations-dropped
// why: Each of 17 instantiations has a block shape of its own, and 16 are run.
template <int N>
__global__ void mirror(int *data) {
  __shared__ int row[N];
  row[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = row[N - 1 - threadIdx.x];
}
template <int... N>
void launch(int *data) { (mirror<N><<<1, N>>>(data), ...); }
void run(int *data) { launch<8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 136>(data); }
