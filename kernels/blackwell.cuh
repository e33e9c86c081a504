// Thin wrappers that the reference kernels for sm_100a share.
// Distinct pointer parameters of a launcher name distinct, 128-byte aligned device buffers.
#pragma once
#pragma GCC system_header
#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <stdint.h>
#include <stdlib.h>
#define DEV __device__ __forceinline__

// ---- host ----
inline bool dim_ok(int n, int multiple) { return n > 0 && n <= 65536 && n % multiple == 0; }

inline CUtensorMap make_map_2d(CUtensorMapDataType type, size_t elem, const void* base, size_t rows, size_t cols,
                               uint32_t box_rows, uint32_t box_cols, CUtensorMapSwizzle swizzle) {
  CUtensorMap map;
  cuuint64_t dims[2] = {cols, rows}, strides[1] = {cols * elem};
  cuuint32_t box[2] = {box_cols, box_rows}, step[2] = {1, 1};
  if (cuTensorMapEncodeTiled(&map, type, 2, const_cast<void*>(base), dims, strides, box, step,
                             CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) abort();
  return map;
}
inline CUtensorMap half_map(const half* base, size_t rows, size_t cols, uint32_t box_rows, uint32_t box_cols,
                            CUtensorMapSwizzle swizzle) {
  return make_map_2d(CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, base, rows, cols, box_rows, box_cols, swizzle);
}

// ---- barriers and fences ----
template <int N> struct Ring {
  uint32_t stage = 0, phase = 0;
  DEV void next() { if (++stage == N) { stage = 0; phase ^= 1; } }
};
DEV uint32_t saddr(const void* p) { return (uint32_t)__cvta_generic_to_shared(p); }
DEV uint32_t in_rank(const void* p, uint32_t rank) {
  uint32_t a;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(a) : "r"(saddr(p)), "r"(rank));
  return a;
}
DEV uint32_t cluster_rank() { uint32_t r; asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(r)); return r; }
DEV void cluster_sync() { asm volatile("barrier.cluster.arrive.release;\nbarrier.cluster.wait.acquire;" ::: "memory"); }
DEV void fence_init() { asm volatile("fence.mbarrier_init.release.cluster;\nfence.proxy.async;" ::: "memory"); }
DEV void acquire_map(const CUtensorMap* m) {
  asm volatile("fence.proxy.tensormap::generic.acquire.sys [%0], 128;" ::"l"(m) : "memory");
}
DEV void mbar_init(uint64_t* b, uint32_t n) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(saddr(b)), "r"(n) : "memory");
}
DEV void mbar_arrive(uint64_t* b) { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(saddr(b)) : "memory"); }
DEV void mbar_arrive_rank(uint64_t* b, uint32_t rank) {
  asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(in_rank(b, rank)) : "memory");
}
DEV void mbar_arrive_expect(uint64_t* b, uint32_t bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(saddr(b)), "r"(bytes) : "memory");
}
DEV void mbar_wait(uint64_t* b, uint32_t parity) {
  asm volatile("{\n.reg .pred p;\nAGAIN:\nmbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;\n@!p bra AGAIN;\n}"
               ::"r"(saddr(b)), "r"(parity) : "memory");
}
DEV void mbar_wait_cluster(uint64_t* b, uint32_t parity) {
  uint32_t done;
  do {
    asm volatile("{\n.reg .pred p;\nmbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], %2;\n"
                 "selp.u32 %0, 1, 0, p;\n}" : "=r"(done) : "r"(saddr(b)), "r"(parity) : "memory");
  } while (!done);
}

// ---- tensor copies (x is the inner coordinate) ----
DEV void tma_load(void* dst, const CUtensorMap* m, int x, int y, uint64_t* b) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               ::"r"(saddr(dst)), "l"(m), "r"(x), "r"(y), "r"(saddr(b)) : "memory");
}

// ---- 32 registers as asm operands 0..31 ----
#define REG4(c, d, i) c(d[i]), c(d[i + 1]), c(d[i + 2]), c(d[i + 3])
#define REG32(c, d) REG4(c, d, 0), REG4(c, d, 4), REG4(c, d, 8), REG4(c, d, 12), \
                    REG4(c, d, 16), REG4(c, d, 20), REG4(c, d, 24), REG4(c, d, 28)
#define LIST32 "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
               "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}"
// Keeps the compiler from moving uses of the registers across this point; emits no instruction.
DEV void pin(float (&d)[32]) { asm volatile("" : REG32("+f", d)::"memory"); }
DEV void pin(uint32_t (&d)[32]) { asm volatile("" : REG32("+r", d)::"memory"); }
DEV uint64_t desc_fields(const void* p, uint32_t lbo, uint32_t sbo) {
  return (uint64_t)((saddr(p) & 0x3FFFF) >> 4) | (uint64_t)(lbo >> 4) << 16 | (uint64_t)(sbo >> 4) << 32;
}

// ---- tcgen05; G is the cta_group ----
template <int SPAN> DEV uint64_t tc_desc(const void* p) {
  return desc_fields(p, 16, 8 * SPAN) | 1ull << 46 | (uint64_t)(SPAN == 128 ? 2 : SPAN == 64 ? 4 : 6) << 61;
}
DEV uint32_t tc_shape(uint32_t m, uint32_t n) { return 1u << 4 | n / 8 << 17 | m / 16 << 24; }  // half x half -> float
template <int G> DEV void tc_alloc(uint32_t* slot, uint32_t cols) {
  asm volatile("tcgen05.alloc.cta_group::%2.sync.aligned.shared::cta.b32 [%0], %1;" ::"r"(saddr(slot)), "r"(cols), "n"(G) : "memory");
}
template <int G> DEV void tc_relinquish() {
  asm volatile("tcgen05.relinquish_alloc_permit.cta_group::%0.sync.aligned;" ::"n"(G) : "memory");
}
template <int G> DEV void tc_dealloc(uint32_t tmem, uint32_t cols) {
  asm volatile("tcgen05.dealloc.cta_group::%2.sync.aligned.b32 %0, %1;" ::"r"(tmem), "r"(cols), "n"(G) : "memory");
}
template <int G> DEV void tc_mma(uint32_t tmem, uint64_t a, uint64_t b, uint32_t shape, uint32_t accumulate) {
  asm volatile("{\n.reg .pred p;\nsetp.ne.u32 p, %4, 0;\ntcgen05.mma.cta_group::%5.kind::f16 [%0], %1, %2, %3, p;\n}"
               ::"r"(tmem), "l"(a), "l"(b), "r"(shape), "r"(accumulate), "n"(G) : "memory");
}
DEV void tc_commit(uint64_t* b) {
  asm volatile("tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%0];" ::"r"(saddr(b)) : "memory");
}
DEV void tc_commit_pair(uint64_t* b) {
  asm volatile("tcgen05.commit.cta_group::2.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 [%0], %1;"
               ::"r"(saddr(b)), "h"((uint16_t)3) : "memory");
}
// Loads into this block, and counts the bytes on rank 0's barrier.
DEV void tma_load_pair(void* dst, const CUtensorMap* m, int x, int y, uint64_t* b) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.cta_group::2"
               " [%0], [%1, {%2, %3}], [%4];" ::"r"(saddr(dst)), "l"(m), "r"(x), "r"(y), "r"(in_rank(b, 0)) : "memory");
}
DEV void tc_ld(uint32_t (&v)[32], uint32_t tmem) {
  asm volatile("tcgen05.ld.sync.aligned.32x32b.x32.b32 " LIST32 ", [%32];" : REG32("=r", v) : "r"(tmem) : "memory");
}
DEV void tc_wait_ld() { asm volatile("tcgen05.wait::ld.sync.aligned;" ::: "memory"); }
DEV void tc_before_sync() { asm volatile("tcgen05.fence::before_thread_sync;" ::: "memory"); }
DEV void tc_after_sync() { asm volatile("tcgen05.fence::after_thread_sync;" ::: "memory"); }
DEV void store_row32(float* dst, uint32_t (&v)[32]) {
  pin(v);
#pragma unroll
  for (int i = 0; i < 32; i += 4) *reinterpret_cast<uint4*>(dst + i) = make_uint4(v[i], v[i + 1], v[i + 2], v[i + 3]);
}
