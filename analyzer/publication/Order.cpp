#include "analyzer/publication/Order.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::publication {

using namespace model;

Order::Order(const Kernel &kernel)
    : kernel(kernel), positions(kernel.ops.size()),
      followers(kernel.blocks.size(), llvm::BitVector(kernel.blocks.size())) {
  for (BlockId id = kernel.blocks.size(); id-- > 0;) {
    const Block &block = kernel.blocks[id];
    for (const auto [position, op] : llvm::enumerate(block.ops))
      positions[op] = position;
    const auto follow = [&](BlockId next) {
      if (next > id)
        (followers[id] |= followers[next]).set(next);
    };
    for (const BlockId next : block.successors) {
      follow(next);
      // A back edge leads to wherever its loop can be left.
      for (BlockId inside = next; inside <= id; ++inside)
        llvm::for_each(kernel.blocks[inside].successors, follow);
    }
  }
}

bool Order::precedes(OpId earlier, OpId later) const {
  const BlockId from = kernel.ops[earlier].block;
  const BlockId to = kernel.ops[later].block;
  return from == to ? positions[earlier] < positions[later] : followers[from].test(to);
}

llvm::SmallVector<Guard, 4> Order::guardsOf(BlockId block) const {
  llvm::SmallVector<Guard, 4> guards;
  for (BlockId id = block; kernel.blocks[id].dominator != kNone; id = kernel.blocks[id].dominator) {
    const Block &branch = kernel.blocks[kernel.blocks[id].dominator];
    const bool leftLoop = branch.loop != kNone && !kernel.loops[branch.loop].contains(id);
    if (branch.condition != kNone && kernel.blocks[id].predecessors.size() == 1 && !leftLoop)
      guards.push_back({branch.condition, branch.successors[0] == id});
  }
  return guards;
}

} // namespace warpcheck::publication
