#include "analyzer/project/Fixes.h"
#include "analyzer/support/Files.h"
#include "tests/support/Analyze.h"

#include <gmock/gmock.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <fstream>

namespace warpcheck::triton {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char *kImports = "import triton\nimport triton.language as tl\n";

class Triton : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> path;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("triton", path));
    folder = path.str().str();
    fs::copy("testdata/overflow", folder);
  }
  void TearDown() override { fs::remove_all(folder); }

  report::UnitResult analyze(const std::string &name = "kernels.py") {
    return tests::analyzeFile({.file = folder / name}, {});
  }
  report::UnitResult analyzeText(const std::string &text) {
    std::ofstream(folder / "text.py", std::ios::binary) << text;
    return analyze("text.py");
  }
  std::string textOf(const std::string &name) {
    return llvm::cantFail(support::readSource((folder / name).string()));
  }

  fs::path folder;
};

TEST_F(Triton, ReportsTheMarkedLinesAndNoOthers) {
  std::multiset<uint32_t> marked;
  std::ifstream file(folder / "kernels.py");
  uint32_t number = 1;
  for (std::string line; std::getline(file, line); ++number)
    if (line.ends_with("# wraps"))
      marked.insert(number);
  const report::UnitResult result = analyze();
  std::multiset<uint32_t> reported;
  for (const report::Finding &finding : result.findings)
    reported.insert(finding.location.line);
  EXPECT_EQ(reported, marked);
  for (const report::KernelVerdict &kernel : result.kernels)
    EXPECT_EQ(kernel.status, report::Status::Checked) << kernel.name << ": " << reasonOf(kernel);
  EXPECT_THAT(result.inputs, testing::Contains(testing::EndsWith("helpers.py")));
}

TEST_F(Triton, SafeFixesLeaveNothingAndSpareBlockOffsets) {
  support::Sources sources;
  EXPECT_THAT(project::applyFixes(analyze().findings, false, sources).leftAlone, IsEmpty());
  const report::UnitResult after = analyze();
  EXPECT_THAT(after.errors, IsEmpty());
  EXPECT_THAT(after.findings, IsEmpty());
  const std::string fixed = textOf("kernels.py");
  EXPECT_THAT(fixed, HasSubstr("row = lang.program_id(axis=0).to(i64)\n"));
  EXPECT_THAT(fixed, HasSubstr("base = x + batch.to(i64) * T * D"));
}

TEST_F(Triton, AFixThatChangesALoopVariablesTypeIsUnsafe) {
  const auto result = analyzeText(std::string(kImports) + R"(
@triton.jit
def k(x, n, stride):
    at = 0
    for i in range(n):
        tl.store(x + at + tl.arange(0, 8), 0)
        at = tl.program_id(0) * stride
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, 8), 0)
)");
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_FALSE(result.findings[0].fixes.at(0).safe);
}

TEST_F(Triton, ReadsFilesAsPeopleSaveThem) {
  const auto result =
      analyzeText("\xEF\xBB\xBFimport triton  # caf\xE9\r\nimport triton.language as tl\r\n@triton.jit\r\n"
                  "def k(x, s):\r\n\ttl.store(x + tl.program_id(0) * s + tl.arange(0, 8), 0)\r\n");
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_EQ(result.findings[0].location.line, 5U);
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
