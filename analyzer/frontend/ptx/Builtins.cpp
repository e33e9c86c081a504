#include "analyzer/frontend/ptx/Builtins.h"

#include <llvm/ADT/StringExtras.h>

namespace warpcheck::ptx {
namespace {

/// A name that ends in `*` matches any ending, and the first match wins. In the PTX, `*` is that ending or
/// else the name, `#` the width of the first argument, `@` that of the result, `R` all results, `A` all
/// arguments, and `V` those after the first.
struct Builtin {
  llvm::StringLiteral names;
  llvm::StringLiteral ptx;
};

constexpr auto kNvvm = std::to_array<Builtin>({
    {"read.ptx.sreg.*", "mov.b64 r0, %*;"},
    {"barrier.cta.sync.aligned.all", "bar.sync.syncthreads a0;"},
    {"barrier.cta.red.and.aligned.all", "bar.red.and.syncthreads r0, A;"},
    {"barrier.cta.red.or.aligned.all", "bar.red.or.syncthreads r0, A;"},
    {"barrier.cta.red.popc.aligned.all", "bar.red.popc.syncthreads r0, A;"},
    {"barrier.cta.red.*", "barrier.red.*.intrinsic r0, A;"},
    {"barrier.*", "barrier.*.intrinsic A;"},
    {"bar.warp.sync", "bar.warp.sync a0;"},
    {"shfl.sync.*", "shfl.sync.* R, a1, a2, a3, a0;"},
    {"shfl.*", "shfl.* R, A;"},
    {"vote.all vote.any vote.uni vote.ballot", "* r0, a0;"},
    {"vote.*", "vote.* r0, a1, a0;"},
    {"match.any.sync.i32 match.all.sync.i32p", "*.b32 R, a1, a0;"},
    {"match.*", "match.*.b64 R, a1, a0;"},
    {"redux.sync.umin", "redux.sync.min.u32 r0, A;"},
    {"redux.sync.umax", "redux.sync.max.u32 r0, A;"},
    {"redux.*", "redux.*.s32 r0, A;"},
    {"elect.sync activemask", "* R, A;"},
    {"membar.*", "membar.*;"},
    {"fence.*", "fence.*;"},
    {"isspacep.*", "isspacep.* r0, a0;"},
    {"mapa*", "mapa.u64 r0, A;"},
    {"ldu.*", "ld.b@ r0, [a0];"},
    {"atomic.cas.gen.i.*", "atom.cas.*.b@ r0, [a0], a1, a2;"},
    {"atomic.add.gen.f.*", "atom.add.*.f@ r0, [a0], a1;"},
    {"atomic.*", "atom.*.s@ r0, [a0], a1;"},
    {"cp.async.ca.shared.global.4", "cp.async [a0], [a1], 4;"},
    {"cp.async.ca.shared.global.4.s", "cp.async [a0], [a1], 4, a2;"},
    {"cp.async.ca.shared.global.8", "cp.async [a0], [a1], 8;"},
    {"cp.async.ca.shared.global.8.s", "cp.async [a0], [a1], 8, a2;"},
    {"cp.async.ca.shared.global.16.s cp.async.cg.shared.global.16.s", "cp.async [a0], [a1], 16, a2;"},
    {"cp.async.ca.* cp.async.cg.*", "cp.async [a0], [a1], 16;"},
    {"cp.async.commit.group", "cp.async.commit_group;"},
    {"cp.async.wait.group", "cp.async.wait_group a0;"},
    {"cp.async.wait.all", "cp.async.wait_all;"},
    {"cp.async.mbarrier.*", "cp.async.mbarrier.* [a0];"},
    {"cp.async.bulk.commit.group", "cp.async.bulk.commit_group;"},
    {"cp.async.bulk.wait.group*", "cp.async.bulk.wait_group* a0;"},
    {"mbarrier.init*", "mbarrier.init A;"},
    {"mbarrier.inval*", "mbarrier.inval A;"},
    {"mbarrier.arrive mbarrier.arrive.shared", "mbarrier.arrive r0, A;"},
    {"mbarrier.arrive.noComplete*", "mbarrier.arrive.noComplete r0, A;"},
    {"mbarrier.arrive.drop mbarrier.arrive.drop.shared mbarrier.arrive.drop.noComplete*",
     "mbarrier.arrive_drop r0, A;"},
    {"mbarrier.test.wait mbarrier.test.wait.shared", "mbarrier.test_wait r0, A;"},
    {"ldmatrix.*", "ldmatrix.* R, [a0];"},
    {"stmatrix.*", "stmatrix.* [a0], V;"},
    {"mma.*", "mma.* R, A;"},
    {"mul24.i", "mul24.lo.s32 r0, A;"},
    {"mul24.ui", "mul24.lo.u32 r0, A;"},
    {"mulhi.u*", "mul.hi.u# r0, A;"},
    {"mulhi.*", "mul.hi.s# r0, A;"},
    {"prmt fns bmsk.clamp bmsk.wrap", "*.b32 r0, A;"},
    {"fmax.f fmax.d", "max.f# r0, A;"},
    {"fmin.f fmin.d", "min.f# r0, A;"},
    {"exit", "exit;"},
    {"griddepcontrol.*", "griddepcontrol.*;"},
    {"nanosleep prefetch* applypriority* discard* setmaxnreg* pm.event* sust.* compiler.*", ""},
});

constexpr auto kGeneric = std::to_array<Builtin>({
    {"__nv_min __nv_llmin llvm.smin.*", "min.s# r0, A;"},
    {"__nv_max __nv_llmax llvm.smax.*", "max.s# r0, A;"},
    {"__nv_umin __nv_ullmin llvm.umin.*", "min.u# r0, A;"},
    {"__nv_umax __nv_ullmax llvm.umax.*", "max.u# r0, A;"},
    {"__nv_abs __nv_llabs llvm.abs.*", "abs.s# r0, a0;"},
    {"__nv_popc __nv_popcll llvm.ctpop.*", "popc.b# r0, a0;"},
    {"__nv_clz __nv_clzll llvm.ctlz.*", "clz.b# r0, a0;"},
    {"llvm.cttz.*", "brev.b# r0, a0; clz.b# r0, r0;"},
    {"__nv_ffs __nv_ffsll", ".reg.b# t; .reg.pred p; brev.b# t, a0; clz.b# r0, t; add.u32 r0, r0, 1; "
                            "setp.eq.b# p, a0, 0; selp.b32 r0, 0, r0, p;"},
    {"__nv_brev __nv_brevll llvm.bitreverse.*", "brev.b# r0, a0;"},
    {"__nv_mul24", "mul24.lo.s32 r0, A;"},
    {"__nv_umul24", "mul24.lo.u32 r0, A;"},
    {"__nv_mulhi __nv_mul64hi", "mul.hi.s# r0, A;"},
    {"__nv_umulhi __nv_umul64hi", "mul.hi.u# r0, A;"},
    {"__nv_byte_perm", "prmt.b32 r0, a0, a1, a2 & 0x7777;"},
    {"llvm.bswap.i32 __nv_bswap32_impl", "prmt.b32 r0, a0, 0, 0x0123;"},
    {"llvm.fshl.i32", "shf.l.wrap.b32 r0, a1, a0, a2;"},
    {"llvm.fshr.i32", "shf.r.wrap.b32 r0, a1, a0, a2;"},
    {"llvm.uadd.with.overflow.*", "add.u# r0, A; setp.lt.u# r1, r0, a0;"},
    {"llvm.usub.with.overflow.*", "sub.u# r0, A; setp.lt.u# r1, A;"},
    {"__nv_float_as_int __nv_float_as_uint __nv_int_as_float __nv_uint_as_float __nv_double_as_longlong "
     "__nv_longlong_as_double __nv_associate_access_property_impl llvm.expect.* llvm.ptr.annotation.* "
     "llvm.launder.*",
     "mov.b# r0, a0;"},
    {"llvm.ptrmask.*", "and.b64 r0, A;"},
    {"__nv_double2loint", "mov.b64 {r0, _}, a0;"},
    {"__nv_double2hiint", "mov.b64 {_, r0}, a0;"},
    {"__nv_hiloint2double", "mov.b64 r0, {a1, a0};"},
    {"__nv_fmaxf __nv_fmax llvm.maxnum.* llvm.maximum*", "max.f# r0, A;"},
    {"__nv_fminf __nv_fmin llvm.minnum.* llvm.minimum*", "min.f# r0, A;"},
    {"__nv_fadd_rn __nv_dadd_rn", "add.f# r0, A;"},
    {"__nv_fmul_rn __nv_dmul_rn", "mul.f# r0, A;"},
    {"__nv_fmaf __nv_fma __nv_fmaf_rn __nv_fma_rn llvm.fma.* llvm.fmuladd.*", "fma.f# r0, A;"},
    {"__nv_isClusterShared_impl", "isspacep.shared::cluster r0, a0;"},
    {"__nv_isGridConstant_impl", "isspacep.param r0, a0;"},
    {"llvm.is.constant.*", "mov.pred r0, 0;"},
    {"llvm.readcyclecounter llvm.readsteadycounter", "mov.b64 r0, %clock64;"},
    {"llvm.trap llvm.ubsantrap __assertfail __assert_fail", "trap;"},
    {"llvm.debugtrap llvm.var.annotation.* llvm.prefetch.* llvm.lifetime.* llvm.invariant.end* "
     "llvm.stackrestore*",
     ""},
});

std::string numbered(char letter, size_t first, size_t end) {
  std::string list;
  for (size_t index = first; index < end; ++index)
    list += (list.empty() ? "" : ", ") + (letter + std::to_string(index));
  return list;
}

std::string fillIn(llvm::StringRef ptx, llvm::StringRef ending, Signature signature) {
  std::string text;
  for (const char c : ptx)
    switch (c) {
    case '*': text += ending; break;
    case '#': text += std::to_string(signature.width); break;
    case '@': text += std::to_string(signature.resultWidth); break;
    case 'R': text += "{" + numbered('r', 0, signature.results) + "}"; break;
    case 'V': text += "{" + numbered('a', 1, signature.arguments) + "}"; break;
    case 'A':
      if (signature.arguments == 0 && llvm::StringRef(text).ends_with(", "))
        text.resize(text.size() - 2);
      text += numbered('a', 0, signature.arguments);
      break;
    default: text += c;
    }
  return text;
}

std::optional<std::string> lookUp(llvm::ArrayRef<Builtin> table, llvm::StringRef name, Signature signature) {
  for (const Builtin &builtin : table)
    for (llvm::StringRef pattern : llvm::split(builtin.names, ' ')) {
      if (pattern == name)
        return fillIn(builtin.ptx, name, signature);
      if (pattern.consume_back("*") && name.starts_with(pattern))
        return fillIn(builtin.ptx, name.drop_front(pattern.size()), signature);
    }
  return std::nullopt;
}

/// A store's stride comes after a number of values that depends on the tile.
std::string ptxOfTileAccess(llvm::StringRef name, Signature signature) {
  if (name.contains(".mma."))
    return fillIn("* R, A;", name, signature);
  const std::string stride = name.contains(".stride") ? ", a" + std::to_string(signature.arguments - 1) : "";
  return fillIn(name.contains(".load.") ? "* R, [a0]" : "* [a0], a1", name, signature) + stride + ";";
}

} // namespace

bool mayBeBuiltin(llvm::StringRef name) {
  if (name.starts_with("llvm."))
    return !name.starts_with("llvm.mem");
  return name.starts_with("__nv_") || name.starts_with("__assert");
}

std::optional<std::string> ptxOfBuiltin(llvm::StringRef name, Signature signature) {
  if (!name.consume_front("llvm.nvvm."))
    return lookUp(kGeneric, name, signature);
  return name.starts_with("wmma.") ? ptxOfTileAccess(name, signature) : lookUp(kNvvm, name, signature);
}

} // namespace warpcheck::ptx
