#include "analyzer/driver/FixCheck.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <csignal>

namespace warpcheck::driver {
namespace {

using report::Finding;
using report::UnitResult;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::map<std::string, std::string>;

constexpr const char *kFile = "/unit/k.cu";

/// A stand-in for the analysis. Line n is the kernel "n". Each '*' wraps unless a 'W' follows, which its fix
/// adds; the first of a line hides the others. The fix of '!' breaks the code, and that of '?' does not help.
UnitResult analyse(llvm::StringRef text) {
  UnitResult result;
  uint32_t number = 0;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    const std::string name = std::to_string(++number);
    result.kernels.push_back({.name = name, .instantiationsRun = 1, .spans = {{kFile, number, number}}});
    if (line.contains("!W"))
      result.errors.emplace_back(std::string(kFile) + ":" + name + ":1: error: broken");
    for (uint32_t column = 1; column <= line.size(); ++column) {
      if (!llvm::StringRef("*!?").contains(line[column - 1]) ||
          (line[column - 1] != '?' && line.substr(column).starts_with("W")))
        continue;
      const report::Location place{kFile, number, column};
      result.findings.push_back({.location = place,
                                 .kernel = name,
                                 .fixes = {{"widen", true, {{{kFile, number, column + 1}, 0, "W"}}}},
                                 .culprits = {{place}}});
      break;
    }
  }
  return result;
}

std::vector<Finding> checked(const std::string &text, Reanalysis reanalyse) {
  support::Sources sources;
  sources.set(kFile, text);
  UnitResult result = analyse(text);
  checkOverflowFixes(result, sources, reanalyse);
  return result.findings;
}

std::vector<Finding> checked(const std::string &text) {
  return checked(text, [](const Texts &texts, const auto &) { return analyse(texts.at(kFile)); });
}

TEST(FixCheck, WithdrawsOnlyTheFixesThatFail) {
  const auto findings = checked("a * b\na ! b\na ? b\nc * d");
  ASSERT_EQ(findings.size(), 4U);
  EXPECT_EQ(findings[0].fixes.size(), 1U);
  EXPECT_THAT(findings[1].fixes, IsEmpty());
  EXPECT_THAT(findings[1].notes.at(0).message, HasSubstr("does not compile"));
  EXPECT_THAT(findings[2].fixes, IsEmpty());
  EXPECT_THAT(findings[2].notes.at(0).message, HasSubstr("no fix is offered"));
  EXPECT_EQ(findings[3].fixes.size(), 1U);
}

TEST(FixCheck, OffersNoFixForAKernelThatIsTooLargeToCompileAgain) {
  const std::string text = "a * b\nc * d";
  support::Sources sources;
  sources.set(kFile, text);
  UnitResult result = analyse(text);
  result.kernels[0].spans.resize(301);
  checkOverflowFixes(result, sources,
                     [](const Texts &texts, const auto &) { return analyse(texts.at(kFile)); });
  EXPECT_THAT(result.findings[0].fixes, IsEmpty());
  EXPECT_THAT(result.findings[0].notes.at(0).message, HasSubstr("too many functions"));
  EXPECT_EQ(result.findings[1].fixes.size(), 1U);
}

TEST(FixCheck, ExtendsAFixByThoseForWhatItUncovers) {
  const auto findings = checked("a * b * c * d");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].fixes.at(0).edits,
              testing::ElementsAre(report::Edit{{kFile, 1, 4}, 0, "W"}, report::Edit{{kFile, 1, 8}, 0, "W"},
                                   report::Edit{{kFile, 1, 12}, 0, "W"}));
}

TEST(FixCheck, OffersThePartThatWorksIfWhatItUncoversCannotBeMended) {
  const auto findings = checked("a * b ! c\nd * e * f");
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_THAT(findings[0].fixes.at(0).edits, testing::ElementsAre(report::Edit{{kFile, 1, 4}, 0, "W"}));
  EXPECT_TRUE(findings[0].fixes[0].isPartial);
  EXPECT_THAT(findings[0].notes.at(0).message, HasSubstr("another offset then wraps"));
  EXPECT_EQ(findings[1].fixes.at(0).edits.size(), 2U);
  EXPECT_FALSE(findings[1].fixes[0].isPartial);
}

TEST(FixCheck, TriesAllFixesAtOnce) {
  const auto findings =
      checked("a * b\nnothing\nc * d", [](const Texts &texts, const std::set<std::string> &kernels) {
        if (texts.at(kFile) != "a *W b\nnothing\nc *W d" || kernels != std::set<std::string>{"1", "3"})
          return UnitResult{.errors = {"not the expected request"}};
        return analyse(texts.at(kFile));
      });
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].fixes.size() + findings[1].fixes.size(), 2U);
}

TEST(FixCheck, AddsWhatEachRoundReportsToTheUnitsTimings) {
  const std::string text = "a * b * c";
  support::Sources sources;
  sources.set(kFile, text);
  UnitResult result = analyse(text);
  result.timings.parse = 1;
  checkOverflowFixes(result, sources, [](const Texts &texts, const auto &) {
    UnitResult again = analyse(texts.at(kFile));
    again.timings.parse = 10;
    return again;
  });
  EXPECT_EQ(result.timings.parse, 21);
}

TEST(FixCheck, KeepsTheFindingsWhenItRunsOutOfTime) {
  const auto findings = checked("a * b", [](const Texts &, const auto &) {
    std::raise(SIGPROF);
    return UnitResult();
  });
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].fixes, IsEmpty());
  EXPECT_THAT(findings[0].notes.at(0).message, HasSubstr("time limit"));
}

} // namespace
} // namespace warpcheck::driver
