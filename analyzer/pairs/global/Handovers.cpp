#include "analyzer/pairs/global/Handovers.h"

#include "analyzer/model/Induction.h"
#include "analyzer/publication/Traffic.h"

namespace warpcheck::pairs {

using model::Op;
using model::OpId;
using model::OpKind;

namespace {

/// The operations that some branch depends on, through shared memory too.
llvm::BitVector decidingOperations(const model::Kernel &kernel, const model::PointsTo &pointsTo) {
  llvm::BitVector deciding(kernel.ops.size());
  llvm::SmallVector<OpId> pending;
  for (const model::Block &block : kernel.blocks)
    if (block.condition != model::kNone)
      pending.push_back(block.condition);
  for (const Op &op : kernel.ops)
    if (op.kind == OpKind::Store && op.has(model::Role::Value) && !pointsTo.mayBeGlobal(op.address()))
      pending.push_back(op.value());
  while (!pending.empty())
    if (const OpId id = pending.pop_back_val(); !deciding[id] && !kernel.ops[id].has(model::kFloat)) {
      deciding.set(id);
      llvm::append_range(pending, kernel.ops[id].operands);
    }
  return deciding;
}

} // namespace

Handovers::Handovers(const model::Kernel &kernel, const publication::Order &order)
    : kernel(kernel), order(order) {
  const model::PointsTo pointsTo(kernel);
  const llvm::BitVector deciding = decidingOperations(kernel, pointsTo);
  for (const model::Block &block : kernel.blocks)
    for (const OpId id : block.ops) {
      const Op &op = kernel.ops[id];
      const bool isStrong = op.is(model::kScalarAccess) && op.isStrong();
      const bool mayReachOtherBlocks =
          op.kind == OpKind::Unmodelled || op.kind == OpKind::ClusterWait || op.kind == OpKind::MbarrierWait;
      if (mayReachOtherBlocks || (isStrong && op.is(model::kReads) && deciding[id]))
        (mayReachOtherBlocks || pointsTo.mayBeGlobal(op.address()) ? waits : waitsInBlock).push_back(id);
      if (mayReachOtherBlocks || (isStrong && op.is(model::kWrites)) || op.kind == OpKind::Fence)
        signals.push_back(id);
    }
  if (publication::Traffic::mayObserveFlags(kernel, pointsTo))
    for (const publication::Traffic traffic(kernel, pointsTo);
         const publication::Observation &flag : traffic.observations)
      waits.push_back(flag.access->id);
}

bool Handovers::canFollow(OpId earlier, OpId later) const {
  const auto loops = model::loopsAround(kernel, kernel.ops[earlier].block);
  return earlier == later || order.precedes(earlier, later) ||
         (!loops.empty() && kernel.loops[loops.front()].contains(kernel.ops[later].block));
}

/// Two accesses after the same wait are ordered by it only if it is a lock, which has to be given back.
bool Handovers::mayOrder(OpId a, OpId b, bool inOneBlock) const {
  const bool signalFollows =
      llvm::any_of(signals, [&](OpId signal) { return canFollow(a, signal) || canFollow(b, signal); });
  const auto orders = [&](OpId wait) {
    return signalFollows ? canFollow(wait, a) || canFollow(wait, b)
                         : canFollow(wait, a) != canFollow(wait, b);
  };
  return llvm::any_of(waits, orders) || (inOneBlock && llvm::any_of(waitsInBlock, orders));
}

} // namespace warpcheck::pairs
