// Programs that the analyzer does not explore in full. It may miss their bugs, but never unsaid, and
// never with a proof.

#include "analyzer/model/Reasons.h"
#include "tests/oracle/Program.h"
#include "tests/oracle/Setting.h"
#include "tests/support/Analyze.h"

#include <gmock/gmock.h>

namespace warpcheck::oracle {
namespace {

using model::Reason;

struct Family {
  Extra extra = Extra::None;
  Host host;
  /// The entries that can hide a bug of this family. None excuses one that shows under `explored` too.
  std::vector<Reason> excuses;
  std::optional<Host> explored;
};

/// Whether the verdict names the blocks that it assumed, and none of those that the interpreter can run has a
/// bug.
bool isRightForItsBlocks(const Program &program, const report::KernelVerdict &verdict) {
  return verdict.coverage.has(Reason::BlockAssumed) &&
         llvm::all_of(verdict.coverage, [&](const model::Entry &entry) {
           const int threads = entry.reason == Reason::BlockAssumed ? std::stoi(entry.detail.substr(1)) : 0;
           return threads == 0 || threads % 32 != 0 ||
                  findBug(program, {.fewestWarps = threads / 32, .mostWarps = threads / 32}).empty();
         });
}

bool isExcused(const Family &family, const Program &program, const report::KernelVerdict &verdict) {
  return verdict.status == report::Status::Partial || isRightForItsBlocks(program, verdict) ||
         (llvm::any_of(family.excuses, [&](Reason reason) { return verdict.coverage.has(reason); }) &&
          (!family.explored || findBug(program, *family.explored).empty()));
}

/// A bound excuses a miss, but only a stated assumption excuses a proof.
bool isProofExcused(const Family &family, const Program &program, const report::KernelVerdict &verdict) {
  return isRightForItsBlocks(program, verdict) ||
         (family.extra == Extra::Overruns && verdict.coverage.has(Reason::IndexTrusted) &&
          !verdict.proved.contains("shared-bounds"));
}

void expectEachBugReportedOrExcused(const Family &family) {
  const uint32_t count = setting("WARPCHECK_ORACLE_KERNELS", 300) / 5;
  const uint32_t firstSeed = setting("WARPCHECK_ORACLE_SEED", 0);
  std::vector<Program> programs;
  std::string source;
  for (uint32_t index = 0; index < count; ++index)
    source += render(programs.emplace_back(generate(firstSeed + index, family.extra)),
                     "k" + std::to_string(index), Style::Plain, family.host);
  const report::UnitResult result =
      tests::analyzeFile({.file = "oracle.cu", .contents = source},
                         {.disabledRules = {"stride-overflow", "uninitialized-shared"}});
  ASSERT_THAT(result.errors, testing::IsEmpty());
  ASSERT_EQ(result.kernels.size(), count);
  uint32_t broken = 0;
  uint32_t reported = 0;
  uint32_t proved = 0;
  for (const auto [index, verdict, program] : llvm::enumerate(result.kernels, programs)) {
    const bool warned = llvm::any_of(result.findings, [&](const report::Finding &finding) {
      return finding.kernel == verdict.name && finding.level == report::Level::Warning;
    });
    const std::string bug = findBug(program, family.host);
    broken += bug.empty() ? 0 : 1;
    reported += !bug.empty() && warned ? 1 : 0;
    proved += bug.empty() && isProvedRaceFree(verdict) ? 1 : 0;
    EXPECT_TRUE(bug.empty() || verdict.proved.empty() || isProofExcused(family, program, verdict))
        << "seed " << firstSeed + index << ": false proof: " << bug << "\n"
        << render(program, "k", Style::Plain, family.host);
    // With no launch the arguments may be larger than any that the interpreter tries.
    const bool agrees = bug.empty() ? !warned || family.host.kind == Host::Kind::NoLaunch
                                    : warned || isExcused(family, program, verdict);
    EXPECT_TRUE(agrees) << "seed " << firstSeed + index << ": "
                        << (bug.empty() ? "false alarm" : "missed: " + bug) << "\n"
                        << describeCoverage(verdict) << "\n"
                        << render(program, "k", Style::Plain, family.host);
  }
  std::cout << count << " kernels, " << broken << " of them broken, " << reported << " of those reported, "
            << proved << " of the others proved\n";
  // An analyzer that called everything partial would agree too.
  EXPECT_GE(broken, count / 5);
  EXPECT_GE(reported, broken / 2);
  // With no launch, larger arguments break most of the others.
  EXPECT_GE(proved, family.host.kind == Host::Kind::NoLaunch ? 1 : (count - broken) / 2);
}

TEST(PastTheBounds, NoLaunch) {
  expectEachBugReportedOrExcused({.host = {.kind = Host::Kind::NoLaunch, .fewestWarps = 3, .mostWarps = 5}});
}

TEST(PastTheBounds, SeveralLaunches) {
  expectEachBugReportedOrExcused(
      {.host = {.kind = Host::Kind::LaunchForEachInput, .largestA = 3, .largestB = 4}});
}

TEST(PastTheBounds, RunTimeBlockSizes) {
  expectEachBugReportedOrExcused(
      {.host = {.fewestWarps = 1, .mostWarps = 5}, .excuses = {Reason::ShapesSampled}, .explored = Host()});
}

TEST(PastTheBounds, Overruns) {
  expectEachBugReportedOrExcused({.extra = Extra::Overruns, .excuses = {Reason::IndexTrusted}});
}

TEST(PastTheBounds, LateBranches) {
  expectEachBugReportedOrExcused({.extra = Extra::LateBranches,
                                  .host = {.largestA = 10},
                                  .excuses = {Reason::LoopCut, Reason::AddressesSampled},
                                  .explored = Host()});
}

TEST(PastTheBounds, LoopsOfUpToTwentyIterations) {
  expectEachBugReportedOrExcused({.extra = Extra::LongLoops,
                                  .host = {.largestA = 20, .largestB = 2},
                                  .excuses = {Reason::LeadOpen, Reason::ProofBudget},
                                  .explored = Host{.largestB = 2}});
}

TEST(PastTheBounds, LoopsOfSeventyIterations) {
  expectEachBugReportedOrExcused({.extra = Extra::LongLoops,
                                  .host = {.smallestA = 69, .largestA = 70, .largestB = 2},
                                  .excuses = {Reason::LeadOpen, Reason::ProofBudget}});
}

TEST(PastTheBounds, Shuffles) { expectEachBugReportedOrExcused({.extra = Extra::Shuffles}); }

} // namespace
} // namespace warpcheck::oracle
