#include "analyzer/project/KernelMemo.h"

#include "analyzer/smt/Terms.h"

#include <gtest/gtest.h>

namespace warpcheck::project {
namespace {

class Memo : public testing::Test {
protected:
  Memo() {
    kernel.files = {{"k.cu"}};
    kernel.sites = {{.line = 10, .column = 1}, {.line = 12, .column = 3}};
    kernel.ops = {{.kind = model::OpKind::Barrier, .site = 1}};
    launch.grid[0] = launch.block[0] = terms.symbol("n", {0, 1024});
  }

  /// Goes through a worker's copy, as the tools do.
  report::Finding ask() {
    KernelMemo worker = memo;
    const checkers::KernelOutput output =
        worker.outputFor({kernel, launch, options}, [&](const auto &, checkers::KernelOutput &made) {
          ++runs;
          const report::Location place{"k.cu", kernel.sites[1].line, 3};
          made.findings = {{.location = place, .message = message, .culprits = {{place, true, 2}}}};
        });
    llvm::cantFail(memo.unpack(worker.pack({})));
    return output.findings.at(0);
  }

  void addLines(uint32_t count) {
    for (model::Site &site : kernel.sites)
      site.line += count;
  }

  smt::Terms terms;
  model::Kernel kernel;
  model::Launch launch;
  Options options;
  KernelMemo memo;
  std::string message = "it wraps";
  unsigned runs = 0;
};

TEST_F(Memo, AFindingFollowsItsLine) {
  ask();
  addLines(5);
  const report::Finding moved = ask();
  EXPECT_EQ(runs, 1U);
  EXPECT_EQ(moved.location.line, 17U);
  EXPECT_EQ(moved.culprits.at(0), (report::Culprit{moved.location, true, 2}));
}

TEST_F(Memo, AMessageThatNamesALineHoldsOnlyThere) {
  message = "see line 12";
  ask();
  ask();
  EXPECT_EQ(runs, 1U);
  addLines(1);
  ask();
  EXPECT_EQ(runs, 2U);
}

TEST_F(Memo, AnyOtherChangeRunsTheChecks) {
  const std::vector<std::function<void()>> changes{
      [] {},
      [&] { kernel.ops[0].kind = model::OpKind::WarpSync; },
      [&] { kernel.sites[1].line = kernel.sites[0].line; },
      [&] { launch.block[0] = terms.symbol("n", {0, 1024}); }, // no longer equal to the grid
      [&] { launch.block[0] = terms.symbol("n", {0, 32}); },
      [&] { options.assumptions = {"n < 4"}; },
  };
  for (const auto &[index, change] : llvm::enumerate(changes)) {
    change();
    ask();
    EXPECT_EQ(runs, index + 1);
  }
}

} // namespace
} // namespace warpcheck::project
