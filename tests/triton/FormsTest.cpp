#include "analyzer/model/Reasons.h"
#include "tests/triton/Workspace.h"

namespace warpcheck::triton {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class TritonForms : public Workspace {
protected:
  TritonForms() : Workspace("testdata/triton") {}

  report::UnitResult analyzeBody(const std::string &body) {
    return analyzeText(kImports + ("@triton.jit\ndef k(x, n, s):\n    " + body + "\n"));
  }
};

TEST_F(TritonForms, Kernels) { expectMarkedLines("kernels/forms.py"); }

TEST_F(TritonForms, Gluon) { EXPECT_EQ(expectMarkedLines("kernels/gluon_forms.py").kernels.size(), 9U); }

TEST_F(TritonForms, Aggregates) {
  const report::UnitResult result = expectMarkedLines("kernels/aggregates.py");
  EXPECT_EQ(result.kernels.size(), 1U);
  EXPECT_TRUE(result.findings.at(0).fixes.at(0).safe);
}

TEST_F(TritonForms, AHelperIsFixedWithTheFilesOwnNameForTheLanguage) {
  const std::string helper = "@triton.jit\ndef start(row, stride):\n    return row * stride\n";
  const std::string kernel =
      "@triton.jit\ndef k(x, s):\n    tl.store(x + start(tl.program_id(0), s) + tl.arange(0, 8), 0)\n";
  const report::Fix fix = analyzeText(kImports + helper + kernel).findings.at(0).fixes.at(0);
  EXPECT_THAT(fix.edits.back().text, HasSubstr("tl.int64"));
}

TEST_F(TritonForms, FactsThatNoLongerHold) { expectMarkedLines("kernels/stale_facts.py"); }

TEST_F(TritonForms, HostChecks) { expectMarkedLines("kernels/host_checks.py"); }

TEST_F(TritonForms, LaunchersAnywhereInThePackage) {
  EXPECT_THAT(expectMarkedLines("kernels/launched.py").inputs,
              testing::Contains(testing::EndsWith("launchers.py")));
}

TEST_F(TritonForms, MessagesSpellAProductAsTheSourceDoes) {
  const auto report = [&](const std::string &offset) {
    const std::string body = "a, b = tl.program_id(0), tl.program_id(1)\n    row = a\n    ";
    const auto finding =
        analyzeBody(body + "tl.store(x + " + offset + " + tl.arange(0, 8), 0)").findings.at(0);
    return finding.message + "\n" + finding.notes.at(0).message;
  };
  EXPECT_THAT(report("row[:, None] * s"), AllOf(HasSubstr("'row[:, None] * s'"), HasSubstr("from row =")));
  EXPECT_THAT(report("a // n * s"), AllOf(HasSubstr("'a // n * s'"), HasSubstr("from (a // n) =")));
  EXPECT_THAT(report("s * tl.program_id(axis=0)"), HasSubstr("from tl.program_id(axis=0) ="));
}

TEST_F(TritonForms, OneMatrixOfABatchIsANoteUnlessTheKernelIsCompiledForItsSize) {
  const auto findingsWith = [&](const std::string &sizes) {
    return analyzeText(kImports + ("@triton.jit\ndef k(x, " + sizes + R"():
    row, col = tl.program_id(1), tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(x + tl.program_id(2).to(tl.int64) * M * N + row * N + col, 0, mask=col < N)
)"))
        .findings;
  };
  EXPECT_EQ(findingsWith("M, N: tl.constexpr").at(0).level, report::Level::Note);
  EXPECT_THAT(findingsWith("M: tl.constexpr, N: tl.constexpr"), testing::IsEmpty());
}

TEST_F(TritonForms, TheRowsOfOneOperandInABatchOfProductsAreANote) {
  const auto levelWith = [&](const std::string &columns) {
    return analyzeText(kImports + (R"(@triton.jit
def k(w, depth, by_expert, by_row, by_column):
    w += tl.program_id(1).to(tl.int64) * by_expert
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)
    for step in range(0, depth, 64):
        tl.store(w + rows[:, None] * by_row + ()" +
                                   columns + ").to(tl.int64)[None, :] * by_column, 0)\n"))
        .findings.at(0)
        .level;
  };
  EXPECT_EQ(levelWith("step + tl.arange(0, 64)"), report::Level::Note);
  EXPECT_EQ(levelWith("tl.arange(0, 64)"), report::Level::Warning);
}

TEST_F(TritonForms, AWideTensorThatDwarfsTheInputsIsNoScratch) {
  const auto levelWith = [&](const std::string &input) {
    return analyzeText(kImports + (R"(import torch
@triton.jit
def k(x, out, cols):
    row = tl.program_id(0)
    for start in range(0, cols, 64):
        col = start + tl.arange(0, 64)
        tl.store(out + row * cols + col, tl.load(x + )" +
                                   input + R"().to(tl.float32))

def run(x, rows, cols):
    k[(rows,)](x, torch.empty(rows, cols, dtype=torch.float32), cols)
)"))
        .findings.at(0)
        .level;
  };
  EXPECT_EQ(levelWith("row"), report::Level::Warning);
  EXPECT_EQ(levelWith("row.to(tl.int64) * cols + col"), report::Level::Note);
}

TEST_F(TritonForms, AKernelThatIsAMemberIsLaunchedThroughAnyObject) {
  const auto findingsWith =
      [&](const std::string &rows) {
        return analyzeText(kImports + (R"(class Kernels:
    @triton.jit
    def clear(x, COLS: tl.constexpr):
        tl.store(x + tl.program_id(0) * COLS + tl.arange(0, COLS), 0)

def run(state, x):
    state.kernels.clear[()" + rows + ",)](x, x.shape[1])\n"))
            .findings;
      };
  EXPECT_EQ(findingsWith("x.shape[0]").size(), 1U);
  EXPECT_THAT(findingsWith("16"), testing::IsEmpty());
}

TEST_F(TritonForms, WhatABlockWalksLiesInsideTheMatrixThatItPicks) {
  const report::UnitResult result = analyzeText(kImports + std::string(R"(@triton.jit
def k(x, ids, cols, stride):
    matrix = x + tl.load(ids + tl.program_id(0)) * stride
    tl.store(matrix + tl.arange(0, 64).to(tl.int64)[:, None] * cols + tl.arange(0, 64)[None, :], 0)
)"));
  EXPECT_EQ(result.findings.at(0).level, report::Level::Warning);
}

TEST_F(TritonForms, AProductOfBytesWrapsAtOnceAndMayBeMeantTo) {
  const auto finding = analyzeBody("tl.store(x + tl.load(n).to(tl.int8) * 24, 0)").findings.at(0);
  EXPECT_THAT(finding.message, HasSubstr("is computed in 8 bits"));
  EXPECT_THAT(finding.notes.at(0).message, testing::EndsWith(" = 6"));
  EXPECT_FALSE(finding.fixes.at(0).safe);
}

TEST_F(TritonForms, AShortShiftThatMovesAFieldIsInTheLedger) {
  for (const std::string field : {"b << 4 >> 4", "b << 4 | b >> 4"}) {
    const auto result = analyzeBody("b = tl.load(n).to(tl.uint8)\n    tl.store(x + (" + field + "), 0)");
    EXPECT_THAT(result.findings, testing::IsEmpty()) << field;
    EXPECT_TRUE(result.kernels.at(0).coverage.has(model::Reason::SmallOffset)) << field;
  }
}

TEST_F(TritonForms, ARangeVariableIsAsWideAsTheArgumentThatBoundsIt) {
  const auto findingsUpTo = [&](const std::string &bound) {
    return analyzeText(kImports +
                       ("@triton.jit\ndef k(x, n, s):\n    for at in range(tl.program_id(0), " + bound +
                        ", s):\n        tl.store(x + at, 0)\n"
                        "def run(x, s):\n    k[(s,)](x, x.numel(), s)\n"))
        .findings;
  };
  EXPECT_THAT(findingsUpTo("n"), testing::IsEmpty());
  EXPECT_THAT(findingsUpTo("s * s"), testing::SizeIs(1));
}

TEST_F(TritonForms, TheStartOfARangeWrapsBeforeItIsWidened) {
  const auto result = analyzeBody("for at in range(tl.program_id(0) * s, n):\n        tl.store(x + at, 0)");
  EXPECT_THAT(result.findings.at(0).message, HasSubstr("'tl.program_id(0) * s'"));
}

TEST_F(TritonForms, AGridOfOneProgramForEachProcessorIsSmall) {
  const auto findingsFor = [&](const std::string &property) {
    return analyzeText(kImports + ("import torch\n@triton.jit\ndef k(x, s):\n"
                                   "    tl.store(x + tl.program_id(0) * s + tl.arange(0, 8), 0)\n"
                                   "def run(x):\n    k[(torch.cuda.get_device_properties(0)." +
                                   property + ",)](x, 4096)\n"))
        .findings;
  };
  EXPECT_THAT(findingsFor("multi_processor_count"), testing::IsEmpty());
  EXPECT_THAT(findingsFor("total_memory"), testing::SizeIs(1));
}

TEST_F(TritonForms, ALaunchersChecksCountInTheirUsualForms) {
  const auto wrapsAfter = [&](const std::string &check, const std::string &limit) {
    return !analyzeText(std::string(kImports) + "import torch\nLIMIT = " + limit +
                        "\n@triton.jit\ndef k(x, s):\n"
                        "    tl.store(x + tl.program_id(0) * s + tl.arange(0, 8), 0)\n"
                        "def run(x, y):\n    rows, cols = x.shape\n    " +
                        check + "\n    k[(rows,)](x, cols)\n")
                .findings.empty();
  };
  for (const char *check :
       {"assert 0 < rows * cols < LIMIT", "assert rows in (1, 4) and cols in (64, LIMIT >> 10)",
        "assert all(t.numel() < LIMIT for t in (y, x))", "torch._check(x.numel() < LIMIT)",
        "if any([t.numel() >= LIMIT for t in [y, x]]): raise ValueError()",
        "for t in y, x:\n        assert t.numel() < LIMIT", "assert x.numel() * x.element_size() < LIMIT"}) {
    EXPECT_FALSE(wrapsAfter(check, "2**31")) << check;
    EXPECT_TRUE(wrapsAfter(check, "2**40")) << check;
  }
  EXPECT_TRUE(wrapsAfter("assert any(t.numel() < LIMIT for t in (y, x))", "2**31"));
  EXPECT_TRUE(wrapsAfter("assert rows not in (1, 2)", "0"));
}

TEST_F(TritonForms, AnAttributeHasTheTypeThatAllItsValuesHave) {
  const auto wrapsWith = [&](const std::string &members) {
    return !analyzeText(std::string(kImports) +
                        "import torch\n@triton.jit\ndef k(x, ids, s):\n"
                        "    tl.store(x + tl.load(ids + tl.program_id(0)) * s + tl.arange(0, 8), 0)\n"
                        "class Pool:\n    def run(self, x, n):\n        k[(n,)](x, self.ids, x.stride(0))\n"
                        "    def __init__(self, n):\n        " +
                        members + "\n")
                .findings.empty();
  };
  const std::string wide = "torch.zeros(n, dtype=torch.long)";
  EXPECT_FALSE(wrapsWith("self.ids = " + wide));
  EXPECT_FALSE(wrapsWith("self.register_buffer('ids', " + wide + ")"));
  EXPECT_FALSE(
      wrapsWith("self.all = " + wide + "\n    @property\n    def ids(self):\n        return self.all[1:]"));
  EXPECT_TRUE(wrapsWith("self.ids = torch.zeros(n, dtype=torch.int32)"));
  EXPECT_TRUE(wrapsWith("self.ids = torch.zeros(4, dtype=n)\nn = torch.long"));
  EXPECT_TRUE(wrapsWith("pass\nclass Other:\n    def __init__(self, n):\n        self.ids = " + wide));
  EXPECT_TRUE(wrapsWith("self.ids = " + wide + "\n    ids: torch.Tensor"));
  EXPECT_TRUE(wrapsWith("self.ids = " + wide + "\n        setattr(self, 'ids', n)"));
  EXPECT_TRUE(wrapsWith("self.ids = " + wide +
                        "\nclass Sub(Pool):\n    @property\n    def ids(self):\n        return self.n"));
  EXPECT_TRUE(wrapsWith("self.ids = " + wide + "\ndef reset(pool, ids):\n    pool.ids = ids"));
  EXPECT_TRUE(wrapsWith("self.ids = " + wide + "\n        self.ids, rest = n.split(2)"));
}

TEST_F(TritonForms, AComprehensionThatIsNotFollowedIsAGap) {
  const report::UnitResult result = analyzeText(
      kImports +
      std::string("@triton.jit\ndef k(x, s):\n    at = [tl.program_id(0) * s for i in (0, 1) if i]\n"
                  "    tl.store(x + at[0], 0)\n"));
  EXPECT_EQ(result.kernels.at(0).status, report::Status::Partial);
}

TEST_F(TritonForms, AKernelThatNothingRefersToGetsANote) {
  const auto levelWith = [&](const std::string &rest) {
    return analyzeText(kImports + ("@triton.jit\ndef spare(x, s):\n"
                                   "    tl.store(x + tl.program_id(0) * s + tl.arange(0, 8), 0)\n"
                                   "@triton.jit\ndef used(x):\n    tl.store(x, 0)\n" +
                                   rest))
        .findings.at(0)
        .level;
  };
  const std::string launcher = "def run(x):\n    used[(1,)](x)\n";
  EXPECT_EQ(levelWith(launcher + "    # spare[(1,)](x, 1)\n"), report::Level::Note);
  EXPECT_EQ(levelWith(""), report::Level::Warning);
  EXPECT_EQ(levelWith(launcher + "TABLE = {0: spare}\n"), report::Level::Warning);
  EXPECT_EQ(levelWith(launcher + "__all__ = ['spare']\n"), report::Level::Warning);
  std::ofstream(folder / "other.py") << "def spare():\n    pass\nspare()\n";
  EXPECT_EQ(levelWith(launcher), report::Level::Note);
  std::ofstream(folder / "other.py") << "from .text import spare\n";
  EXPECT_EQ(levelWith(launcher), report::Level::Warning);
}

TEST_F(TritonForms, SumsThatTheLauncherAllocatesGetANote) {
  const auto levelWith = [&](const std::string &sumType, const std::string &inputType) {
    return analyzeText(kImports + ("import torch\n@triton.jit\ndef k(x, sums, s):\n"
                                   "    row, cols = tl.program_id(0), tl.arange(0, 8)\n"
                                   "    tl.store(sums + row * s + cols, tl.load(x + cols))\n"
                                   "def run(x, rows, s):\n    sums = torch.empty(rows, s, dtype=" +
                                   sumType + ")\n    k[(rows,)](x" + inputType + ", sums, s)\n"))
        .findings.at(0)
        .level;
  };
  EXPECT_EQ(levelWith("torch.float32", ""), report::Level::Note);
  EXPECT_EQ(levelWith("x.dtype", ""), report::Level::Warning);
  EXPECT_EQ(levelWith("torch.float16", ""), report::Level::Warning);
  EXPECT_EQ(levelWith("torch.float32", ".to(torch.float32)"), report::Level::Warning);
}

TEST_F(TritonForms, ALaneTimesAStrideIsInTheLedger) {
  const auto result = analyzeBody("tl.store(x + tl.arange(0, 8) * s, 0)");
  EXPECT_THAT(result.findings, testing::IsEmpty());
  EXPECT_TRUE(result.kernels.at(0).coverage.has(model::Reason::SmallOffset));
}

TEST_F(TritonForms, AnUnknownWayToMemoryIsAGap) {
  EXPECT_EQ(analyzeBody("tl.store(x, 0); tl.extra.prefetch(x + n)").kernels.at(0).status,
            report::Status::Partial);
}

TEST_F(TritonForms, AnOffsetThatIsNotFollowedIsInTheLedger) {
  const auto result = analyzeBody("tl.store(x + tl.extra.shuffle(tl.program_id(0) * s), 0)");
  EXPECT_TRUE(result.kernels.at(0).coverage.has(model::Reason::OffsetsSampled));
}

} // namespace
} // namespace warpcheck::triton
