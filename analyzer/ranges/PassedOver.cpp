#include "analyzer/ranges/PassedOver.h"

#include "analyzer/ranges/HostCuts.h"
#include "analyzer/ranges/Products.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::ranges {
namespace {

using model::Op;
using model::OpKind;

/// Whether the operation can lose high bits, with any arguments.
bool canWrap(const Dataflow &flow, Layout &layout, OpId id) {
  const Op &op = flow.kernel.ops[id];
  if (op.width > 32 || op.width == 1)
    return false;
  if (const Induction *induction = flow.induction(id))
    return extentAddedBy(flow, *induction) != kNone;
  const auto exceedsInt = [&](OpId value) {
    const smt::Range range = layout.valueOf(value).range();
    return range.lo < INT32_MIN || range.hi > INT32_MAX;
  };
  if (op.kind == OpKind::Trunc)
    return flow.kernel.ops[op.input()].width > 32 && exceedsInt(op.input());
  return isProduct(op) && (op.width < 32 || exceedsInt(id));
}

} // namespace

void recordPassedOver(const Dataflow &flow, Layout &layout, llvm::ArrayRef<model::Launch> launches,
                      llvm::ArrayRef<Candidate> candidates, model::Recorder &ledger) {
  llvm::DenseSet<OpId> judged;
  for (const Candidate &candidate : candidates)
    judged.insert(candidate.value);
  llvm::SetVector<OpId> sources;
  for (const TensorAccess &access : layout.accesses())
    sources.insert(access.address);
  for (size_t next = 0; next < sources.size(); ++next) {
    const OpId id = sources[next];
    sources.insert_range(inputsOf(flow, id));
    // A bound that wraps lets its index run too far, or not at all.
    if (flow.has(id, kGrowing | kLane))
      for (const OpId user : flow.users(id))
        if (flow.kernel.ops[user].is(model::kCompares))
          sources.insert_range(flow.kernel.ops[user].operands);
    if (!judged.contains(id) && (canWrap(flow, layout, id) || isCutBySome(flow.kernel, launches, id)))
      ledger.record(model::Reason::SmallOffset, flow.kernel.ops[id].site);
  }
}

} // namespace warpcheck::ranges
