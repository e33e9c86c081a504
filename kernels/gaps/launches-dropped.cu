// partial: launches-dropped
// why: Seventy launches pass different values.
__global__ void mirror(int *data, int n) {
  __shared__ int row[64];
  row[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = row[63 - threadIdx.x] + n;
}
template <int N>
void launch(int *data) { mirror<<<1, 64>>>(data, N); }
template <int... N>
void ten(int *data) { (launch<N>(data), ...); }
template <int... T>
void tens(int *data) { (ten<T, T + 1, T + 2, T + 3, T + 4, T + 5, T + 6, T + 7, T + 8, T + 9>(data), ...); }
void run(int *data) { tens<10, 20, 30, 40, 50, 60, 70>(data); }
