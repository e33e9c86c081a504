#include "analyzer/frontend/Analyze.h"

#include "analyzer/frontend/ast/BarrierFixes.h"
#include "analyzer/frontend/ast/Choice.h"
#include "analyzer/frontend/ast/Kernels.h"
#include "analyzer/frontend/ast/Lowering.h"
#include "analyzer/frontend/ast/OverflowFixes.h"
#include "analyzer/frontend/ast/Places.h"
#include "analyzer/model/Print.h"
#include "analyzer/project/KernelMemo.h"
#include "analyzer/support/CpuTime.h"
#include "checkers/Registry.h"
#include "checkers/StrideOverflow.h"

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/StringExtras.h>

namespace warpcheck::frontend {
namespace {

using clang::FunctionDecl;
using report::Status;
using support::cpuSeconds;

constexpr size_t kMaxReasons = 3;

void addOnce(std::vector<std::string> &known, const std::string &text) {
  if (!llvm::is_contained(known, text))
    known.push_back(text);
}

bool alwaysTraps(const model::Kernel &kernel) {
  const auto returns = [](const model::Block &block) { return block.successors.empty() && !block.traps; };
  return llvm::none_of(kernel.blocks, returns) &&
         llvm::any_of(kernel.blocks, [](const auto &block) { return block.traps; });
}

/// One kernel definition on its way to a verdict.
struct Progress {
  report::KernelVerdict verdict;
  std::optional<Choice> choice;
  std::vector<std::string> gaps;
  unsigned trapping = 0;
  bool unmodelled = false; ///< an instantiation compiles, but has no model
};

void conclude(Progress &progress) {
  report::KernelVerdict &verdict = progress.verdict;
  if (!progress.gaps.empty()) {
    verdict.status = verdict.instantiationsRun > 0 || progress.unmodelled ? Status::Partial : Status::Skipped;
    verdict.reason = llvm::join(llvm::ArrayRef(progress.gaps).take_front(kMaxReasons), "; ");
  } else if (verdict.instantiations == 0) {
    verdict.status = Status::Skipped;
    verdict.reason =
        "never instantiated; give --instantiate '" + verdict.name + "<...>' with its template arguments";
  } else if (verdict.instantiationsRun == 0) {
    verdict.status = Status::Skipped;
    verdict.reason = progress.trapping == verdict.instantiations
                         ? "it only traps on this architecture"
                         : "the instantiations that were tried only trap";
  }
}

class UnitAnalysis {
public:
  UnitAnalysis(clang::ASTContext &context, clang::Preprocessor &preprocessor, const Options &options,
               project::KernelMemo *memo)
      : context(context), preprocessor(preprocessor), options(options), memo(memo), reach(context),
        libraries(preprocessor) {}

  report::UnitResult run() {
    const double start = cpuSeconds();
    std::vector<KernelDefinition> definitions = findKernels(context, libraries);
    launches = findLaunches(context, terms, options.budget,
                            [&](clang::SourceLocation place) { return libraries.contain(place); });
    addLaunchedLibraryKernels(context, libraries, launches, definitions);
    for (const KernelDefinition &definition : definitions)
      kernels.push_back(begin(definition));
    while (runChosen()) {
    }
    for (Progress &progress : kernels) {
      conclude(progress);
      result.kernels.push_back(std::move(progress.verdict));
    }
    result.timings.lower = cpuSeconds() - start - result.timings.run - result.timings.solve;
    return std::move(result);
  }

private:
  Progress begin(const KernelDefinition &definition) {
    Progress progress;
    progress.verdict = {.name = definition.written->getNameAsString(),
                        .location = placeOf(context.getSourceManager(), definition.written->getLocation()),
                        .instantiations = static_cast<unsigned>(definition.instantiations.size())};
    llvm::SetVector<const FunctionDecl *> written;
    written.insert(definition.written);
    if (definition.written->isInvalidDecl())
      fail(progress, "'" + progress.verdict.name + "' does not compile");
    std::vector<Instantiation> candidates;
    for (const FunctionDecl *function : definition.instantiations) {
      if (definition.written->isInvalidDecl())
        break;
      Instantiation candidate{function, reach.from(*function)};
      if (const auto found = launches.find(function->getCanonicalDecl()); found != launches.end())
        candidate.launches = found->second;
      for (const Summary *summary : candidate.needs)
        if (const auto *callee = llvm::dyn_cast<FunctionDecl>(summary->definition))
          written.insert(&writtenAs(*callee));
      if (const std::string error = firstError(candidate.needs); error.empty())
        candidates.push_back(std::move(candidate));
      else
        fail(progress, error);
    }
    progress.verdict.spans = spansOf(written.getArrayRef());
    progress.choice.emplace(std::move(candidates), options);
    return progress;
  }

  std::vector<report::KernelVerdict::Span> spansOf(llvm::ArrayRef<const FunctionDecl *> functions) {
    const clang::SourceManager &sources = context.getSourceManager();
    std::vector<report::KernelVerdict::Span> spans;
    for (const FunctionDecl *function : functions) {
      if (function->isImplicit() || (!spans.empty() && libraries.contain(function->getLocation())))
        continue;
      const report::Location first = placeOf(sources, function->getOuterLocStart());
      const report::Location last =
          placeOf(sources, sources.getExpansionRange(function->getEndLoc()).getEnd());
      if (first.line != 0)
        spans.push_back({first.file, first.line, std::max(first.line, last.line)});
    }
    return spans;
  }

  void fail(Progress &progress, const std::string &reason) {
    if (progress.gaps.empty())
      result.errors.push_back("kernel '" + progress.verdict.name + "' cannot be analysed: " + reason);
    addOnce(progress.gaps, reason);
  }

  /// One module serves all kernels, so that the helpers they share are generated once.
  bool runChosen() {
    std::vector<std::pair<Progress *, const Instantiation *>> chosen;
    std::vector<const FunctionDecl *> functions;
    for (Progress &progress : kernels)
      for (const Instantiation *instantiation : progress.choice->next()) {
        chosen.emplace_back(&progress, instantiation);
        functions.push_back(instantiation->function);
      }
    if (chosen.empty())
      return false;
    Lowering lowering(context, preprocessor, reach, functions, options.budget);
    for (const auto [progress, instantiation] : chosen) {
      llvm::Expected<model::Kernel> kernel = lowering.lower(*instantiation->function);
      if (!kernel) {
        progress->unmodelled = true;
        addOnce(progress->gaps, llvm::toString(kernel.takeError()));
      } else if (!check(*kernel, *instantiation, *progress)) {
        ++progress->trapping;
        progress->choice->discard(*instantiation);
      }
    }
    return true;
  }

  /// Returns false if the kernel only traps.
  bool check(const model::Kernel &kernel, const Instantiation &instantiation, Progress &progress) {
    if (options.dumpModel)
      result.dump += model::toString(kernel);
    if (alwaysTraps(kernel))
      return false;
    checkers::KernelOutput output;
    const double start = cpuSeconds();
    const checkers::KernelInput input{kernel, instantiation.launches, options};
    if (memo)
      output = memo->outputFor(input, checkers::runChecks);
    else
      checkers::runChecks(input, output);
    result.timings.run += cpuSeconds() - start - output.solverSeconds;
    result.timings.solve += output.solverSeconds;
    result.dump += output.dump;
    if (output.onlyTraps && output.findings.empty())
      return false;
    ++progress.verdict.instantiationsRun;
    for (const std::string &gap : output.gaps)
      addOnce(progress.gaps, gap);
    for (report::Finding &finding : output.findings) {
      finding.kernel = progress.verdict.name;
      placeBarrierFixes(instantiation.needs, kernel, finding);
      if (finding.culprits.empty())
        keep(std::move(finding));
      else
        keepOverflow(std::move(finding), instantiation);
    }
    return true;
  }

  void keepOverflow(report::Finding finding, const Instantiation &instantiation) {
    if (hasWideTwin(*instantiation.function))
      return;
    std::vector<const FunctionDecl *> functions;
    for (const Summary *summary : instantiation.needs)
      if (const auto *function = llvm::dyn_cast<FunctionDecl>(summary->definition))
        functions.push_back(function);
    addOverflowFix(*instantiation.function, functions, finding);
    if (!checkers::absorbOverflow(result.findings, finding))
      keep(std::move(finding));
  }

  /// One bug is one finding, however many instantiations show it.
  void keep(report::Finding finding) {
    const auto [known, isNew] =
        positions.try_emplace({finding.location, finding.rule}, result.findings.size());
    if (isNew) {
      result.findings.push_back(std::move(finding));
    } else if (report::Finding &kept = result.findings[known->second];
               std::tie(finding.level, finding.rank) > std::tie(kept.level, kept.rank)) {
      kept = std::move(finding);
    }
  }

  clang::ASTContext &context;
  clang::Preprocessor &preprocessor;
  const Options &options;
  project::KernelMemo *memo;
  Reach reach;
  Libraries libraries;
  smt::Terms terms;
  LaunchMap launches;
  std::vector<Progress> kernels;
  std::map<std::pair<report::Location, std::string>, size_t> positions; ///< in the result's findings
  report::UnitResult result;
};

} // namespace

report::UnitResult analyzeUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                               const Options &options, project::KernelMemo *memo) {
  if (!context.getLangOpts().CUDAIsDevice)
    return {.errors = {"this is not the device pass of a CUDA unit"}};
  return UnitAnalysis(context, preprocessor, options, memo).run();
}

} // namespace warpcheck::frontend
