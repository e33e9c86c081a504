#include "analyzer/ranges/Widening.h"

#include "analyzer/model/Operands.h"
#include "analyzer/ranges/Products.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;

namespace {

/// Whether the result is about as large as its operands.
bool passesOn(const Op &op) {
  return op.is(model::kCasts) ||
         llvm::is_contained({OpKind::Add, OpKind::Sub, OpKind::PointerAdd, OpKind::Phi, OpKind::SMin,
                             OpKind::SMax, OpKind::UMin, OpKind::UMax},
                            op.kind);
}

class Collector {
public:
  Collector(const Dataflow &flow, const Candidate &candidate)
      : flow(flow), kernel(flow.kernel), candidate(candidate),
        offset(candidate.bounded != kNone ? candidate.bounded : candidate.value) {}

  std::vector<OpId> run() {
    operations.insert(candidate.op);
    if (!candidate.narrows() || candidate.bounded != kNone)
      addInnerOffsets();
    if (candidate.kind != Candidate::Kind::NarrowedStride)
      addStepsAndBounds();
    return operations.takeVector();
  }

private:
  /// An offset that goes into the product would be the next to wrap.
  void addInnerOffsets() {
    llvm::SetVector<OpId> slice;
    slice.insert(offset);
    const bool isFlat = candidate.bounded != kNone || candidate.kind == Candidate::Kind::Counter;
    for (size_t next = 0; next < slice.size(); ++next) {
      const OpId id = slice[next];
      const Op &op = kernel.ops[id];
      if (op.width != 32 || !flow.has(id, kGrowing))
        continue;
      const bool byExtent = llvm::any_of(op.operands, [&](OpId operand) {
        return flow.has(operand, kExtent) && !flow.has(operand, kGrowing);
      });
      if (isProduct(op) && (byExtent || isFlat || candidate.factorKind != Candidate::Factor::Extent))
        operations.insert(id);
      if (const Induction *counter = flow.induction(id); counter != nullptr && candidate.bounded != kNone)
        operations.insert(counter->update);
      if (isProduct(op) || op.kind == OpKind::Add || op.kind == OpKind::Sub || op.kind == OpKind::Phi)
        slice.insert_range(op.operands);
    }
  }

  /// What the offset advances by, and what it is compared with, are as large as it is.
  void addStepsAndBounds() {
    llvm::SetVector<OpId> sums;
    sums.insert(offset);
    for (size_t next = 0; next < sums.size(); ++next) {
      const OpId id = sums[next];
      if (flow.isLoopVariable(id))
        addSteps(id);
      for (const OpId user : flow.users(id)) {
        const Op &op = kernel.ops[user];
        if (op.is(model::kInequality))
          addSpans(otherOperand(op, id));
        else if (passesOn(op))
          sums.insert(user);
      }
    }
  }

  void addSteps(OpId variable) {
    if (const Induction *induction = flow.induction(variable))
      for (const auto &[step, coefficient] : induction->step)
        addSpans(step);
  }

  /// The 32-bit products among the addends of `value` that can be the size of a tensor or of the grid.
  void addSpans(OpId value) {
    llvm::SetVector<OpId> terms;
    terms.insert(value);
    for (size_t next = 0; next < terms.size(); ++next) {
      const OpId id = terms[next];
      const Op &op = kernel.ops[id];
      if (isProduct(op) && op.width == 32 && op.site != kNone && isSpan(id))
        operations.insert(id);
      if (isProduct(op) || (passesOn(op) && op.kind != OpKind::Phi))
        terms.insert_range(op.operands);
    }
  }

  bool isSpan(OpId product) const {
    if (flow.has(product, kLane | kGrowing))
      return false;
    const Op &op = kernel.ops[product];
    const auto isGridSize = [&](OpId operand) {
      return kernel.ops[operand].isSpecial(model::Special::GridDimX);
    };
    const auto isSize = [&](OpId operand) {
      return flow.has(operand, kExtent) || operations.contains(operand);
    };
    return op.kind == OpKind::Mul &&
           (llvm::any_of(op.operands, isGridSize) || llvm::all_of(op.operands, isSize));
  }

  const Dataflow &flow;
  const model::Kernel &kernel;
  const Candidate &candidate;
  OpId offset;
  llvm::SetVector<OpId, std::vector<OpId>> operations;
};

} // namespace

std::vector<OpId> operationsToWiden(const Dataflow &flow, const Candidate &candidate) {
  return Collector(flow, candidate).run();
}

} // namespace warpcheck::ranges
