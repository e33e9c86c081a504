#include "analyzer/model/Reasons.h"
#include "tests/triton/Workspace.h"

namespace warpcheck::triton {
namespace {

using testing::HasSubstr;

class TritonForms : public Workspace {
protected:
  TritonForms() : Workspace("testdata/triton") {}

  report::UnitResult analyzeBody(const std::string &body) {
    return analyzeText(kImports + ("@triton.jit\ndef k(x, n, s):\n    " + body + "\n"));
  }
};

TEST_F(TritonForms, Kernels) { expectMarkedLines("kernels/forms.py"); }

TEST_F(TritonForms, Gluon) { EXPECT_EQ(expectMarkedLines("kernels/gluon_forms.py").kernels.size(), 5U); }

TEST_F(TritonForms, LaunchersAnywhereInThePackage) {
  EXPECT_THAT(expectMarkedLines("kernels/launched.py").inputs,
              testing::Contains(testing::EndsWith("launchers.py")));
}

TEST_F(TritonForms, MessagesSpellFactorsAsTheProductDoes) {
  const auto message = [&](const std::string &offset) {
    const std::string body = "a, b = tl.program_id(0), tl.program_id(1)\n    row = a\n    ";
    return analyzeBody(body + "tl.store(x + " + offset + " + tl.arange(0, 8), 0)").findings.at(0).message;
  };
  EXPECT_THAT(message("row[:, None] * s"), HasSubstr("'row * s'"));
  EXPECT_THAT(message("a // n * s"), HasSubstr("'(a // n) * s'"));
  EXPECT_THAT(message("tl.program_id(axis=0) * s"), HasSubstr("'tl.program_id(axis=0) * s'"));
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
