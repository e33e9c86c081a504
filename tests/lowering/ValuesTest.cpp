#include "analyzer/publication/Thread.h"
#include "tests/lowering/Lower.h"

#include <gtest/gtest.h>

namespace warpcheck::tests {
namespace {

struct Case {
  std::string code; ///< sets `unsigned r`, in thread `t`, which is 5
  uint32_t expected;
};

std::string ptx(const std::string &text) { return "asm(\"{" + text + R"(}" : "=r"(r) : "r"(t));)"; }

void expectValues(const std::vector<Case> &cases) {
  std::string source;
  for (size_t index = 0; index < cases.size(); ++index)
    source += "__global__ void k" + std::to_string(index) +
              "(unsigned *out) { unsigned t = threadIdx.x, r; " + cases[index].code + " *out = r; }\n";
  const auto kernels = lowerAll(source);
  for (size_t index = 0; index < cases.size(); ++index) {
    const model::Kernel &kernel = kernels.at("k" + std::to_string(index));
    EXPECT_TRUE(kernel.notes.empty()) << cases[index].code << ": " << kernel.notes[0];
    const std::optional<int64_t> value =
        publication::Thread(kernel, {64, 1, 1}, 5)
            .valueOf(opsOf(kernel, model::OpKind::Store).back()->operands[1]);
    EXPECT_EQ(value, static_cast<int32_t>(cases[index].expected)) << cases[index].code;
  }
}

TEST(Values, OfPtxInstructions) {
  expectValues({
      {ptx("mad.lo.s32 %0, %1, 3, -20;"), -5U},
      {ptx(".reg .b64 w; mul.wide.s32 w, %1, -1; mov.b64 {_, %0}, w;"), ~0U},
      {ptx("mul.hi.u32 %0, %1, 0x80000000;"), 2},
      {ptx("mul24.lo.s32 %0, %1, 0x1ffffff;"), -5U},
      {ptx("shl.b32 %0, %1, 32;"), 0},
      {ptx("shr.s32 %0, -64, %1 * 8;"), ~0U},
      {ptx("shf.l.wrap.b32 %0, 0xf0000000, 1, %1 + 32;"), 0x3e},
      {ptx("shf.r.clamp.b32 %0, 7, %1, 40;"), 5},
      {ptx("bfe.u32 %0, 0xabcd, %1 - 1, 8;"), 0xbc},
      {ptx("bfe.s32 %0, 0xabcd, %1 - 1, 8;"), 0xffffffbc},
      {ptx("bfe.s32 %0, -1, %1, 0;"), 0},
      {ptx("bfi.b32 %0, %1, 0xffff, 4, 4;"), 0xff5f},
      {ptx("bmsk.clamp.b32 %0, %1, 3;"), 0xe0},
      {ptx("bfind.u32 %0, %1;"), 2},
      {ptx("bfind.s32 %0, %1 - 6;"), ~0U},
      {ptx("fns.b32 %0, 0xaaaa, %1, 2;"), 7},
      {ptx("fns.b32 %0, 0xaaaa, %1, -2;"), 3},
      {ptx("fns.b32 %0, 0xaaaa, %1, 7;"), ~0U},
      {ptx("prmt.b32 %0, 0x80332211, %1, 0xb410;"), 0xff052211},
      {ptx("lop3.b32 %0, %1, 6, 0xf0, (0xf0 & 0xcc) | 0xaa;"), 0xf4},
      {ptx(".reg .s8 n; cvt.s8.u32 n, %1 + 250; cvt.s32.s8 %0, n;"), ~0U},
      {ptx(".reg .b16 h<2>; mov.b32 {h0, h1}, %1; mov.b32 %0, {h1, h0};"), 0x50000},
      {ptx(".reg .pred p, q; setp.gt.s32 p|q, %1, -1; selp.b32 %0, 1, 2, q;"), 2},
      {ptx(".reg .pred p; setp.lo.u32 p, %1, -1; mov.b32 %0, 1; @!p mov.b32 %0, 2;"), 1},
      {ptx("mov.u32 %0, %%lanemask_le; /* a comment */ // and another\\n"), 0x3f},
      {ptx("mov.u32 %0, %%lanemask_gt;"), ~0x3fU},
      {ptx(".reg .pred p; .reg .b32 v; shfl.sync.up.b32 v|p, %1, 2, 0x1c00, -1; selp.b32 %0, 1, 0, p;"), 0},
      {ptx(".reg .pred p; .reg .b32 v; shfl.sync.down.b32 v|p, %1, 2, 0x1c1f, -1; selp.b32 %0, 1, 0, p;"), 1},
  });
}

TEST(Values, OfBuiltinsCastsAndWideIntegers) {
  expectValues({
      {"r = min(int(t) - 9, 2);", -4U},
      {"r = max(t - 9, 2u);", -4U},
      {"r = abs(2 - int(t));", 3},
      {"r = __popc(t) + 10 * __clz(t) + 1000 * __ffs(t * 4) + __ffs(t - 5);", 3292},
      {"r = __brev(t);", 0xa0000000},
      {"r = __umulhi(t, 0xc0000000) + __mul24(t, 2);", 13},
      {"r = __byte_perm(0x44332211, t, 0x0c21);", 0x11053322},
      {"r = __funnelshift_r(0x100, t, 8);", 0x05000001},
      {"r = __float_as_uint(__uint_as_float(t));", 5},
      {"union { uchar4 bytes; unsigned word; } u; u.bytes = make_uchar4(1, t, 3, 4); r = u.word;",
       0x04030501},
      {"typedef short S __attribute__((ext_vector_type(4))); S v = {1, 2, 3, 4}; v[t - 4] = 9; "
       "S w = v.wzyx; r = __builtin_bit_cast(unsigned long long, w) >> 16;",
       0x00090003},
      {"unsigned __int128 w = (unsigned __int128)(~0ull - t) * 16 + 96; r = w >> 64;", 16},
      {"__int128 w = -__int128(t); r = w >> 100;", ~0U},
      {"r = t > 3 ? 3 : t;", 3},
  });
}

} // namespace
} // namespace warpcheck::tests
