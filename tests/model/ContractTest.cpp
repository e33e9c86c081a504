#include "analyzer/model/ControlFlow.h"
#include "analyzer/model/Induction.h"
#include "analyzer/model/Verifier.h"

#include <gmock/gmock.h>

namespace warpcheck::model {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr OpId kStart = 0;
constexpr OpId kStep = 1;
constexpr OpId kCounter = 2;
constexpr OpId kNext = 3;
constexpr OpId kTest = 4;

/// for (i = 0; (i -= n) != 0;)
Kernel countingLoop() {
  Kernel kernel{
      .parameters = {{.name = "n", .width = 32}},
      .ops = {{.kind = OpKind::Constant, .width = 32},
              {.kind = OpKind::Argument, .width = 32},
              {.kind = OpKind::Phi, .width = 32, .operands = {kStart, kNext}, .block = 1},
              {.kind = OpKind::Sub, .width = 32, .operands = {kCounter, kStep}, .block = 1},
              {.kind = OpKind::Ne, .width = 1, .operands = {kNext, kStart}, .block = 1}},
      .blocks = {
          {.successors = {1}},
          {.ops = {kCounter, kNext, kTest}, .successors = {1, 2}, .predecessors = {0, 1}, .condition = kTest},
          {.predecessors = {1}}}};
  EXPECT_TRUE(normalize(kernel));
  return kernel;
}

TEST(Verifier, NamesEachKindOfFlaw) {
  EXPECT_EQ(llvm::toString(verify(countingLoop())), "");
  const std::vector<std::pair<const char *, std::function<void(Kernel &)>>> flaws{
      {"wrong number of operands", [](Kernel &kernel) { kernel.ops[kNext].operands.pop_back(); }},
      {"operand for each predecessor", [](Kernel &kernel) { kernel.ops[kCounter].operands.pop_back(); }},
      {"in no block", [](Kernel &kernel) { kernel.ops[kNext].operands[0] = kNone; }},
      {"has no result", [](Kernel &kernel) { kernel.ops[kNext].width = 0; }},
      {"more than a truth value", [](Kernel &kernel) { kernel.ops[kTest].width = 32; }},
      {"unknown parameter", [](Kernel &kernel) { kernel.ops[kStep].immediate = 1; }},
      {"unknown mode",
       [](Kernel &kernel) { kernel.ops[kStep] = {.kind = OpKind::Special, .width = 32, .mode = 99}; }},
      {"phi after another", [](Kernel &kernel) { std::ranges::reverse(kernel.blocks[1].ops); }},
      {"no condition", [](Kernel &kernel) { kernel.blocks[1].condition = kNone; }},
      {"not among the predecessors", [](Kernel &kernel) { kernel.blocks[2].predecessors.clear(); }},
  };
  for (const auto &[message, damage] : flaws) {
    Kernel kernel = countingLoop();
    damage(kernel);
    EXPECT_THAT(llvm::toString(verify(kernel)), HasSubstr(message));
  }
}

TEST(Operation, GivesOperandsByTheirRoles) {
  const Op copy{.kind = OpKind::BulkCopy, .operands = {10, 11, 12, 13, 14}};
  EXPECT_EQ(copy[Role::Mbarrier], 13U);
  EXPECT_THAT(copy.accessedPointers(), ElementsAre(10, 11));
  EXPECT_FALSE((Op{.kind = OpKind::Store, .operands = {10}}).has(Role::Value));
  EXPECT_DEATH(copy.value(), "has the operand that is asked for");
}

TEST(Induction, NeedsAStepThatTheLoopDoesNotChange) {
  Kernel kernel = countingLoop();
  const auto anyLoad = [](OpId) { return true; };
  const std::optional<Induction> counter = inductionOf(kernel, kCounter, anyLoad);
  ASSERT_TRUE(counter);
  EXPECT_EQ(counter->start, kStart);
  EXPECT_THAT(counter->step, ElementsAre(std::pair<OpId, int64_t>(kStep, -1)));
  kernel.ops[kNext].operands = {kCounter, kCounter};
  EXPECT_FALSE(inductionOf(kernel, kCounter, anyLoad));
}

} // namespace
} // namespace warpcheck::model
