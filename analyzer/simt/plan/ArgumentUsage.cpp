// Reads from a kernel's code what it expects of its arguments.
#include "analyzer/model/Induction.h"
#include "analyzer/simt/plan/Plan.h"

#include <llvm/ADT/SetVector.h>

#include <numeric>

namespace warpcheck::simt {
namespace {

using model::Op;
using model::OpKind;

/// The `size` of a mask `size - 1`. It may have been halved or doubled on the way, in a loop or not.
std::optional<model::Slot> sizeBehindMask(const model::Kernel &kernel, const Op &mask) {
  if (mask.kind != OpKind::Sub && mask.kind != OpKind::Add)
    return std::nullopt;
  const Op &one = kernel.ops[mask.right()];
  if (one.kind != OpKind::Constant || one.immediate != (mask.kind == OpKind::Sub ? 1 : -1))
    return std::nullopt;
  OpId id = mask.left();
  for (unsigned step = 0; step < 4 && !slotOf(kernel, id); ++step) {
    const Op &op = kernel.ops[id];
    if (op.kind == OpKind::Phi) // the value from before the loop; arguments have no block, and come first
      id = *llvm::min_element(
          op.operands, [&](OpId a, OpId b) { return kernel.ops[a].block + 1 < kernel.ops[b].block + 1; });
    else if (op.kind == OpKind::UDiv || op.kind == OpKind::SDiv || op.is(model::kShifts))
      id = op.left();
  }
  return slotOf(kernel, id);
}

/// The lowest value that a comparison with `bound` shows its author to expect.
int64_t lowestExpected(const Op &comparison, bool boundOnRight, int64_t bound) {
  if (comparison.kind == OpKind::Eq || comparison.kind == OpKind::Ne)
    return bound;
  const bool strict = comparison.kind == OpKind::SLt || comparison.kind == OpKind::ULt;
  const int64_t lowest = strict == boundOnRight ? bound - 1 : bound;
  const bool isUnsigned = comparison.kind == OpKind::ULt || comparison.kind == OpKind::ULe;
  return isUnsigned ? (lowest == 0 ? 0 : 1) : lowest;
}

void surveyComparisons(Plan &plan) {
  const model::Kernel &kernel = plan.kernel;
  for (OpId id = 0; id < kernel.ops.size(); ++id) {
    const Op &op = kernel.ops[id];
    if ((op.kind == OpKind::Load || op.kind == OpKind::Argument) && plan.needsResult[id])
      if (const auto slot = slotOf(kernel, id)) {
        ArgumentUsage &use = plan.usage[*slot];
        use.isInSlice = true;
        use.isFloat |= op.has(model::kFloat);
        use.isPointer |= op.has(model::kPointer);
      }
    const bool compares = op.is(model::kCompares);
    if (!compares && op.kind != OpKind::And && op.kind != OpKind::URem)
      continue;
    for (const size_t side : {0, 1}) {
      const Op &other = kernel.ops[op.operands[1 - side]];
      const auto slot = other.kind == OpKind::Constant ? slotOf(kernel, op.operands[side]) : std::nullopt;
      if (!slot)
        continue;
      ArgumentUsage &use = plan.usage[*slot];
      if (compares)
        use.lowest =
            std::min(use.lowest, std::max<int64_t>(lowestExpected(op, side == 0, other.immediate), -128));
      else
        use.testsAlignment = true;
    }
  }
}

/// Notes the arguments that decide whether barriers are met at all.
void surveyBranches(Plan &plan) {
  const model::Kernel &kernel = plan.kernel;
  for (const auto [id, block] : llvm::enumerate(kernel.blocks)) {
    if (plan.blocks[id].branch != BranchKind::Deciding || block.condition == kNone ||
        !kernel.ops[block.condition].is(model::kCompares))
      continue;
    const Op &test = kernel.ops[block.condition];
    const bool goesOn =
        llvm::none_of(block.successors, [&](BlockId next) { return plan.blocks[next].onlyExits; });
    for (const size_t side : {0, 1}) {
      const auto slot = slotOf(kernel, test.operands[side]);
      const OpId other = model::withoutCasts(kernel, test.operands[1 - side]);
      if (slot && model::loopCarrying(kernel, other) != kNone)
        plan.usage[*slot].boundsLoop = true;
      else if (slot && goesOn && (test.kind == OpKind::SLt || test.kind == OpKind::SLe) &&
               kernel.ops[other].isZero())
        plan.usage[*slot].signPicksBarriers = true;
    }
  }
}

/// Finds the row lengths that keep vector accesses aligned: hardware faults on `*(float4 *)(p + row * n)`
/// unless `n` is a multiple of 4.
class RowSurvey {
public:
  explicit RowSurvey(Plan &plan)
      : plan(plan), kernel(plan.kernel), varying(model::computedFrom(kernel, [&](OpId id) {
          const Op &op = kernel.ops[id];
          return op.kind == OpKind::Special || (!op.is(model::kPure) && !slotOf(kernel, id));
        })) {}

  void run() {
    for (BlockId block = 0; block < kernel.blocks.size(); ++block)
      for (const OpId id : kernel.blocks[block].ops) {
        const Op &op = kernel.ops[id];
        if ((op.kind != OpKind::Load && op.kind != OpKind::Store && op.kind != OpKind::Copy) ||
            op.mode < kNarrowestVector || isChosenByHost(block))
          continue;
        for (const OpId address : op.accessedPointers())
          if (plan.pointsTo.objects(address).none())
            require(address, int64_t{1} << std::min(op.mode, kWidestVector), kDeepestAddress);
      }
  }

private:
  static constexpr uint8_t kNarrowestVector = 2;
  static constexpr uint8_t kWidestVector = 4;
  static constexpr unsigned kDeepestAddress = 10;

  /// A kernel with a path for unaligned rows tests a flag, a size or an address first.
  bool isChosenByHost(BlockId block) const {
    const auto testsAlignment = [&](OpId condition) {
      bool tests = !varying[condition] && !testsForNull(kernel.ops[condition]);
      walkOperands(kernel, condition, [&](OpId id) {
        const Op &op = kernel.ops[id];
        const bool takesLowBits =
            (op.kind == OpKind::And && op.width > 1) || op.kind == OpKind::URem || op.kind == OpKind::SRem;
        tests |= takesLowBits && dependsOnArguments(op.left());
        return !tests && op.kind != OpKind::Phi && op.is(model::kPure);
      });
      return tests;
    };
    llvm::SetVector<BlockId> branches(llvm::from_range, plan.controllers[block]);
    for (size_t next = 0; next < branches.size(); ++next) {
      if (const OpId condition = kernel.blocks[branches[next]].condition;
          condition != kNone && !isLoopTest(branches[next]) && testsAlignment(condition))
        return true;
      branches.insert_range(plan.controllers[branches[next]]);
    }
    return false;
  }

  /// That is about an optional tensor, and not about its rows.
  bool testsForNull(const Op &test) const {
    return test.is(model::kCompares) && kernel.ops[test.left()].has(model::kPointer) &&
           kernel.ops[test.right()].kind == OpKind::Constant;
  }

  bool isLoopTest(BlockId block) const {
    const uint32_t loop = kernel.blocks[block].loop;
    return loop != kNone && kernel.loops[loop].header == block;
  }

  bool dependsOnArguments(OpId root) const {
    bool depends = false;
    walkOperands(kernel, root, [&](OpId id) { return !(depends |= slotOf(kernel, id).has_value()); });
    return depends;
  }

  /// With another size among its factors, either of the two could be the multiple.
  bool isPlainRow(OpId id) const {
    const Op &op = kernel.ops[withoutCasts(kernel, id)];
    return varying[id] && op.kind != OpKind::Mul && op.kind != OpKind::Shl && op.is(model::kPure);
  }

  /// Notes what makes each addend of `id` a multiple of `alignment`.
  void require(OpId id, int64_t alignment, unsigned depth) {
    const Op &op = kernel.ops[withoutCasts(kernel, id)];
    if (alignment == 1 || depth == 0)
      return;
    if (op.kind == OpKind::Add) {
      require(op.left(), alignment, depth - 1);
      require(op.right(), alignment, depth - 1);
    } else if (op.kind == OpKind::PointerAdd) {
      require(op.base(), alignment, depth - 1);
      require(op.index(), alignment / std::gcd(alignment, op.immediate), depth - 1);
    } else if (op.kind == OpKind::Phi && isLoopTest(op.block)) {
      // A pointer that walks along a row is aligned where it starts.
      for (const auto [source, start] : llvm::zip(kernel.blocks[op.block].predecessors, op.operands))
        if (source < op.block && op.has(model::kPointer))
          require(start, alignment, depth - 1);
    }
    for (size_t side = 0; op.kind == OpKind::Mul && side < 2; ++side) {
      const OpId other = op.operands[1 - side];
      if (const Op &factor = kernel.ops[op.operands[side]]; factor.kind == OpKind::Constant)
        require(other, alignment / std::gcd(alignment, factor.immediate), depth - 1);
      else if (const auto slot = slotOf(kernel, op.operands[side]); slot && isPlainRow(other))
        plan.usage[*slot].multipleOf = std::max(plan.usage[*slot].multipleOf, alignment);
    }
  }

  Plan &plan;
  const model::Kernel &kernel;
  llvm::BitVector varying; ///< between threads or blocks
};

} // namespace

void surveyArguments(Plan &plan) {
  surveyComparisons(plan);
  surveyBranches(plan);
  RowSurvey(plan).run();
  for (const unsigned id : plan.needsResult.set_bits())
    if (const Op &op = plan.kernel.ops[id]; op.kind == OpKind::And)
      for (const OpId mask : op.operands)
        if (const auto slot = sizeBehindMask(plan.kernel, plan.kernel.ops[mask]))
          plan.usage[*slot].masksBelow = true;
}

} // namespace warpcheck::simt
