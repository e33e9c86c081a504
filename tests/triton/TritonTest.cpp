#include "analyzer/project/Fixes.h"
#include "tests/triton/Workspace.h"

namespace warpcheck::triton {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class Triton : public Workspace {
protected:
  Triton() : Workspace("testdata/overflow") {}
};

TEST_F(Triton, ReportsTheMarkedLinesAndNoOthers) {
  const report::UnitResult result = expectMarkedLines("kernels.py");
  EXPECT_THAT(result.inputs, testing::Contains(testing::EndsWith("helpers.py")));
}

TEST_F(Triton, SafeFixesLeaveNothingAndSpareBlockOffsets) {
  support::Sources sources;
  EXPECT_THAT(project::applyFixes(analyze().findings, false, sources).leftAlone, IsEmpty());
  const report::UnitResult after = analyze();
  EXPECT_THAT(after.errors, IsEmpty());
  EXPECT_THAT(after.findings, IsEmpty());
  const std::string fixed = textOf("kernels.py");
  EXPECT_THAT(fixed, HasSubstr("row = lang.program_id(axis=0).to(lang.int64)\n"));
  EXPECT_THAT(fixed, HasSubstr("base = x + batch.to(lang.int64) * T * D"));
}

TEST_F(Triton, ReadsFilesAsPeopleSaveThem) {
  const auto result =
      analyzeText("\xEF\xBB\xBFimport triton  # caf\xE9\r\nimport triton.language as tl\r\n@triton.jit\r\n"
                  "def k(x, s):\r\n\ttl.store(x + tl.program_id(0) * s + tl.arange(0, 8), 0)\r\n");
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_EQ(result.findings[0].location.line, 5U);
}

TEST_F(Triton, AWitnessHasATileOfAUsualSize) {
  const auto result = analyzeText(std::string(kImports) + R"(
@triton.jit
def k(x, n, TILE: tl.constexpr):
    at = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(x + at, 0, mask=at < n)

def clear(x, tile):
    k[(triton.cdiv(x.numel(), tile),)](x, x.numel(), tile)
)");
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_THAT(result.findings[0].notes.at(0).message, HasSubstr("when TILE = 128"));
}

TEST_F(Triton, ATableOfIndicesIsANote) {
  const auto levelOf = [&](const std::string &use) {
    const std::string start =
        "@triton.jit\ndef k(x, y, s):\n    at = x + tl.program_id(0) * s + tl.arange(0, 8)\n    ";
    return analyzeText(kImports + start + use + "\n").findings.at(0).level;
  };
  EXPECT_EQ(levelOf("tl.atomic_add(y + tl.load(at), 1)"), report::Level::Note);
  EXPECT_EQ(levelOf("tl.store(at, tl.program_id(0))"), report::Level::Note);
  EXPECT_EQ(levelOf("tl.store(at, tl.load(at) * tl.load(y + tl.arange(0, 8)))"), report::Level::Warning);
}

TEST_F(Triton, BadInputIsAnErrorOrAGap) {
  EXPECT_THAT(tests::errorsOf(analyzeText("x = 1\ny = 2\ndef f(:\n  pass\n")),
              testing::ElementsAre(HasSubstr("text.py:3:")));
  EXPECT_EQ(analyze("missing.py").errors.size(), 1U);
  EXPECT_THAT(analyzeText("").kernels, IsEmpty());
  for (const std::string &body : {std::string("k(x)"), std::string("elsewhere(x + 1); tl.load(x)"),
                                  std::string(5000, '(') + "x" + std::string(5000, ')')})
    EXPECT_EQ(analyzeText(kImports + ("@triton.jit\ndef k(x):\n    " + body + "\n")).kernels.at(0).status,
              report::Status::Partial);
}

} // namespace
} // namespace warpcheck::triton
