#include "analyzer/publication/GridDependency.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::publication {

using namespace model;

GridDependency::GridDependency(const Kernel &kernel) : kernel(kernel), addresses(kernel), order(kernel) {
  for (const Block &block : kernel.blocks)
    llvm::copy_if(block.ops, std::back_inserter(waits),
                  [&](OpId id) { return kernel.ops[id].kind == OpKind::GridWait; });
  for (const Block &block : kernel.blocks)
    llvm::copy_if(block.ops, std::back_inserter(relays), [&](OpId id) {
      return kernel.ops[id].is(kOrders) &&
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
