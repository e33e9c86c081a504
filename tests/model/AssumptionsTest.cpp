#include "analyzer/model/Assumptions.h"

#include <gmock/gmock.h>

namespace warpcheck::model {
namespace {

using smt::Term;

std::vector<Term> withSixAndSeven(const std::vector<std::string> &assumptions) {
  smt::Terms terms;
  return assumedFacts(assumptions, terms, [](llvm::StringRef name) -> std::optional<Term> {
    if (name == "n" || name == "p.ne[1]")
      return Term::constant(name == "n" ? 6 : 7);
    return std::nullopt;
  });
}

TEST(Assumptions, FollowThePrecedenceOfC) {
  for (const char *text : {"n + p.ne[1] * 2 == 20", "(n + 1) * 2 == 14", "n <= 1 << 3", "n - 2 - 1 == 3",
                           "n % 4 == 2 && n / 4 == 1", "n < 0 && n < 1 || n != 0x7", "-n < 0", "n >> 1 >= 3"})
    EXPECT_THAT(withSixAndSeven({text}), testing::ElementsAre(smt::kTrue)) << text;
  EXPECT_THAT(withSixAndSeven({"n > 6"}), testing::ElementsAre(smt::kFalse));
}

TEST(Assumptions, ApplyOnlyWhereAllNamesAreKnown) {
  EXPECT_THAT(withSixAndSeven({"n < other", "n < 7"}), testing::ElementsAre(smt::kTrue));
}

TEST(Assumptions, SayWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "expected a name"},           {"n", "expected a comparison"},
      {"n = 4", "unexpected '= 4'"},     {"(n < 4", "expected ')'"},
      {"1 < n < 4", "takes numbers"},    {"n && n", "joins comparisons"},
      {"1 < 2", "no kernel parameter"},  {"n < 99999999999999999999", "64-bit"},
      {"n < 1 << 64", "shift count"},    {"n / 0 < 1", "division by zero"},
      {std::string(5000, '('), "longer"}};
  for (const auto &[text, reason] : cases)
    EXPECT_THAT(llvm::toString(validateAssumption(text)), testing::HasSubstr(reason));
  EXPECT_EQ(llvm::toString(validateAssumption("n_cols <= 4096")), "");
}

} // namespace
} // namespace warpcheck::model
