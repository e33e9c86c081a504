// arch: sm_80
// why: Every thread divides by the pivot, and the thread that owns the pivot's column turns it into 1 meanwhile.
#include "../checking.cuh"

// One block solves one diagonally dominant system, stored as an n x (n + 1) augmented matrix.
__global__ void gauss_jordan(float* solutions, float* systems, int n) {
  const size_t ld = size_t(n) + 1;
  float* a = systems + blockIdx.x * ld * n;
  for (int k = 0; k < n; ++k) {
    float* pivot_row = a + k * ld;
    const float pivot = pivot_row[k];  // expect: global-race
#ifdef FIXED
    __syncthreads();
#endif
    for (int j = threadIdx.x; j <= n; j += blockDim.x) pivot_row[j] /= pivot;  // expect: global-race
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
      if (i == k) continue;
      const float factor = a[i * ld + k];
      for (int j = k; j <= n; ++j) a[i * ld + j] -= factor * pivot_row[j];
    }
    __syncthreads();
  }
  for (int i = threadIdx.x; i < n; i += blockDim.x) solutions[size_t(blockIdx.x) * n + i] = a[i * ld + n];
}

void solve_batched(float* solutions, float* systems, int batch, int n) { gauss_jordan<<<batch, 128>>>(solutions, systems, n); }

int main() {
  const int batch = 1000, n = 40;
  std::vector<float> systems(batch * n * (n + 1)), want(batch * n);
  for (size_t i = 0; i < want.size(); ++i) want[i] = 1 + i % 5;
  for (int r = 0; r < batch * n; ++r)
    for (int j = 0; j < n; ++j) {
      const float value = j == r % n ? 64.f : (r + 3 * j) % 4 * 0.25f;
      systems[r * (n + 1) + j] = value;
      systems[r * (n + 1) + n] += value * want[r / n * n + j];
    }
  float* solutions = upload(std::vector<float>(want.size()));
  solve_batched(solutions, upload(systems), batch, n);
  return check(solutions, want, 1e-3);
}
