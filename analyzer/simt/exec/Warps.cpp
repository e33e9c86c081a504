#include "analyzer/simt/exec/Warps.h"

namespace warpcheck::simt {

using model::Op;
using model::OpKind;

Warps::Warps(const Setup &setup)
    : setup(setup), plan(setup.plan), kernel(setup.kernel),
      perBlock(llvm::divideCeil(setup.scenario.threads(), kWarpSize)), slots(kernel.ops.size()),
      warps(size_t{perBlock} * setup.scenario.blocks()) {
  uint32_t used = 0;
  for (const unsigned id : plan.needsResult.set_bits())
    slots[id] = ++used;
  for (const auto [index, warp] : llvm::enumerate(warps)) {
    warp.index = index;
    warp.rank = index / perBlock;
    warp.registers.resize(used + 1);
    startWarp(warp);
  }
}

void Warps::startWarp(Warp &warp) {
  const unsigned first = warp.thread(0) % threadsPerBlock();
  warp.live = llvm::maskTrailingOnes<LaneMask>(std::min(kWarpSize, setup.scenario.threads() - first));
  warp.loops.resize(kernel.loops.size());
  warp.lastBarrier.fill(kNone);
  warp.ready.push_back({0, 0, warp.live, Lanes(smt::kTrue), 0});
  for (const unsigned id : plan.needsResult.set_bits()) {
    const Op &op = kernel.ops[id];
    Lanes &value = warp.registers[slots[id]].value;
    if (op.kind == OpKind::Constant)
      value = Lanes(Term::constant(op.immediate));
    else if (op.kind == OpKind::Argument)
      value = Lanes(setup.scenario.argument(op.immediate, 0, op.width));
    else if (op.kind == OpKind::ObjectAddress)
      value = Lanes(Term::constant(setup.addresses.addressOf(op.immediate, warp.rank)));
    else if (op.kind == OpKind::Special && op.as<model::Special>() == model::Special::Clock)
      value = Lanes(setup.machine.approximation(smt::kTrue, Term::constant(id), smt::Range::ofUnsigned(31)));
    else if (op.kind == OpKind::Special)
      value = specialFor(warp, id);
  }
}

/// Shares the first warp's table where it can, so that what is computed from it is shared too.
Lanes Warps::specialFor(const Warp &warp, OpId id) {
  const unsigned first = warp.thread(0) % threadsPerBlock();
  Lanes own = Lanes::generate(warp.live, [&](unsigned lane) {
    return setup.scenario.special(kernel.ops[id].as<model::Special>(), first + lane, warp.rank);
  });
  if (warp.index == 0 || own.isUniform())
    return own;
  const Lanes &leading = read(warps.front(), id);
  const Lanes shifted = leading.plus(own[0].offset - leading[0].offset);
  const auto agree = [&](unsigned lane) { return own[lane] == shifted[lane]; };
  return llvm::all_of(llvm::seq(kWarpSize), agree) ? shifted : own;
}

void Warps::assign(const Warp &warp, Register &target, const Lanes &value, LaneMask lanes) {
  const LaneMask kept = target.defined & warp.live & ~lanes;
  if (kept == 0)
    target.value = value;
  else if (!target.value.identicalTo(value))
    target.value = Lanes::generate(
        kept | lanes, [&](unsigned lane) { return hasLane(lanes, lane) ? value[lane] : target.value[lane]; });
  target.defined = kept | lanes;
}

void Warps::write(Warp &warp, OpId id, const Lanes &value, LaneMask lanes) {
  if (slots[id] != 0)
    assign(warp, warp.registers[slots[id]], value, lanes);
}

Iterations Warps::iterationsAt(const Warp &warp, BlockId block, unsigned lane) const {
  Iterations iterations{};
  for (uint32_t loop = kernel.blocks[block].loop; loop != kNone; loop = kernel.loops[loop].parent)
    if (const unsigned depth = plan.loops[loop].depth; depth < iterations.size())
      iterations[depth] = warp.loops[loop].iteration[lane];
  return iterations;
}

} // namespace warpcheck::simt
