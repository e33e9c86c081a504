#include "analyzer/model/Consumers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warpcheck::model {

Consumers::Consumers(const Kernel &kernel, const PointsTo &pointsTo)
    : kernel(kernel), pointsTo(pointsTo), users(kernel.ops.size()), loadsOfLocal(kernel.objects.size()) {
  for (const Block &block : kernel.blocks)
    for (const OpId id : block.ops) {
      const Op &op = kernel.ops[id];
      for (const OpId operand : op.operands)
        users[operand].push_back(id);
      if (op.kind == OpKind::MatrixRead)
        productSites.insert(op.site);
      if (op.kind == OpKind::Load && pointsTo.mayBeIn(op.address(), Space::Private))
        for (const unsigned object : pointsTo.objects(op.address()).set_bits())
          loadsOfLocal[object].push_back(id);
    }
}

/// One instruction becomes several operations at its site, and a product passes its accumulators on unread.
bool Consumers::onlyMoves(OpId user, OpId carrier) const {
  const Op &op = kernel.ops[user];
  const bool accumulates = kernel.ops[carrier].kind == OpKind::MatrixRead && productSites.contains(op.site);
  return op.kind == OpKind::Phi || op.is(kCasts) || accumulates ||
         (op.is(kPure) && op.site == kernel.ops[carrier].site);
}

llvm::BitVector Consumers::consumersOf(OpId source) const {
  llvm::BitVector consumers(kernel.ops.size());
  llvm::SetVector<OpId> carriers;
  carriers.insert(source);
  for (size_t next = 0; next < carriers.size(); ++next)
    for (const OpId user : users[carriers[next]]) {
      const Op &op = kernel.ops[user];
      if (onlyMoves(user, source))
        carriers.insert(user);
      else if (op.kind == OpKind::Store && op.address() != carriers[next] &&
               pointsTo.mayBeIn(op.address(), Space::Private))
        for (const unsigned object : pointsTo.objects(op.address()).set_bits())
          carriers.insert_range(loadsOfLocal[object]);
      else
        consumers.set(user);
    }
  return consumers;
}

void Consumers::follow(llvm::ArrayRef<OpId> starts, llvm::function_ref<Visit(OpId)> visit) const {
  llvm::BitVector entered(kernel.blocks.size());
  llvm::SmallVector<std::pair<BlockId, size_t>> pending;
  for (const OpId start : starts) {
    const std::vector<OpId> &ops = kernel.blocks[kernel.ops[start].block].ops;
    pending.emplace_back(kernel.ops[start].block, llvm::find(ops, start) - ops.begin() + 1);
  }
  while (!pending.empty()) {
    const auto [id, first] = pending.pop_back_val();
    const Block &block = kernel.blocks[id];
    if (llvm::any_of(llvm::drop_begin(block.ops, first), [&](OpId op) { return visit(op) == Visit::Stop; }))
      continue;
    for (const BlockId next : block.successors)
      if (!entered[next]) {
        entered.set(next);
        pending.emplace_back(next, 0);
      }
  }
}

bool Consumers::isFirstNeededAfter(OpId source, Test releases, Test settles) const {
  const llvm::BitVector consumers = consumersOf(source);
  // A loop that holds a consumer is taken to run.
  const auto startsConsuming = [&](OpId id) {
    const uint32_t loop = kernel.blocks[kernel.ops[id].block].loop;
    return consumers[id] || (loop != kNone && !kernel.loops[loop].contains(kernel.ops[source].block) &&
                             llvm::any_of(consumers.set_bits(), [&](unsigned consumer) {
                               return kernel.loops[loop].contains(kernel.ops[consumer].block);
                             }));
  };
  llvm::SmallVector<OpId> found;
  follow(source, [&](OpId id) {
    if (startsConsuming(id) || settles(kernel.ops[id]))
      return Visit::Stop;
    if (!releases(kernel.ops[id]))
      return Visit::GoOn;
    found.push_back(id);
    return Visit::Stop;
  });
  bool isNeeded = false;
  follow(found, [&](OpId id) {
    isNeeded |= consumers[id];
    return isNeeded || id == source ? Visit::Stop : Visit::GoOn;
  });
  return isNeeded;
}

OpId Consumers::needsBefore(OpId source, Test settles) const {
  const llvm::BitVector consumers = consumersOf(source);
  OpId found = kNone;
  follow(source, [&](OpId id) {
    if (consumers[id] && found == kNone)
      found = id;
    return found != kNone || settles(kernel.ops[id]) ? Visit::Stop : Visit::GoOn;
  });
  return found;
}

} // namespace warpcheck::model
