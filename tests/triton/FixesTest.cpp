// The text of the fixes. scripts/check-triton-fixes.py runs the same files through Triton.

#include "analyzer/project/Fixes.h"
#include "tests/triton/Workspace.h"

namespace warpcheck::triton {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class TritonFixes : public Workspace {
protected:
  TritonFixes() : Workspace("testdata/triton-fixes") {}

  /// One pass leaves no finding, and writes each of `lines`.
  void expectFixed(const std::string &name, std::initializer_list<const char *> lines,
                   bool unsafeToo = false) {
    support::Sources sources;
    EXPECT_THAT(project::applyFixes(analyze(name).findings, unsafeToo, sources).leftAlone, IsEmpty()) << name;
    const report::UnitResult after = analyze(name);
    EXPECT_THAT(after.errors, IsEmpty()) << name;
    EXPECT_THAT(after.findings, IsEmpty()) << name;
    for (const char *line : lines)
      EXPECT_THAT(textOf(name), HasSubstr(line));
  }
};

TEST_F(TritonFixes, AnIndexThatIsAlsoDataIsWidenedAtTheAddress) {
  for (const char *name : {"claim_first.py", "dither.py", "fast_divide.py", "tag_line.py"})
    expectFixed(name, {"line = tl.program_id(0)\n", "dst_ptr + line.to(tl.int64) * pitch"});
  expectFixed("observed.py",
              {"keep = at.to(tl.int32) * 1103515245", "row.to(tl.int64) * pitch", "(first.to(tl.int32),)"});
  EXPECT_THAT(textOf("observed.py"), testing::Not(HasSubstr("line = tl.program_id(0).to")));
}

TEST_F(TritonFixes, ArithmeticOnIndicesIsWidenedWithThem) {
  expectFixed("indices.py", {"first = tl.program_id(0).to(tl.int64) * chunk"});
  EXPECT_THAT(textOf("indices.py"), testing::Not(HasSubstr("int32")));
}

TEST_F(TritonFixes, WhatMayBeAPythonNumberIsCastByTheFunction) {
  expectFixed("sum_planes.py", {"tl.cast(plane, tl.int64) * pitch"});
}

TEST_F(TritonFixes, ACountIsWidenedWithTheIndexThatItBounds) {
  expectFixed("count.py", {"at = tl.program_id(0).to(tl.int64) * ", "at < tl.cast(rows, tl.int64) * cols"});
}

TEST_F(TritonFixes, LoopsAndBranchesKeepOneType) {
  expectFixed("carried.py", {"at = tl.cast(0, tl.int64)\n", "    start = tl.cast(start, tl.int64)\n    while",
                             "+= tl.num_programs(0).to(tl.int64) * pitch", "at = tl.cast(count, tl.int64)\n",
                             "(tl.program_id(0).to(tl.int64) * pitch).to(tl.int64)"});
}

TEST_F(TritonFixes, AHelperKeepsItsTypesForOtherCallers) {
  expectFixed("helpers.py", {"return line * pitch\n", "return tl.program_id(0)\n"});
}

TEST_F(TritonFixes, OnlyBoundNamesAreUsed) {
  expectFixed("gluon_rows.py", {".to(gl.int64)", "gl.cast(line, gl.int64)"});
  expectFixed("names.py", {"import triton.language as tl_\n", ".to(tl_.int64)"});
}

TEST_F(TritonFixes, WhatMayChangeAResultIsUnsafe) {
  const report::UnitResult result = analyze("unsafe.py");
  ASSERT_THAT(result.findings, testing::Not(IsEmpty()));
  for (const report::Finding &finding : result.findings)
    EXPECT_FALSE(finding.fixes.at(0).safe) << finding.kernel;
  expectFixed("unsafe.py", {"bits = (at.to(tl.int32) * 1103515245"}, true);
}

TEST_F(TritonFixes, AHelperThatOtherFilesCallIsNotRetypedSafely) {
  const std::string kernel = std::string(kImports) + R"(
@triton.jit
def row():
    return tl.program_id(0) * 4096
@triton.jit
def k(x, n):
    at = row() + tl.arange(0, 8)
    tl.store(x + at, 0, mask=at < n)
)";
  EXPECT_TRUE(analyzeText(kernel).findings.at(0).fixes.at(0).safe);
  std::ofstream(folder / "other.py") << "from text import row\ndef noise():\n    return row() * 1664525\n";
  EXPECT_FALSE(analyzeText(kernel).findings.at(0).fixes.at(0).safe);
}

TEST_F(TritonFixes, ABufferOffsetIsNeverWidened) {
  const auto result = analyzeText(R"(
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
@gluon.jit
def k(x, s):
    gl.amd.cdna3.buffer_load(x, gl.program_id(0) * s + gl.arange(0, 8))
)");
  EXPECT_THAT(result.findings.at(0).fixes, IsEmpty());
  EXPECT_THAT(result.findings.at(0).notes.back().message, HasSubstr("base pointer"));
}

} // namespace
} // namespace warpcheck::triton
