#include "analyzer/model/Induction.h"

#include "analyzer/model/Operands.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warpcheck::model {
namespace {

/// Of a loop that only its header leaves, by testing a counter that rises from one constant to another.
std::optional<int64_t> iterationsOf(const Kernel &kernel, const Loop &loop) {
  const auto staysInside = [&](const Block &block) {
    return llvm::all_of(block.successors,
                        [&](BlockId next) { return loop.contains(next) || kernel.blocks[next].traps; });
  };
  const Block &header = kernel.blocks[loop.header];
  if (header.condition == kNone || !loop.contains(header.successors.front()) ||
      !llvm::all_of(llvm::ArrayRef(kernel.blocks).slice(loop.header + 1, loop.last - loop.header),
                    staysInside))
    return std::nullopt;
  const Op &test = kernel.ops[header.condition];
  if (!test.is(kInequality) || kernel.ops[test.left()].block != loop.header)
    return std::nullopt;
  const std::optional<Induction> counter = inductionOf(kernel, test.left(), [](OpId) { return false; });
  // So that nothing wraps, even in a byte.
  const auto isSmall = [&](OpId id) {
    const Op &op = kernel.ops[id];
    return op.kind == OpKind::Constant && op.immediate >= 0 && op.immediate < int64_t{1} << (op.width / 2);
  };
  if (!counter || counter->step.size() != 1 || counter->step[0].second != 1 ||
      !llvm::all_of(std::array{counter->start, counter->step[0].first, test.right()}, isSmall))
    return std::nullopt;
  const int64_t step = kernel.ops[counter->step[0].first].immediate;
  const int64_t span = kernel.ops[test.right()].immediate - kernel.ops[counter->start].immediate +
                       (test.kind == OpKind::SLe || test.kind == OpKind::ULe ? 1 : 0);
  return step > 0 && span > 0 ? std::optional(llvm::divideCeilSigned(span, step)) : std::nullopt;
}

/// Adds to the step all that a loop inside `loop` adds to its variable `phi`, and gives the value that this
/// starts from, or kNone.
OpId passInnerLoop(const Kernel &kernel, OpId phi, const Loop &loop, IsSteady isSteady,
                   Induction &induction) {
  const Loop &inner = kernel.loops[loopCarrying(kernel, phi)];
  if (inner.header == loop.header || !loop.contains(inner.header))
    return kNone;
  const std::optional<int64_t> iterations = iterationsOf(kernel, inner);
  const std::optional<Induction> within = iterations ? inductionOf(kernel, phi, isSteady) : std::nullopt;
  if (!within)
    return kNone;
  for (auto [addend, coefficient] : within->step) {
    if (!isInvariant(kernel, addend, loop, isSteady) ||
        llvm::MulOverflow(coefficient, *iterations, coefficient) != 0)
      return kNone;
    induction.step.emplace_back(addend, coefficient);
  }
  if (kernel.ops[induction.update].kind == OpKind::Phi)
    induction.update = within->update;
  return within->start;
}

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
    if (loopCarrying(kernel, value) != kNone) {
      value = passInnerLoop(kernel, value, loop, isSteady, induction);
      if (value == kNone)
        return false;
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
