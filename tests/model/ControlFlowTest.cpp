#include "analyzer/model/ControlFlow.h"

#include <gmock/gmock.h>

namespace warpcheck::model {
namespace {

using testing::ElementsAre;

/// Each block's site is the number that it had at first.
Kernel graph(const std::vector<llvm::SmallVector<BlockId, 2>> &successors) {
  Kernel kernel;
  kernel.blocks.resize(successors.size());
  for (BlockId id = 0; id < successors.size(); ++id) {
    kernel.blocks[id].site = id;
    kernel.blocks[id].successors = successors[id];
    for (const BlockId next : successors[id])
      kernel.blocks[next].predecessors.push_back(id);
  }
  return kernel;
}

std::vector<SiteId> orderOf(const Kernel &kernel) {
  std::vector<SiteId> order;
  order.reserve(kernel.blocks.size());
  for (const Block &block : kernel.blocks)
    order.push_back(block.site);
  return order;
}

TEST(ControlFlow, MakesEachLoopARunOfBlocks) {
  // The exit of the outer loop, 2, comes before its body in the source.
  Kernel kernel = graph({{1}, {2, 3}, {}, {4, 5}, {3}, {1}});
  ASSERT_TRUE(normalize(kernel));
  EXPECT_THAT(orderOf(kernel), ElementsAre(0, 1, 3, 4, 5, 2));
  ASSERT_EQ(kernel.loops.size(), 2U);
  EXPECT_EQ(std::pair(kernel.loops[0].header, kernel.loops[0].last), std::pair(1U, 4U));
  EXPECT_EQ(std::pair(kernel.loops[1].header, kernel.loops[1].last), std::pair(2U, 3U));
  EXPECT_EQ(kernel.loops[1].parent, 0U);
  EXPECT_THAT(controllingBranches(kernel)[3], ElementsAre(2));
}

TEST(ControlFlow, DropsUnreachableBlocksFromPhis) {
  Kernel kernel = graph({{2}, {2}, {}});
  kernel.ops = {
      {.kind = OpKind::Constant}, {.kind = OpKind::Constant}, {.kind = OpKind::Phi, .operands = {0, 1}}};
  kernel.blocks[2].ops = {2};
  ASSERT_TRUE(normalize(kernel));
  EXPECT_THAT(orderOf(kernel), ElementsAre(0, 2));
  EXPECT_THAT(kernel.ops[2].operands, ElementsAre(0));
  EXPECT_EQ(kernel.ops[2].block, 1U);
}

TEST(ControlFlow, RefusesALoopWithTwoEntries) {
  Kernel kernel = graph({{1, 2}, {2}, {1, 3}, {}});
  EXPECT_FALSE(normalize(kernel));
}

TEST(ControlFlow, BranchesInAnEndlessLoopStillJoin) {
  Kernel kernel = graph({{1, 5}, {2, 3}, {4}, {4}, {1}, {}});
  ASSERT_TRUE(normalize(kernel));
  EXPECT_EQ(kernel.blocks[0].postDominator, kNone);
  EXPECT_EQ(kernel.blocks[1].postDominator, 4U);
  EXPECT_TRUE(postDominates(kernel, 4, 2));
  EXPECT_TRUE(dominates(kernel, 1, 4));
  EXPECT_FALSE(dominates(kernel, 2, 4));
}

} // namespace
} // namespace warpcheck::model
