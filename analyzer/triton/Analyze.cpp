#include "analyzer/triton/Analyze.h"

#include "analyzer/model/Print.h"
#include "analyzer/model/Source.h"
#include "analyzer/support/CpuTime.h"
#include "analyzer/support/Files.h"
#include "analyzer/triton/Fixes.h"
#include "analyzer/triton/Launcher.h"
#include "checkers/StrideOverflow.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {
namespace {

/// The jitted functions that return nothing and that no other one of the module calls.
std::vector<const Function *> kernelsOf(const Module &module, Modules &modules) {
  std::vector<const Function *> kernels;
  std::set<const Function *> helpers;
  for (const Function &function : module.functions) {
    if (!modules.isJitted(function))
      continue;
    kernels.push_back(&function);
    function.definition["body"].walk([&](Node node) {
      if (node.is("return_statement") && node.child(0) && !node.child(0).is("none"))
        helpers.insert(&function);
      else if (const Function *callee =
                   node.is("call") ? modules.resolve(node["function"]).function : nullptr;
               callee != &function)
        helpers.insert(callee);
      return true;
    });
  }
  std::erase_if(kernels, [&](const Function *function) {
    return helpers.contains(function) &&
           !llvm::StringRef(module.source).contains(function->name().str() + "[");
  });
  return kernels;
}

void addSpans(const Lowered &lowered, report::KernelVerdict &verdict) {
  for (const Node function : lowered.functions) {
    const report::KernelVerdict::Span span{function.module().path, function.start().first,
                                           function.end().first};
    const auto same = [&](const auto &known) {
      return known.firstLine == span.firstLine && known.file == span.file;
    };
    if (llvm::none_of(verdict.spans, same))
      verdict.spans.push_back(span);
  }
}

void analyzeKernel(const Function &function, Modules &modules, const Options &options,
                   report::UnitResult &result) {
  smt::Terms terms;
  const LaunchFacts facts = findLaunches(function, modules, terms);
  report::KernelVerdict verdict{.name = function.name().str(), .instantiations = 1, .instantiationsRun = 1};
  std::vector<report::Finding> findings;
  for (const Lowered &lowered : lower(function, modules, facts.elements)) {
    verdict.location = model::locationOf(lowered.kernel, model::kNone);
    addSpans(lowered, verdict);
    if (options.dumpModel)
      result.dump += model::toString(lowered.kernel);
    checkers::KernelOutput output{.gaps = lowered.gaps};
    const double start = support::cpuSeconds();
    if (options.enabled("stride-overflow"))
      checkers::checkStrideOverflow({lowered.kernel, facts.launches, options}, output);
    result.timings.run += support::cpuSeconds() - start - output.solverSeconds;
    result.timings.solve += output.solverSeconds;
    if (!output.gaps.empty()) {
      verdict.status = report::Status::Partial;
      verdict.reason = output.gaps.front();
    }
    const size_t earlier = findings.size();
    for (report::Finding &finding : output.findings) {
      finding.kernel = verdict.name;
      addFix(lowered, finding);
      if (!checkers::absorbOverflow(llvm::MutableArrayRef(findings).take_front(earlier), finding))
        findings.push_back(std::move(finding));
    }
  }
  llvm::append_range(result.findings, findings);
  result.kernels.push_back(std::move(verdict));
}

} // namespace

report::UnitResult analyzeFile(const std::string &path, const Options &options) {
  report::UnitResult result;
  const double start = support::cpuSeconds();
  Modules modules;
  llvm::Expected<const Module *> module = modules.load(support::canonicalPath(path));
  result.timings.parse = support::cpuSeconds() - start;
  if (!module)
    result.errors.push_back(llvm::toString(module.takeError()));
  else
    for (const Function *kernel : kernelsOf(**module, modules))
      analyzeKernel(*kernel, modules, options, result);
  result.inputs = modules.paths();
  result.timings.lower =
      support::cpuSeconds() - start - result.timings.parse - result.timings.run - result.timings.solve;
  return result;
}

} // namespace warpcheck::triton
