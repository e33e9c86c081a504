#pragma once

#include "analyzer/model/Kernel.h"

namespace warpcheck::model {

/// Drops unreachable blocks, renumbers the rest, and finds loops, dominators and post-dominators. Expects
/// block 0 as the entry, and predecessors that match the phis. Fails on a loop with several entries.
[[nodiscard]] bool normalize(Kernel &kernel);

bool dominates(const Kernel &kernel, BlockId above, BlockId below);
bool postDominates(const Kernel &kernel, BlockId below, BlockId above);

/// For each block, the blocks whose branches directly decide whether it runs.
std::vector<llvm::SmallVector<BlockId, 2>> controllingBranches(const Kernel &kernel);

} // namespace warpcheck::model
