#include "analyzer/model/Reasons.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/Sarif.h"
#include "analyzer/report/Serialize.h"
#include "analyzer/report/Text.h"
#include "tests/support/Scratch.h"

#include <gmock/gmock.h>

namespace warpcheck::report {
namespace {

using testing::HasSubstr;

TEST(Merge, OneFindingForEachRuleAndPlace) {
  Finding note{.rule = "r", .level = Level::Note, .location = {"f", 2, 1}};
  Finding warning{.rule = "r", .location = {"f", 2, 1}};
  Finding earlier{.rule = "r", .location = {"f", 1, 1}};
  UnitResult merged = merge({UnitResult{.findings = {note}}, UnitResult{.findings = {warning, earlier}}});
  ASSERT_EQ(merged.findings.size(), 2U);
  EXPECT_EQ(merged.findings[0].location.line, 1U);
  EXPECT_EQ(merged.findings[1].level, Level::Warning);
}

TEST(Merge, AWithdrawnFixTakesNothingFromLaterUnits) {
  const auto blaming = [](uint32_t line) {
    return UnitResult{.findings = {{.rule = "r",
                                    .location = {"f", 1, 1},
                                    .fixes = {{.edits = {{{"f", line, 1}}}}},
                                    .culprits = {{{"f", line, 1}}},
                                    .products = {{.location = {"f", 1, 1}}}}}};
  };
  std::vector<UnitResult> units{blaming(1), blaming(1), blaming(2)};
  EXPECT_EQ(unitsWhoseFixesCount(units).first, std::vector<size_t>{0});
  EXPECT_EQ(unitsWhoseFixesCount(units).adding, std::vector<size_t>{2});
  EXPECT_EQ(merge(units).findings.at(0).fixes.at(0).edits.size(), 2U);
  units[0].findings[0].fixes.clear();
  EXPECT_TRUE(unitsWhoseFixesCount(units).adding.empty());
  EXPECT_TRUE(merge(units).findings.at(0).fixes.empty());
}

TEST(Merge, AGapInAnyUnitStays) {
  UnitResult gapped{.kernels = {{.name = "k"}}};
  gapped.kernels[0].coverage.record(model::Reason::StepBudget);
  const UnitResult whole{.kernels = {{.name = "k", .instantiations = 1, .instantiationsRun = 1}}};
  EXPECT_FALSE(merge({whole, whole}).kernels.at(0).coverage.hasGap());
  EXPECT_TRUE(merge({gapped, whole}).kernels.at(0).coverage.hasGap());
  EXPECT_TRUE(merge({whole, gapped}).kernels.at(0).coverage.hasGap());
}

TEST(Text, CaretFollowsTabsAndWideCharacters) {
  tests::Scratch scratch;
  std::string file = scratch.write("k.cu", "\t/*核\x1b*/ tile[0] = 1;\r\n");
  std::string text;
  llvm::raw_string_ostream out(text);
  printText({.findings = {{.rule = "r", .location = {file, 1, 11}, .message = "m"}}}, scratch.root, out);
  EXPECT_EQ(text, "k.cu:1:11: warning: m [warpcheck-r]\n"
                  "    1 |     /*核<U+001B>*/ tile[0] = 1;\n"
                  "      |                    ^~~~\n"
                  "1 warning; 0 kernels: 0 checked, 0 partial, 0 skipped\n");
}

TEST(Sarif, ColumnsAreUtf16AndCodeStaysText) {
  tests::Scratch scratch;
  std::string file = scratch.write("a b.cu", "/*é😀*/ tile;\n");
  UnitResult result{.findings = {{.rule = "r", .location = {file, 1, 12}, .message = "f[0](<b>*x*)"}}};
  std::string log = toSarif(result, {Rule{.id = "r"}}, scratch.root);
  EXPECT_THAT(log, HasSubstr(R"("uri": "a%20b.cu")"));
  EXPECT_THAT(log, HasSubstr(R"("startColumn": 9)"));
  EXPECT_THAT(log, HasSubstr(R"("endColumn": 13)"));
  EXPECT_THAT(log, HasSubstr(R"("text": "f\\[0\\](<b>*x*))"));
  EXPECT_THAT(log, HasSubstr(R"("markdown": "f\\[0\\](\\<b\\>\\*x\\*))"));
}

TEST(Serialize, KeepsBytesThatAreNotUtf8AndRefusesAStump) {
  std::string bytes =
      serialize({.findings = {{.location = {"gr\xf6\xdf.cu", 3, 4}, .fixes = {{.safe = true}}}}});
  Finding finding = llvm::cantFail(deserialize(bytes)).findings.at(0);
  EXPECT_EQ(finding.location, (Location{"gr\xf6\xdf.cu", 3, 4}));
  EXPECT_TRUE(finding.fixes.at(0).safe);
  EXPECT_TRUE(llvm::errorToBool(deserialize(bytes.substr(0, 30)).takeError()));
}

} // namespace
} // namespace warpcheck::report
