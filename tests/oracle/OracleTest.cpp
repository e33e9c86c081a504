#include "tests/oracle/Program.h"
#include "tests/oracle/Setting.h"
#include "tests/support/Analyze.h"

#include <gmock/gmock.h>

namespace warpcheck::oracle {
namespace {

/// Parsing the toolkit's headers costs more than a hundred of these kernels.
constexpr uint32_t kBatch = 200;
constexpr unsigned kMostShrunk = 4;

/// For each program, how the analyzer and the interpreter disagree; empty where they agree.
std::vector<std::string> compare(const std::vector<Program> &programs, Style style) {
  std::string source;
  for (size_t index = 0; index < programs.size(); ++index)
    source += render(programs[index], "k" + std::to_string(index), style);
  const report::UnitResult result =
      tests::analyzeFile({.file = "oracle.cu", .contents = source},
                         {.disabledRules = {"stride-overflow", "uninitialized-shared"}});
  EXPECT_THAT(result.errors, testing::IsEmpty());
  std::vector<std::string> disagreements(programs.size(), "no verdict");
  for (const report::KernelVerdict &verdict : result.kernels) {
    const auto warning = std::ranges::find_if(result.findings, [&](const report::Finding &finding) {
      return finding.kernel == verdict.name && finding.level == report::Level::Warning;
    });
    const size_t index = std::stoul(verdict.name.substr(1));
    const std::string bug = findBug(programs[index]);
    if (!bug.empty() && !verdict.proved.empty())
      disagreements[index] = "false proof: " + bug;
    else if (warning != result.findings.end())
      disagreements[index] = bug.empty() ? "false alarm: " + warning->message : "";
    else if (verdict.status != report::Status::Checked)
      disagreements[index] = "not checked: " + reasonOf(verdict);
    else
      disagreements[index] = bug.empty() ? "" : "missed: " + bug;
  }
  return disagreements;
}

/// Drops statements for as long as the disagreement stays of its kind.
void shrink(Program &program, std::string &disagreement, Style style) {
  while (true) {
    const std::vector<Program> candidates = simplerThan(program);
    const std::vector<std::string> outcomes = compare(candidates, style);
    size_t shortest = std::string::npos;
    for (size_t index = 0; index < candidates.size(); ++index)
      if (const size_t length = render(candidates[index], "k", style).size();
          outcomes[index].starts_with(disagreement.substr(0, disagreement.find(':'))) && length < shortest) {
        shortest = length;
        program = candidates[index];
        disagreement = outcomes[index];
      }
    if (shortest == std::string::npos)
      return;
  }
}

void expectAgreement(uint32_t count, Style style) {
  const uint32_t firstSeed = setting("WARPCHECK_ORACLE_SEED", 0);
  unsigned shrunk = 0;
  uint32_t broken = 0;
  for (uint32_t done = 0; done < count; done += kBatch) {
    std::vector<Program> programs;
    for (uint32_t index = done; index < std::min(count, done + kBatch); ++index) {
      programs.push_back(generate(firstSeed + index));
      broken += findBug(programs.back()).empty() ? 0 : 1;
    }
    std::vector<std::string> disagreements = compare(programs, style);
    for (size_t index = 0; index < programs.size(); ++index) {
      if (disagreements[index].empty())
        continue;
      if (shrunk++ < kMostShrunk)
        shrink(programs[index], disagreements[index], style);
      ADD_FAILURE() << "seed " << firstSeed + done + index << ": " << disagreements[index] << "\n"
                    << render(programs[index], "k", style);
    }
  }
  std::cout << count << " kernels, " << broken << " of them broken, " << shrunk << " disagreements\n";
  // Agreement means little unless both answers are common.
  EXPECT_GE(broken, count / 5);
  EXPECT_GE(count - broken, count / 5);
}

TEST(Oracle, AgreesOnRandomKernels) {
  expectAgreement(setting("WARPCHECK_ORACLE_KERNELS", 300), Style::Plain);
}

TEST(Metamorphic, NamesDoNotMatter) { expectAgreement(60, Style::Renamed); }
TEST(Metamorphic, CodeMayMoveIntoHelpers) { expectAgreement(60, Style::Helpers); }
TEST(Metamorphic, CodeMayMoveIntoLambdas) { expectAgreement(60, Style::Lambdas); }
TEST(Metamorphic, ContinueMayBecomeIf) { expectAgreement(100, Style::IfForContinue); }

} // namespace
} // namespace warpcheck::oracle
