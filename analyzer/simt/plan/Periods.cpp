#include "analyzer/simt/plan/Periods.h"

#include "analyzer/model/Induction.h"

#include <llvm/ADT/SetVector.h>

#include <numeric>

namespace warpcheck::simt {
namespace {

using model::Op;
using model::OpKind;

constexpr int64_t kLongestPeriod = 64;

class PeriodFinder {
public:
  PeriodFinder(const Plan &plan, uint32_t index)
      : plan(plan), kernel(plan.kernel), index(index), loop(kernel.loops[index]) {}

  unsigned run() {
    for (BlockId block = loop.header; block <= loop.last; ++block)
      if (!addUsesIn(block))
        return 0;
    // Following one adds more.
    for (size_t next = 0; next < uses.size();)
      if (const auto [id, modulus] = uses[next++]; !follow(id, modulus))
        return 0;
    return period <= kLongestPeriod ? period : 0;
  }

private:
  bool addUsesIn(BlockId id) {
    for (const OpId member : plan.blocks[id].ops) {
      const Op &op = kernel.ops[member];
      const auto isTracked = [&](unsigned object) { return plan.trackedObjects[object]; };
      if (op.is(model::kWrites) && llvm::any_of(plan.pointsTo.objects(op.address()).set_bits(), isTracked))
        return false;
      for (const OpId pointer : op.accessedPointers())
        if (plan.pointsTo.mayBeIn(pointer, model::Space::Shared))
          uses.insert({pointer, 0});
    }
    const model::Block &block = kernel.blocks[id];
    if (plan.blocks[id].branch != BranchKind::Skipped &&
        llvm::all_of(block.successors, [&](BlockId next) { return loop.contains(next); }))
      uses.insert({block.condition, 0});
    return true;
  }

  int64_t modulusOf(const Op &op) const {
    if (op.kind != OpKind::And && op.kind != OpKind::URem && op.kind != OpKind::SRem)
      return 0;
    const Op &right = kernel.ops[op.right()];
    if (right.kind != OpKind::Constant || right.immediate <= 0 || right.immediate > kLongestPeriod)
      return 0;
    return op.kind == OpKind::And ? static_cast<int64_t>(llvm::NextPowerOf2(right.immediate))
                                  : right.immediate;
  }

  /// `modulus` is 0 where the whole value matters.
  bool follow(OpId id, int64_t modulus) {
    const Op &op = kernel.ops[id];
    if (op.block == kNone || !loop.contains(op.block))
      return true;
    if (model::loopCarrying(kernel, id) == index) {
      period = std::min(std::lcm(period, modulus), kLongestPeriod + 1);
      return modulus != 0 &&
             model::inductionOf(kernel, id, [&](OpId load) { return !kernel.ops[load].isStrong(); });
    }
    if (!op.is(model::kPure) && (op.kind != OpKind::Load || op.isStrong()))
      return false;
    const bool isPolynomial = op.kind == OpKind::Add || op.kind == OpKind::Sub || op.kind == OpKind::Mul;
    for (const OpId operand : op.operands)
      uses.insert({operand, isPolynomial ? modulus : modulusOf(op)});
    return true;
  }

  const Plan &plan;
  const model::Kernel &kernel;
  uint32_t index;
  const model::Loop &loop;
  llvm::SetVector<std::pair<OpId, int64_t>> uses;
  int64_t period = 1;
};

} // namespace

unsigned periodOf(const Plan &plan, uint32_t loop) { return PeriodFinder(plan, loop).run(); }

} // namespace warpcheck::simt
