#include "analyzer/publication/GridDependency.h"

#include "analyzer/model/Folding.h"
#include "analyzer/model/Induction.h"
#include <llvm/ADT/STLExtras.h>

namespace warpcheck::publication {

using namespace model;

namespace {

/// The value when each loop is in its first iteration, if that is a constant.
std::optional<int64_t> firstValueOf(const Kernel &kernel, OpId id, unsigned depth = 0) {
  constexpr unsigned kDeepest = 12;
  const Op &op = kernel.ops[id];
  if (op.kind == OpKind::Constant)
    return op.immediate;
  if (op.kind == OpKind::Phi && depth < kDeepest && loopCarrying(kernel, id) != kNone) {
    const auto &from = kernel.blocks[op.block].predecessors;
    return firstValueOf(kernel, op.operands[llvm::min_element(from) - from.begin()], depth + 1);
  }
  if (!op.is(kInteger) || depth == kDeepest)
    return std::nullopt;
  std::array<int64_t, 3> values{};
  for (const auto [value, operand] : llvm::zip(values, op.operands)) {
    const std::optional<int64_t> known = firstValueOf(kernel, operand, depth + 1);
    if (!known)
      return std::nullopt;
    value = *known;
  }
  return foldInteger(op, kernel.ops[op.operands[0]].width, values[0], values[1], values[2]);
}

/// As a producer's wait for a free stage does, with nobody having arrived.
bool passesAtFirst(const Kernel &kernel, const Op &op) {
  return op.kind == OpKind::MbarrierWait && op.mode == 1 && firstValueOf(kernel, op[Role::Phase]) == 1;
}

} // namespace

GridDependency::GridDependency(const Kernel &kernel) : kernel(kernel), addresses(kernel), order(kernel) {
  for (const Block &block : kernel.blocks)
    llvm::copy_if(block.ops, std::back_inserter(waits),
                  [&](OpId id) { return kernel.ops[id].kind == OpKind::GridWait; });
  for (const Block &block : kernel.blocks)
    llvm::copy_if(block.ops, std::back_inserter(relays), [&](OpId id) {
      return kernel.ops[id].is(kOrders) && !passesAtFirst(kernel, kernel.ops[id]) &&
             llvm::any_of(waits, [&](OpId wait) { return !order.precedes(id, wait); });
    });
}

/// Whether a test for a certain thread or warp stands before it.
bool GridDependency::isOfSomeThreads(OpId id) const {
  return llvm::any_of(order.guardsOf(kernel.ops[id].block), [&](const Guard &guard) {
    return kernel.ops[guard.condition].kind == (guard.taken ? OpKind::Eq : OpKind::Ne) &&
           (addresses.dependenceOf(guard.condition) & kOnThread) != 0;
  });
}

bool GridDependency::isExposed(OpId id) const {
  const auto precedes = [&](OpId other) { return order.precedes(other, id); };
  return llvm::none_of(relays, precedes) && llvm::none_of(waits, [&](OpId wait) {
           return precedes(wait) && (!isOfSomeThreads(wait) || isOfSomeThreads(id));
         });
}

} // namespace warpcheck::publication
