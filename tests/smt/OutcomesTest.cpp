#include "analyzer/smt/Outcomes.h"
#include "analyzer/smt/Terms.h"

#include <gmock/gmock.h>

namespace warpcheck::smt {
namespace {

struct Question {
  int64_t area = 1009 * 2003;
  int64_t widest = 1 << 20;
  int64_t firstRows = 0;
  int64_t firstCell = 0;
  uint64_t seed = 0;
  unsigned earlierSymbols = 0; ///< these only move the ids
};

/// The answer, the solution and its cost.
std::vector<int64_t> ask(const Question &question) {
  Terms terms;
  for (unsigned count = 0; count < question.earlierSymbols; ++count)
    terms.symbol("earlier", {0, 1});
  const Term rows = terms.symbol("rows", {2, 1 << 20});
  const Term cols = terms.symbol("cols", {2, question.widest});
  const Term cell = terms.load(1, Term::constant(7), {0, 1 << 20});
  Assignment assignment;
  assignment.seed = question.seed;
  assignment.cells[{1, 7}] = question.firstCell;
  if (question.firstRows != 0)
    assignment.variables[rows.base] = question.firstRows;
  Solver solver;
  const Answer answer = solver.solve(
      {terms.eq(terms.mul(rows, cols), Term::constant(question.area)), terms.lt(rows, cell)}, assignment);
  Evaluator value(assignment);
  return {static_cast<int64_t>(answer), value(rows), value(cols), value(cell),
          static_cast<int64_t>(solver.stats().work)};
}

TEST(Outcomes, ChangeNeitherAnswersNorTheirCost) {
  const std::vector<Question> questions{{},
                                        {.area = 1009},
                                        {.area = 360},
                                        {.area = 360, .firstRows = 12},
                                        {.area = 360, .firstCell = 5000},
                                        {.area = 360, .seed = 3},
                                        {.area = 360, .seed = 3, .earlierSymbols = 5},
                                        {.widest = 1000}};
  std::vector<std::vector<int64_t>> alone;
  llvm::append_range(alone, llvm::map_range(questions, ask));
  Outcomes outcomes;
  const auto reuse = outcomes.use();
  for (unsigned pass = 0; pass < 2; ++pass)
    for (const auto [question, expected] : llvm::zip_equal(questions, alone))
      EXPECT_EQ(ask(question), expected);
}

TEST(Outcomes, ServeAnotherFactoryAndAnotherWorker) {
  Outcomes first;
  const auto learning = first.use();
  const std::vector<int64_t> expected = ask({});
  ASSERT_THAT(first.learnt(), testing::Not(testing::IsEmpty()));

  Outcomes second;
  second.inherit(first.learnt());
  const auto reusing = second.use();
  EXPECT_EQ(ask({.earlierSymbols = 9}), expected);
  EXPECT_THAT(second.learnt(), testing::IsEmpty());
}

} // namespace
} // namespace warpcheck::smt
