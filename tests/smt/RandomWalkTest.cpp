#include "analyzer/smt/RandomWalk.h"
#include "analyzer/smt/Terms.h"

#include <gtest/gtest.h>

namespace warpcheck::smt {
namespace {

TEST(RandomWalk, SplitsWorkSoThatABlockGetsSeveralWholeTiles) {
  Terms terms;
  const auto size = [&](const char *name) { return terms.symbol(name, {1, 1 << 30}); };
  const Term steps = size("steps");
  const Term blocks = size("blocks");
  const Term block = size("block");
  const Term total = terms.mul(terms.mul(size("rows"), size("heads")), steps);
  const Term first = terms.floorDiv(terms.mul(block, total), blocks);
  const Term last = terms.floorDiv(terms.mul(block.plus(1), total), blocks);
  const std::array constraints{terms.lt(block, blocks), terms.lt(Term::constant(2), steps),
                               terms.ne(terms.floorMod(first, steps), {}),
                               terms.lt(terms.scale(steps, 3), terms.sub(last, first))};
  Assignment assignment;
  uint64_t work = 0;
  ASSERT_TRUE(walkRandomly(Program(constraints), assignment, 3000, work));
  Evaluator value(assignment);
  for (const Term constraint : constraints)
    EXPECT_EQ(value(constraint), 1) << toString(constraint);
  EXPECT_GT(work, 0U);
}

TEST(RandomWalk, GivesOneCellOneValue) {
  Terms terms;
  const Term i = terms.symbol("i", {0, 9});
  const Term j = terms.symbol("j", {0, 9});
  const std::array constraints{terms.eq(i, j), terms.lt(terms.load(1, i, {0, 9}), terms.load(1, j, {0, 9}))};
  Assignment assignment;
  uint64_t work = 0;
  EXPECT_FALSE(walkRandomly(Program(constraints), assignment, 3000, work));
  EXPECT_TRUE(assignment.cells.empty());
}

} // namespace
} // namespace warpcheck::smt
