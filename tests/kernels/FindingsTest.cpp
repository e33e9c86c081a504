#include "analyzer/model/Reasons.h"
#include "tests/kernels/ReferenceKernel.h"
#include "tests/support/Analyze.h"

#include <gmock/gmock.h>

#include <map>

namespace warpcheck::tests {
namespace {

using report::Finding;
using report::Level;

/// Analyses all the kernels that have the same settings as `kernel` at once.
const report::UnitResult &analyzeBatchOf(const ReferenceKernel &kernel, const std::string &form) {
  static std::map<std::tuple<std::string, unsigned, std::string>, report::UnitResult> batches;
  const auto [batch, isNew] = batches.try_emplace({kernel.architecture, kernel.publicationUnit, form});
  if (!isNew)
    return batch->second;
  std::vector<const ReferenceKernel *> alike;
  for (const ReferenceKernel &other : referenceKernels())
    if (other.architecture == kernel.architecture && other.publicationUnit == kernel.publicationUnit)
      alike.push_back(&other);
  Options options;
  if (kernel.publicationUnit != 0)
    options.publicationUnit = kernel.publicationUnit;
  return batch->second = analyzeFile({.file = "batch.cu",
                                      .flags = {form},
                                      .architecture = kernel.architecture,
                                      .contents = combine(alike)},
                                     options);
}

report::UnitResult analyze(const ReferenceKernel &kernel, const std::string &form) {
  report::UnitResult result = analyzeBatchOf(kernel, form);
  const auto isElsewhere = [&](const auto &item) { return item.location.file != kernel.path; };
  // A finding that is placed in a library stays, to fail in every kernel.
  std::erase_if(result.findings, [&](const Finding &finding) {
    return isElsewhere(finding) && finding.location.file.ends_with(".cu");
  });
  std::erase_if(result.kernels, isElsewhere);
  EXPECT_THAT(result.errors, testing::IsEmpty());
  EXPECT_FALSE(result.kernels.empty());
  return result;
}

std::string describe(const Finding &finding) {
  return std::string(finding.level == Level::Note ? "note " : "warning ") + finding.rule + " at line " +
         std::to_string(finding.location.line) + ": " + finding.message;
}

void expectCoverage(const ReferenceKernel &kernel, const report::UnitResult &result) {
  for (const report::KernelVerdict &verdict : result.kernels) {
    EXPECT_EQ(verdict.status, kernel.gap.empty() ? report::Status::Checked : report::Status::Partial)
        << verdict.name << ": " << reasonOf(verdict);
    for (const model::Entry &entry : verdict.coverage)
      if (const model::ReasonTraits &reason = model::traitsOf(entry.reason);
          reason.weight == model::Weight::Gap)
        EXPECT_EQ(reason.id, kernel.gap) << verdict.name;
  }
}

void expectCorrect(const ReferenceKernel &kernel, const report::UnitResult &result) {
  for (const Finding &finding : result.findings)
    EXPECT_EQ(finding.level, Level::Note) << "in the correct form: " << describe(finding);
  for (const report::KernelVerdict &verdict : result.kernels)
    EXPECT_TRUE(!kernel.isProved || isProvedRaceFree(verdict)) << "not proved: " << describeCoverage(verdict);
  expectCoverage(kernel, result);
}

void expectNoProofAgainstFindings(const report::UnitResult &result) {
  for (const Finding &finding : result.findings)
    for (const report::KernelVerdict &verdict : result.kernels)
      EXPECT_FALSE(verdict.location == finding.kernelLocation && verdict.proved.contains(finding.rule))
          << "proved in spite of " << describe(finding);
}

void expectMarkedFindings(const ReferenceKernel &kernel, std::vector<Finding> findings) {
  for (const ReferenceKernel::Expectation &expected : kernel.expected) {
    const auto match = std::ranges::find_if(findings, [&](const Finding &finding) {
      return finding.rule == expected.rule && (finding.level == Level::Note) == expected.isNote &&
             finding.location.file == kernel.path && expected.lines.contains(finding.location.line);
    });
    if (match == findings.end()) {
      ADD_FAILURE() << "missing: " << expected.rule << " at line " << *expected.lines.begin();
      continue;
    }
    EXPECT_FALSE(match->notes.empty()) << "no witness: " << describe(*match);
    findings.erase(match);
  }
  for (const Finding &finding : findings)
    ADD_FAILURE() << "extra: " << describe(finding);
}

class Reference : public testing::TestWithParam<ReferenceKernel> {};

TEST_P(Reference, GivesItsMarkedFindingsAndNoneOnceFixed) {
  const ReferenceKernel &kernel = GetParam();
  ASSERT_FALSE(kernel.architecture.empty()) << "no '// arch:' line";
  ASSERT_TRUE(!kernel.hasFixedForm || !kernel.expected.empty()) << "no '// expect:' mark";
  const report::UnitResult asWritten = analyze(kernel, "-UFIXED");
  expectMarkedFindings(kernel, asWritten.findings);
  expectCoverage(kernel, asWritten);
  expectNoProofAgainstFindings(asWritten);
  expectCorrect(kernel, kernel.hasFixedForm ? analyze(kernel, "-DFIXED") : asWritten);
}

INSTANTIATE_TEST_SUITE_P(Kernels, Reference, testing::ValuesIn(referenceKernels()), [](const auto &info) {
  std::string name =
      info.param.path.parent_path().filename().string() + "_" + info.param.path.stem().string();
  std::ranges::replace(name, '-', '_');
  return name;
});

} // namespace
} // namespace warpcheck::tests
