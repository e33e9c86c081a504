// The rules that search under samples may miss a bug, but a warning has to be one, and most have to be found.
#include "tests/oracle/Program.h"
#include "tests/oracle/Setting.h"
#include "tests/support/Analyze.h"

#include <gmock/gmock.h>

namespace warpcheck::oracle {
namespace {

using Judge = std::function<std::optional<bool>(const Program &)>;

/// `isBroken` gives nothing for a program that has another kind of bug.
void expectFewMissesAndNoFalseAlarm(std::string_view rule, const Host &host, const Judge &isBroken) {
  const uint32_t firstSeed = setting("WARPCHECK_ORACLE_SEED", 0);
  std::map<std::string, std::pair<Program, bool>> programs;
  std::string source;
  for (uint32_t index = 0; index < setting("WARPCHECK_ORACLE_KERNELS", 300); ++index) {
    const Program program = generate(firstSeed + index);
    if (const std::optional<bool> broken = isBroken(program)) {
      const std::string name = "k" + std::to_string(firstSeed + index);
      programs[name] = {program, *broken};
      source += render(program, name, Style::Plain, host);
    }
  }
  const report::UnitResult result =
      tests::analyzeFile({.file = "oracle.cu", .contents = source}, tests::only({rule}));
  ASSERT_THAT(result.errors, testing::IsEmpty());
  size_t broken = 0;
  size_t found = 0;
  for (const auto &[name, entry] : programs) {
    const bool warned = std::ranges::count(result.findings, name, &report::Finding::kernel) != 0;
    EXPECT_TRUE(entry.second || !warned) << "false alarm:\n" << render(entry.first, name, Style::Plain, host);
    broken += entry.second ? 1 : 0;
    found += entry.second && warned ? 1 : 0;
  }
  std::cout << programs.size() << " kernels, " << broken << " of them broken, " << found << " found\n";
  EXPECT_GE(broken, programs.size() / 10);
  EXPECT_GE(programs.size() - broken, programs.size() / 10);
  // Many of the others need particular arguments, which the samples avoid.
  EXPECT_GE(found, broken * 2 / 3);
}

TEST(SampledRules, GlobalRaces) {
  expectFewMissesAndNoFalseAlarm("global-race", {.isMemoryGlobal = true}, [](const Program &program) {
    const std::string bug = findBug(program);
    return bug.empty() || bug.find(" race ") != std::string::npos ? std::optional(!bug.empty())
                                                                  : std::nullopt;
  });
}

TEST(SampledRules, UnwrittenReads) {
  expectFewMissesAndNoFalseAlarm("uninitialized-shared", {}, [](const Program &program) {
    return findBug(program).empty() ? std::optional(readsUnwritten(program)) : std::nullopt;
  });
}

} // namespace
} // namespace warpcheck::oracle
