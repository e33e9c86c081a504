#include "analyzer/driver/Analyze.h"

#include "analyzer/command/Database.h"
#include "analyzer/driver/FixCheck.h"
#include "analyzer/embedded/Strings.h"
#include "analyzer/frontend/LowerUnit.h"
#include "analyzer/frontend/ast/Outline.h"
#include "analyzer/frontend/fixes/OverflowFixes.h"
#include "analyzer/frontend/parse/Parse.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/CpuTime.h"
#include "analyzer/support/Files.h"
#include "analyzer/triton/LowerFile.h"
#include "checkers/Registry.h"

namespace warpcheck::driver {
namespace {

using frontend::Texts;
using Names = std::set<std::string>;

/// Passes on the instantiations of some kernels only.
class KernelFilter final : public intake::KernelSink {
public:
  KernelFilter(intake::KernelSink &next, const Names &names) : next(next), names(names) {}

  Definition declare(report::KernelVerdict verdict) override {
    const bool isNamed = names.contains(verdict.name);
    const Definition definition = next.declare(std::move(verdict));
    if (isNamed)
      named.insert(definition);
    return definition;
  }
  void record(Definition definition, const model::Ledger &ledger) override {
    next.record(definition, ledger);
  }
  bool wants(Definition definition) const override { return named.contains(definition); }
  bool analyse(Definition definition, const intake::Instantiation &instantiation) override {
    return !wants(definition) || next.analyse(definition, instantiation);
  }
  bool isProvedSoFar(Definition definition) const override { return next.isProvedSoFar(definition); }
  void prove(Definition definition, const intake::Instantiation &instantiation) override {
    next.prove(definition, instantiation);
  }
  void finish(Definition definition) override { next.finish(definition); }

private:
  intake::KernelSink &next;
  const Names &names;
  std::set<Definition> named;
};

/// One pass over a unit.
struct Pass {
  Request request;
  const Names *kernels = nullptr; ///< null: all of them

  report::UnitResult drive(llvm::function_ref<report::UnitResult(intake::KernelSink &)> frontEnd) const {
    Driver driver(request);
    std::optional<KernelFilter> filter;
    report::UnitResult result =
        kernels != nullptr ? frontEnd(filter.emplace(driver, *kernels)) : frontEnd(driver);
    std::move(driver).addTo(result);
    return result;
  }

  report::UnitResult operator()(clang::ASTContext &context, clang::Preprocessor &preprocessor) const {
    report::UnitResult result = drive([&](intake::KernelSink &sink) {
      return frontend::lowerUnit(context, preprocessor, request.options, sink);
    });
    const double start = support::cpuSeconds();
    frontend::addOverflowFixes(context, preprocessor, result.findings);
    result.timings.lower += support::cpuSeconds() - start;
    frontend::noteMacroUses(preprocessor, result);
    return result;
  }

  report::UnitResult over(const command::Unit &unit, const Texts &texts) const {
    if (!command::isTriton(unit))
      return frontend::parseUnit(unit, *this, texts);
    Texts all = texts;
    if (unit.contents)
      all.try_emplace(support::canonicalPath(unit.file), *unit.contents);
    report::UnitResult result =
        drive([&](intake::KernelSink &sink) { return triton::lowerFile(unit.file, sink, all); });
    report::canonicalizePaths(result);
    return result;
  }
};

void checkByRepeating(report::UnitResult &result, support::Sources &sources, const Request &request,
                      llvm::function_ref<report::UnitResult(const Pass &, const Texts &)> repeat) {
  Options options = request.options;
  options.dumpModel = false;
  options.dumpMutants = false;
  for (const report::Rule &rule : checkers::rules())
    if (rule.id != "stride-overflow")
      options.disabledRules.emplace(rule.id);
  checkOverflowFixes(result, sources, [&](const Texts &texts, const Names &kernels) {
    return repeat({{options, request.memo, request.compileErrorsFail}, &kernels}, texts);
  });
}

report::UnitResult analyzeText(const command::Unit &unit, const Request &request, Fixes fixes) {
  report::UnitResult result = Pass{request}.over(unit, {});
  if (fixes == Fixes::Checked)
    checkFixes(result, unit, request);
  return result;
}

} // namespace

void checkFixes(report::UnitResult &result, const command::Unit &unit, const Request &request) {
  support::Sources sources;
  if (unit.contents)
    sources.set(support::canonicalPath(unit.file, unit.directory), *unit.contents);
  checkByRepeating(result, sources, request, [&](const Pass &pass, const Texts &texts) {
    command::Unit again = unit;
    again.repairs = result.repairs;
    return pass.over(again, texts);
  });
}

report::UnitResult analyzeFile(const command::Unit &unit, const Request &request, Fixes fixes) {
  if (command::isPython(unit.file) && command::isCuda(unit))
    return embedded::analyzeStrings(
        unit, [&](const command::Unit &text) { return analyzeText(text, request, Fixes::Checked); });
  return analyzeText(unit, request, fixes);
}

report::UnitResult analyzeParsedUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                                     const Request &request, Fixes fixes) {
  const frontend::ParsedUnit unit(context, preprocessor);
  report::UnitResult result = unit.visit(Pass{request});
  if (fixes == Fixes::Unchecked)
    return result;
  support::Sources sources;
  sources.set(unit.path(), unit.text().str());
  checkByRepeating(result, sources, request,
                   [&](const Pass &pass, const Texts &texts) { return unit.visitEdited(pass, texts); });
  return result;
}

} // namespace warpcheck::driver
