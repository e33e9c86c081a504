#include "analyzer/model/Induction.h"

#include "analyzer/model/Operands.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::model {
namespace {

/// Whether the update is `phi` plus invariant addends, which go into the step.
bool findStep(const Kernel &kernel, OpId phi, const Loop &loop, IsSteady isSteady, Induction &induction) {
  for (OpId value = induction.update; value != phi;) {
    const Op &op = kernel.ops[value];
    const bool forwards =
        op.kind == OpKind::Phi && loopCarrying(kernel, value) == kNone && llvm::all_equal(op.operands);
    if (forwards || (op.is(kCasts) && op.width >= 32)) {
      value = op.operands.front();
      continue;
    }
    if (op.kind != OpKind::Add && op.kind != OpKind::Sub && op.kind != OpKind::PointerAdd)
      return false;
    value = op.operands.front();
    OpId addend = op.operands.back();
    if (op.kind == OpKind::Add && isInvariant(kernel, value, loop, isSteady))
      std::swap(value, addend);
    if (!isInvariant(kernel, addend, loop, isSteady))
      return false;
    induction.step.emplace_back(addend, op.kind == OpKind::PointerAdd ? op.immediate
                                        : op.kind == OpKind::Sub      ? -1
                                                                      : 1);
  }
  return true;
}

} // namespace

uint32_t loopCarrying(const Kernel &kernel, OpId value) {
  const Op &op = kernel.ops[value];
  const uint32_t loop = op.kind == OpKind::Phi && op.block != kNone ? kernel.blocks[op.block].loop : kNone;
  return loop != kNone && kernel.loops[loop].header == op.block ? loop : kNone;
}

llvm::SmallVector<uint32_t, 4> loopsAround(const Kernel &kernel, BlockId block) {
  llvm::SmallVector<uint32_t, 4> loops;
  for (uint32_t loop = kernel.blocks[block].loop; loop != kNone; loop = kernel.loops[loop].parent)
    loops.push_back(loop);
  std::ranges::reverse(loops);
  return loops;
}

bool isInvariant(const Kernel &kernel, OpId value, const Loop &loop, IsSteady isSteady) {
  bool invariant = true;
  walkOperands(kernel, value, [&](OpId id) {
    const Op &op = kernel.ops[id];
    if (!invariant || op.block == kNone || !loop.contains(op.block))
      return false;
    invariant = op.kind == OpKind::Load ? isSteady(id) : op.is(kPure) && op.kind != OpKind::Phi;
    return invariant;
  });
  return invariant;
}

std::optional<Induction> inductionOf(const Kernel &kernel, OpId value, IsSteady isSteady) {
  const uint32_t number = loopCarrying(kernel, value);
  if (number == kNone)
    return std::nullopt;
  const Loop &loop = kernel.loops[number];
  llvm::SmallVector<OpId, 2> starts;
  llvm::SmallVector<OpId, 2> updates;
  for (const auto [from, operand] :
       llvm::zip(kernel.blocks[loop.header].predecessors, kernel.ops[value].operands))
    (loop.contains(from) ? updates : starts).push_back(operand);
  if (starts.empty() || updates.empty() || !llvm::all_equal(starts) || !llvm::all_equal(updates))
    return std::nullopt;
  Induction found{starts.front(), updates.front()};
  return findStep(kernel, value, loop, isSteady, found) ? std::optional(std::move(found)) : std::nullopt;
}

} // namespace warpcheck::model
