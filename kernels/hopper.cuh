// The thin PTX wrappers and host helpers of the kernels for sm_90a. No bug is in this file.
#pragma once
#pragma GCC system_header
#include <cstdint>
#include <cstdlib>
#include <cmath>
#include <cstdio>
#include <vector>
#include <cuda_runtime.h>
#include <cuda.h>
#include <cuda_fp16.h>

// Every wait traps after about 3 s, so that no form can hang the GPU.
constexpr long long kWaitCycles = 6000000000ll;

__device__ __forceinline__ uint32_t smem_address(const void* p) { return uint32_t(__cvta_generic_to_shared(p)); }
__device__ __forceinline__ void fence_proxy_async() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

__device__ __forceinline__ void mbar_init(uint64_t* bar, uint32_t count) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(smem_address(bar)), "r"(count) : "memory");
}
__device__ __forceinline__ void mbar_arrive(uint64_t* bar) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(smem_address(bar)) : "memory");
}
__device__ __forceinline__ void mbar_arrive_expect_tx(uint64_t* bar, uint32_t bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(smem_address(bar)), "r"(bytes) : "memory");
}
__device__ __forceinline__ bool mbar_try_wait(uint64_t* bar, uint32_t parity) {
  uint32_t done;
  asm volatile("{\n.reg .pred p;\nmbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;\nselp.u32 %0, 1, 0, p;\n}"
               : "=r"(done) : "r"(smem_address(bar)), "r"(parity) : "memory");
  return done;
}
__device__ __forceinline__ void mbar_wait(uint64_t* bar, uint32_t parity) {
  const long long start = clock64();
  while (!mbar_try_wait(bar, parity))
    if (clock64() - start > kWaitCycles) __trap();
}

__device__ __forceinline__ void tma_load(void* dst, const CUtensorMap* map, int col, int row, uint64_t* bar) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               ::"r"(smem_address(dst)), "l"(map), "r"(col), "r"(row), "r"(smem_address(bar)) : "memory");
}
__device__ __forceinline__ void tma_store(const CUtensorMap* map, int col, int row, const void* src) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
               ::"l"(map), "r"(col), "r"(row), "r"(smem_address(src)) : "memory");
}
__device__ __forceinline__ void tma_commit() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }
template <int Pending> __device__ __forceinline__ void tma_wait_read() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

__device__ __forceinline__ void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ __forceinline__ void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int Pending> __device__ __forceinline__ void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}
// Keeps the compiler from moving uses of the accumulators across this point. It emits nothing.
__device__ __forceinline__ void pin(float (&d)[32]) {
#pragma unroll
  for (int i = 0; i < 32; ++i) asm volatile("" : "+f"(d[i])::"memory");
}
// A K-major operand with 128-byte rows and the 128-byte swizzle: groups of 8 rows are 1024 bytes apart.
__device__ __forceinline__ uint64_t wgmma_descriptor(const __half* p) {
  return uint64_t((smem_address(p) & 0x3ffff) >> 4) | uint64_t(1) << 16 | uint64_t(1024 >> 4) << 32 | uint64_t(1) << 62;
}
__device__ __forceinline__ void wgmma_m64n64k16(float (&d)[32], uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
               "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
               "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, %32, %33, 1, 1, 1, 0, 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7]),
                 "+f"(d[8]), "+f"(d[9]), "+f"(d[10]), "+f"(d[11]), "+f"(d[12]), "+f"(d[13]), "+f"(d[14]), "+f"(d[15]),
                 "+f"(d[16]), "+f"(d[17]), "+f"(d[18]), "+f"(d[19]), "+f"(d[20]), "+f"(d[21]), "+f"(d[22]), "+f"(d[23]),
                 "+f"(d[24]), "+f"(d[25]), "+f"(d[26]), "+f"(d[27]), "+f"(d[28]), "+f"(d[29]), "+f"(d[30]), "+f"(d[31])
               : "l"(a), "l"(b) : "memory");
}
// Starts d += a * b^T on two 64 x 64 tiles. It neither fences, commits nor waits.
__device__ __forceinline__ void wgmma_tile(float (&d)[32], const __half* a, const __half* b) {
#pragma unroll
  for (int k = 0; k < 64; k += 16) wgmma_m64n64k16(d, wgmma_descriptor(a + k), wgmma_descriptor(b + k));
}
// Where accumulator i of this thread lies in its warpgroup's 64 x 64 tile.
__device__ __forceinline__ int acc_row(int i) { return threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4 + i / 2 % 2 * 8; }
__device__ __forceinline__ int acc_col(int i) { return i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2; }
__device__ __forceinline__ void store_tile(float* c, size_t ld, size_t row, size_t col, const float (&d)[32]) {
#pragma unroll
  for (int i = 0; i < 32; ++i) c[(row + acc_row(i)) * ld + col + acc_col(i)] = d[i];
}

inline CUtensorMap encode_2d(const void* base, CUtensorMapDataType type, size_t element, size_t rows, size_t cols,
                             uint32_t box_rows, uint32_t box_cols, CUtensorMapSwizzle swizzle) {
  const cuuint64_t dims[2] = {cols, rows}, strides[1] = {cols * element};
  const cuuint32_t box[2] = {box_cols, box_rows}, steps[2] = {1, 1};
  CUtensorMap map;
  if (cuTensorMapEncodeTiled(&map, type, 2, const_cast<void*>(base), dims, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                             CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
    puts("cuTensorMapEncodeTiled failed"), exit(3);
  return map;
}
// A row-major wgmma operand, in swizzled boxes of box_rows x 64.
inline CUtensorMap operand_map(const __half* base, size_t rows, size_t cols, uint32_t box_rows) {
  return encode_2d(base, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, sizeof(__half), rows, cols, box_rows, 64, CU_TENSOR_MAP_SWIZZLE_128B);
}
inline CUtensorMap float_map(const float* base, size_t rows, size_t cols, uint32_t box_rows, uint32_t box_cols) {
  return encode_2d(base, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, sizeof(float), rows, cols, box_rows, box_cols, CU_TENSOR_MAP_SWIZZLE_NONE);
}

template <class T> T* upload(const std::vector<T>& v) {
  T* p;
  cudaMalloc(&p, v.size() * sizeof(T));
  cudaMemcpy(p, v.data(), v.size() * sizeof(T), cudaMemcpyHostToDevice);
  return p;
}
template <class T> int check(const T* result, const std::vector<T>& want, double tol = 0) {
  std::vector<T> got(want.size());
  if (cudaError_t e = cudaMemcpy(got.data(), result, got.size() * sizeof(T), cudaMemcpyDeviceToHost)) return puts(cudaGetErrorString(e)), 2;
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += !(std::fabs(double(got[i]) - want[i]) <= tol);
  return printf("%d wrong\n", bad), bad != 0;
}
// Integers from -3 to 3, so that every sum of products is exact.
inline std::vector<float> small_integers(size_t n, uint32_t seed) {
  std::vector<float> v(n);
  for (float& x : v) x = int(((seed = seed * 1664525u + 1013904223u) >> 16) % 7) - 3;
  return v;
}
inline __half* upload_half(const std::vector<float>& v) { return upload(std::vector<__half>(v.begin(), v.end())); }
inline std::vector<float> reference_gemm_nt(const std::vector<float>& a, const std::vector<float>& b, size_t m, size_t n, size_t k) {
  std::vector<float> c(m * n);
  for (size_t i = 0; i < m * n; ++i) {
    float sum = 0.f;
    for (size_t p = 0; p < k; ++p) sum += a[i / n * k + p] * b[i % n * k + p];
    c[i] = sum;
  }
  return c;
}
