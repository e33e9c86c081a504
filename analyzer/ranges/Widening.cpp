#include "analyzer/ranges/Widening.h"

#include "analyzer/ranges/Products.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;

std::vector<OpId> operationsToWiden(const Dataflow &flow, const Candidate &candidate) {
  std::vector<OpId> operations{candidate.op};
  if (candidate.narrows() && candidate.bounded == kNone)
    return operations;
  // An offset that goes into the product would be the next to wrap.
  llvm::SetVector<OpId> slice;
  slice.insert(candidate.bounded != kNone ? candidate.bounded : candidate.value);
  const bool isFlat = candidate.bounded != kNone || candidate.kind == Candidate::Kind::Counter;
  for (size_t next = 0; next < slice.size(); ++next) {
    const OpId id = slice[next];
    const Op &op = flow.kernel.ops[id];
    if (op.width != 32 || !flow.has(id, kGrowing))
      continue;
    const bool byExtent = isProduct(op) && llvm::any_of(op.operands, [&](OpId operand) {
                            return flow.has(operand, kExtent) && !flow.has(operand, kGrowing);
                          });
    const bool isIndexOfSmallFactor =
        isProduct(op) && (isFlat || candidate.factorKind != Candidate::Factor::Extent);
    if (id != candidate.op && (byExtent || isIndexOfSmallFactor))
      operations.push_back(id);
    if (isProduct(op) || op.kind == OpKind::Add || op.kind == OpKind::Sub || op.kind == OpKind::Phi)
      slice.insert_range(op.operands);
  }
  return operations;
}

} // namespace warpcheck::ranges
