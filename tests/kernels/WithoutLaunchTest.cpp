// The reference kernels as an editor sees them in a header: with nothing to say how they are launched.
#include "analyzer/driver/Driver.h"
#include "analyzer/frontend/LowerUnit.h"
#include "analyzer/frontend/parse/Parse.h"
#include "tests/kernels/ReferenceKernel.h"

#include <gmock/gmock.h>

#include <map>

namespace warpcheck::tests {
namespace {

/// Launches stay in the source, since they instantiate templates, and are withheld from the driver.
class WithoutLaunches final : public intake::KernelSink {
public:
  explicit WithoutLaunches(KernelSink &next) : next(next) {}

  Definition declare(report::KernelVerdict definition) override {
    return next.declare(std::move(definition));
  }
  void record(Definition definition, const model::Ledger &ledger) override {
    next.record(definition, ledger);
  }
  bool analyse(Definition definition, const intake::Instantiation &instantiation) override {
    return next.analyse(definition, {instantiation.kernel, {}, instantiation.attachToSource});
  }
  bool isProvedSoFar(Definition definition) const override { return next.isProvedSoFar(definition); }
  void prove(Definition definition, const intake::Instantiation &instantiation) override {
    next.prove(definition, {instantiation.kernel, {}, instantiation.attachToSource});
  }
  void finish(Definition definition) override { next.finish(definition); }

private:
  KernelSink &next;
};

bool isAboutSynchronization(llvm::StringRef rule) {
  return rule != "stride-overflow" && rule != "torn-publication";
}

/// For each file, the lines of each rule's warnings.
using Warnings = std::map<std::string, std::map<std::string, std::set<unsigned>>>;

Warnings warningsOn(const std::vector<const ReferenceKernel *> &kernels, const std::string &form) {
  const Options options;
  const driver::Request request{options};
  const command::Unit unit{.file = "batch.cu",
                           .flags = {form},
                           .architecture = kernels[0]->architecture,
                           .contents = combine(kernels)};
  const report::UnitResult result =
      frontend::parseUnit(unit, [&](clang::ASTContext &context, clang::Preprocessor &preprocessor) {
        driver::Driver driver(request);
        WithoutLaunches sink(driver);
        report::UnitResult lowered = frontend::lowerUnit(context, preprocessor, options, sink);
        std::move(driver).addTo(lowered);
        return lowered;
      });
  EXPECT_TRUE(result.errors.empty());
  Warnings warnings;
  for (const report::Finding &finding : result.findings)
    if (finding.level == report::Level::Warning && isAboutSynchronization(finding.rule))
      warnings[finding.location.file][finding.rule].insert(finding.location.line);
  return warnings;
}

TEST(WithoutLaunch, BrokenFormsAreReportedAndFixedOnesAreQuiet) {
  std::map<std::string, std::vector<const ReferenceKernel *>> byArchitecture;
  for (const ReferenceKernel &kernel : referenceKernels())
    if (!kernel.needsItsLaunch && isAboutSynchronization(kernel.path.parent_path().filename().string()))
      byArchitecture[kernel.architecture].push_back(&kernel);
  ASSERT_FALSE(byArchitecture.empty());
  for (const auto &[architecture, kernels] : byArchitecture) {
    Warnings broken = warningsOn(kernels, "-UFIXED");
    Warnings fixed = warningsOn(kernels, "-DFIXED");
    for (const ReferenceKernel *kernel : kernels) {
      EXPECT_THAT(fixed[kernel->path], testing::IsEmpty()) << kernel->path;
      for (const ReferenceKernel::Expectation &expected : kernel->expected)
        if (!expected.isNote)
          EXPECT_THAT(broken[kernel->path][expected.rule],
                      testing::Contains(testing::AnyOfArray(expected.lines)))
              << kernel->path;
    }
  }
}

} // namespace
} // namespace warpcheck::tests
