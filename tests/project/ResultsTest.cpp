#include "analyzer/project/Baseline.h"
#include "analyzer/project/Cache.h"
#include "analyzer/project/Changes.h"
#include "analyzer/project/Fixes.h"
#include "analyzer/project/NoLint.h"
#include "tests/support/Scratch.h"

#include <gmock/gmock.h>

namespace warpcheck::project {
namespace {

using report::Finding;
using report::Suppression;
using report::UnitResult;
using testing::ElementsAre;
using testing::HasSubstr;

UnitResult findingsOnEveryLine(const std::string &file, support::Sources &sources) {
  UnitResult result;
  for (uint32_t line = 1; line <= sources.lines(file).size(); ++line)
    result.findings.push_back({.rule = "shared-race", .location = {file, line, 1}});
  return result;
}

/// One character for each finding.
std::string suppressed(const UnitResult &result) {
  std::string marks;
  for (const Finding &finding : result.findings)
    marks += finding.suppression == Suppression::None ? '.' : 'x';
  return marks;
}

/// `$` stands for the marker, which clang-tidy would otherwise find in this file.
UnitResult withComments(llvm::StringRef pattern) {
  std::string text;
  for (char byte : pattern)
    text += byte == '$' ? std::string("NO") + "LINT" : std::string(1, byte);
  support::Sources sources;
  sources.set("f", text);
  UnitResult result = findingsOnEveryLine("f", sources);
  applyNoLint(result, sources);
  return result;
}

TEST(NoLint, AsInClangTidy) {
  EXPECT_EQ(suppressed(withComments("// $\n# $(a, warpcheck-shared-*)\n// $(other)\n// $ING\n// $()")),
            "xx...");
  EXPECT_EQ(suppressed(withComments("// $NEXTLINE\na\nb")), ".x.");
  EXPECT_EQ(suppressed(withComments("a\n// $BEGIN(warpcheck-*)\nb\n// $END(warpcheck-*)\nc")), ".xxx.");
  UnitResult unclosed = withComments("// $BEGIN\na");
  EXPECT_EQ(suppressed(unclosed), "..");
  EXPECT_THAT(unclosed.errors,
              ElementsAre(testing::Field(&report::Error::text, HasSubstr("f:1: error: unmatched"))));
}

TEST(Baseline, EachEntrySuppressesOneFinding) {
  tests::Scratch scratch;
  std::string file = scratch.root + "/src/k.cu";
  std::string path = scratch.root + "/baseline.json";
  support::Sources sources;
  sources.set(file, "a = b;");
  llvm::cantFail(Baseline::write(path, findingsOnEveryLine(file, sources), sources));
  EXPECT_THAT(scratch.read("baseline.json"), HasSubstr("\"src/k.cu\""));
  sources.set(file, "c = d;\n\ta=b; // moved\na = b;");
  UnitResult result = findingsOnEveryLine(file, sources);
  llvm::cantFail(Baseline::read(path)).apply(result, sources);
  EXPECT_EQ(suppressed(result), ".x.");
  EXPECT_THAT(llvm::toString(
                  Baseline::read(scratch.write("new.json", R"({"version": 2, "findings": []})")).takeError()),
              HasSubstr("format version 1"));
}

TEST(Changes, KeepsKernelsWhoseHelpersChanged) {
  UnitResult result{.findings = {{.location = {"/r/k.cu", 2, 1}, .kernel = "caller"},
                                 {.location = {"/r/k.cu", 12, 1}, .kernel = "other"}},
                    .kernels = {{.name = "caller", .spans = {{"/r/k.cu", 1, 5}, {"/r/h.cuh", 1, 9}}},
                                {.name = "other", .spans = {{"/r/k.cu", 10, 15}}}}};
  Changes::fromDiff("diff --git h.cuh h.cuh\n--- h.cuh\n+++ h.cuh\n@@ -4 +3,0 @@\n-  __syncthreads();\n"
                    "diff --git k.cu k.cu\n--- k.cu\n+++ k.cu\n@@ -16 +15,0 @@\n-// after the kernel\n",
                    "/r")
      .keepTouched(result);
  EXPECT_THAT(result.kernels, ElementsAre(testing::Field(&report::KernelVerdict::name, "caller")));
  EXPECT_THAT(result.findings, ElementsAre(testing::Field(&Finding::kernel, "caller")));
}

TEST(Fixes, LeavesMacrosAndOverlapsAlone) {
  tests::Scratch scratch;
  std::string file = scratch.write("k.cu", "\xEF\xBB\xBFint a;\r\n#define M \\\r\n  a * b\r\nx;\r\n");
  auto fix = [&](uint32_t line, uint32_t column, uint32_t length, const char *text) {
    return Finding{.fixes = {{.safe = true, .edits = {{{file, line, column}, length, text}}}}};
  };
  support::Sources sources;
  FixOutcome outcome = applyFixes({fix(1, 4, 3, "long"), fix(1, 4, 3, "long"), fix(1, 5, 1, "?"),
                                   fix(3, 3, 0, "(long)"), fix(4, 1, 0, "sync();\n")},
                                  /*unsafeToo=*/false, sources);
  EXPECT_EQ(scratch.read("k.cu"), "\xEF\xBB\xBFlong a;\r\n#define M \\\r\n  a * b\r\nsync();\r\nx;\r\n");
  EXPECT_THAT(outcome.leftAlone, ElementsAre(HasSubstr("overlaps"), HasSubstr("macro")));
}

TEST(Cache, AnotherBuildOrAnotherInputIsAMiss) {
  tests::Scratch scratch;
  std::string folder = scratch.root + "/cache";
  UnitResult result{.inputs = {scratch.write("k.cu", "a")}};
  Cache(folder, "build 1").store("request", result);
  EXPECT_TRUE(Cache(folder, "build 1").find("request"));
  EXPECT_FALSE(Cache(folder, "build 2").find("request"));
  EXPECT_FALSE(Cache(folder, "build 1").find("other request"));
  scratch.write("k.cu", "b");
  EXPECT_FALSE(Cache(folder, "build 1").find("request"));
}

} // namespace
} // namespace warpcheck::project
