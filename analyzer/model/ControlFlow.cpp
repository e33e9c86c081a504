#include "analyzer/model/ControlFlow.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

namespace warpcheck::model {
namespace {

using Graph = std::vector<llvm::SmallVector<BlockId, 2>>;

Graph successorsOf(const Kernel &kernel) {
  Graph graph;
  for (const Block &block : kernel.blocks)
    graph.push_back(block.successors);
  return graph;
}

Graph reversed(const Graph &graph) {
  Graph result(graph.size());
  for (BlockId from = 0; from < graph.size(); ++from)
    for (const BlockId to : graph[from])
      result[to].push_back(from);
  return result;
}

/// Takes the last successor first, so that the result follows the source.
std::vector<BlockId> reversePostOrder(const Graph &graph, BlockId root) {
  std::vector<BlockId> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<BlockId, size_t>> stack{{root, graph[root].size()}};
  seen[root] = true;
  while (!stack.empty()) {
    auto &[node, left] = stack.back();
    if (left == 0) {
      order.push_back(node);
      stack.pop_back();
    } else if (const BlockId next = graph[node][--left]; !seen[next]) {
      seen[next] = true;
      stack.emplace_back(next, graph[next].size());
    }
  }
  std::ranges::reverse(order);
  return order;
}

std::vector<BlockId> positionsIn(const std::vector<BlockId> &order, size_t count) {
  std::vector<BlockId> position(count, kNone);
  for (BlockId index = 0; index < order.size(); ++index)
    position[order[index]] = index;
  return position;
}

/// The iterative algorithm of Cooper, Harvey and Kennedy. The root gets kNone.
std::vector<BlockId> immediateDominators(const Graph &graph, BlockId root) {
  const std::vector<BlockId> order = reversePostOrder(graph, root);
  const std::vector<BlockId> position = positionsIn(order, graph.size());
  const Graph sources = reversed(graph);
  std::vector<BlockId> parent(graph.size(), kNone);
  const auto meet = [&](BlockId a, BlockId b) {
    while (a != b) {
      BlockId &later = position[a] > position[b] ? a : b;
      later = parent[later];
    }
    return a;
  };
  parent[root] = root;
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockId node : llvm::drop_begin(order)) {
      BlockId common = kNone;
      for (const BlockId source : sources[node])
        if (parent[source] != kNone)
          common = common == kNone ? source : meet(source, common);
      changed |= std::exchange(parent[node], common) != common;
    }
  }
  parent[root] = kNone;
  return parent;
}

void dropPredecessor(Kernel &kernel, Block &block, size_t index) {
  block.predecessors.erase(block.predecessors.begin() + index);
  for (const OpId id : block.ops)
    if (Op &op = kernel.ops[id]; op.kind == OpKind::Phi)
      op.operands.erase(op.operands.begin() + index);
}

/// Keeps the blocks in `order`. The operations of the others become Undefined.
void renumber(Kernel &kernel, const std::vector<BlockId> &order) {
  const std::vector<BlockId> position = positionsIn(order, kernel.blocks.size());
  for (BlockId old = 0; old < kernel.blocks.size(); ++old)
    for (const OpId id : kernel.blocks[old].ops) {
      Op &op = kernel.ops[id];
      if (position[old] == kNone)
        op = Op{.width = op.width};
      op.block = position[old];
    }
  std::vector<Block> blocks;
  for (const BlockId old : order) {
    Block &block = blocks.emplace_back(std::move(kernel.blocks[old]));
    for (size_t index = block.predecessors.size(); index-- > 0;)
      if (position[block.predecessors[index]] == kNone)
        dropPredecessor(kernel, block, index);
    for (BlockId &neighbour : llvm::concat<BlockId>(block.predecessors, block.successors))
      neighbour = position[neighbour];
  }
  kernel.blocks = std::move(blocks);
  const std::vector<BlockId> dominators = immediateDominators(successorsOf(kernel), 0);
  for (BlockId id = 0; id < kernel.blocks.size(); ++id)
    kernel.blocks[id].dominator = dominators[id];
}

/// Expects reverse post-order. Leaves Loop::last unset.
bool findLoops(Kernel &kernel) {
  kernel.loops.clear();
  for (Block &block : kernel.blocks)
    block.loop = kNone;
  // Outer loops come first, so inner ones overwrite them.
  for (BlockId header = 0; header < kernel.blocks.size(); ++header) {
    std::vector<BlockId> work;
    for (const BlockId source : kernel.blocks[header].predecessors)
      if (source >= header)
        work.push_back(source);
    if (work.empty())
      continue;
    if (!llvm::all_of(work, [&](BlockId latch) { return dominates(kernel, header, latch); }))
      return false;
    const auto loop = static_cast<uint32_t>(kernel.loops.size());
    kernel.loops.push_back({header, header, std::exchange(kernel.blocks[header].loop, loop)});
    while (!work.empty()) {
      Block &block = kernel.blocks[work.back()];
      work.pop_back();
      if (std::exchange(block.loop, loop) != loop)
        llvm::append_range(work, block.predecessors);
    }
  }
  return true;
}

/// An order in which each loop is a run of blocks; sets the loops' bounds to positions in it.
std::vector<BlockId> orderByLoops(Kernel &kernel) {
  const auto outside = static_cast<uint32_t>(kernel.loops.size());
  const auto slot = [&](uint32_t loop) { return loop == kNone ? outside : loop; };
  std::vector<std::vector<BlockId>> members(outside + 1);
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    const uint32_t loop = kernel.blocks[id].loop;
    members[slot(loop)].push_back(id);
    if (loop != kNone && kernel.loops[loop].header == id)
      members[slot(kernel.loops[loop].parent)].push_back(id);
  }
  std::vector<BlockId> order;
  const auto place = [&](const auto &self, uint32_t loop) -> void {
    for (const BlockId id : members[slot(loop)]) {
      const uint32_t inner = kernel.blocks[id].loop;
      if (inner == loop) {
        order.push_back(id);
        continue;
      }
      kernel.loops[inner].header = order.size();
      self(self, inner);
      kernel.loops[inner].last = order.size() - 1;
    }
  };
  place(place, kNone);
  return order;
}

/// An endless loop counts as leaving the kernel from its last block.
void findPostDominators(Kernel &kernel) {
  const auto exit = static_cast<BlockId>(kernel.blocks.size());
  Graph graph = reversed(successorsOf(kernel));
  graph.emplace_back();
  std::vector<bool> leaves(exit);
  const auto connect = [&](BlockId root) {
    graph[exit].push_back(root);
    for (std::vector<BlockId> work{root}; !work.empty();) {
      const BlockId block = work.back();
      work.pop_back();
      if (!leaves[block])
        llvm::append_range(work, graph[block]);
      leaves[block] = true;
    }
  };
  for (BlockId id = 0; id < exit; ++id)
    if (kernel.blocks[id].successors.empty())
      connect(id);
  for (BlockId id = exit; id-- > 0;)
    if (!leaves[id])
      connect(id);
  const std::vector<BlockId> parents = immediateDominators(graph, exit);
  for (BlockId id = 0; id < exit; ++id)
    kernel.blocks[id].postDominator = parents[id] == exit ? kNone : parents[id];
}

} // namespace

bool normalize(Kernel &kernel) {
  renumber(kernel, reversePostOrder(successorsOf(kernel), 0));
  if (!findLoops(kernel))
    return false;
  renumber(kernel, orderByLoops(kernel));
  findPostDominators(kernel);
  return true;
}

bool dominates(const Kernel &kernel, BlockId above, BlockId below) {
  while (below != kNone && below > above)
    below = kernel.blocks[below].dominator;
  return below == above;
}

bool postDominates(const Kernel &kernel, BlockId below, BlockId above) {
  while (above != kNone && above != below)
    above = kernel.blocks[above].postDominator;
  return above == below;
}

std::vector<llvm::SmallVector<BlockId, 2>> controllingBranches(const Kernel &kernel) {
  Graph result(kernel.blocks.size());
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    const Block &branch = kernel.blocks[id];
    if (branch.successors.size() < 2)
      continue;
    for (BlockId block : branch.successors)
      for (; block != kNone && block != branch.postDominator; block = kernel.blocks[block].postDominator)
        if (!llvm::is_contained(result[block], id))
          result[block].push_back(id);
  }
  return result;
}

} // namespace warpcheck::model
