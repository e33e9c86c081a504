#include "analyzer/frontend/LowerUnit.h"

#include "analyzer/frontend/ast/BarrierFixes.h"
#include "analyzer/frontend/ast/Choice.h"
#include "analyzer/frontend/ast/Kernels.h"
#include "analyzer/frontend/ast/Lowering.h"
#include "analyzer/frontend/ast/Outline.h"
#include "analyzer/frontend/ast/Places.h"
#include "analyzer/frontend/ast/WideTwins.h"
#include "analyzer/frontend/parse/MissingHeaders.h"
#include "analyzer/model/Reasons.h"

#include "analyzer/model/Buffers.h"
#include <clang/AST/ASTContext.h>

namespace warpcheck::frontend {
namespace {

using clang::FunctionDecl;
using model::Reason;

/// In syntax nodes. A rehearsal lowers each kernel twice, which for less than this costs more than it saves.
constexpr size_t kWorthRehearsing = 10'000;
/// In syntax nodes of the kernels' own bodies. LLVM's tables for more outgrow the processor's cache.
constexpr size_t kLargestModule = 100'000;

bool attachToSource(const Instantiation &instantiation, const model::Kernel &kernel,
                    report::Finding &finding) {
  placeBarrierFixes(instantiation.needs, kernel, finding);
  return finding.culprits.empty() || !hasWideTwin(*instantiation.function, finding.culprits.front().location);
}

class UnitLowering {
public:
  UnitLowering(clang::ASTContext &context, clang::Preprocessor &preprocessor, const Options &options,
               intake::KernelSink &sink)
      : context(context), preprocessor(preprocessor), options(options), sink(sink), reach(context),
        libraries(preprocessor) {}

  void run() {
    std::vector<KernelDefinition> definitions = findKernels(context, libraries);
    launches = findLaunches(
        context, terms, options.budget, [&](clang::SourceLocation place) { return libraries.contain(place); },
        [&](const FunctionDecl &kernel, const model::Launch &launch) {
          return pendingUsesOf(kernel, launch);
        });
    addLaunchedLibraryKernels(context, libraries, launches, definitions);
    for (const KernelDefinition &definition : definitions)
      kernels.push_back(declare(definition));
    sink.outline([&] { return declarationsIn(context, preprocessor); });
    for (Pending &kernel : kernels)
      if (sink.wants(kernel.definition))
        chooseNext(kernel);
      else
        sink.finish(kernel.definition);
    while (lowerChosen()) {
    }
  }

private:
  struct Pending {
    intake::KernelSink::Definition definition;
    Choice choice;
    std::vector<const Instantiation *> chosen;
    bool onlyProves = false;
  };
  using Turn = std::pair<Pending *, const Instantiation *>;

  /// Few units overlap their launches, so a predecessor is lowered on its own, and its model kept.
  std::optional<std::vector<model::Launch::PendingUse>> pendingUsesOf(const FunctionDecl &function,
                                                                      const model::Launch &launch) {
    const auto [entry, isNew] = predecessors.try_emplace(function.getCanonicalDecl());
    if (const FunctionDecl *definition = function.getDefinition();
        isNew && definition && !definition->isInvalidDecl() && firstError(reach.from(*definition)).empty())
      entry->second = llvm::expectedToOptional(
          Lowering(context, preprocessor, reach, definition, options.budget).lower(*definition));
    return entry->second ? model::pendingUsesOf(*entry->second, launch) : std::nullopt;
  }

  const model::Kernel *keptModelOf(const Instantiation &instantiation) const {
    const auto known = predecessors.find(instantiation.function->getCanonicalDecl());
    return known != predecessors.end() && known->second ? &*known->second : nullptr;
  }

  Pending declare(const KernelDefinition &definition) {
    const clang::SourceManager &sources = context.getSourceManager();
    const clang::SourceLocation place = definition.written->getLocation();
    report::KernelVerdict verdict{.name = definition.written->getNameAsString(),
                                  .location = placeOf(sources, place),
                                  .instantiations = static_cast<unsigned>(definition.instantiations.size()),
                                  .inHeader = !sources.isInMainFile(place)};
    for (const std::string &header : missing.absent)
      verdict.coverage.record(Reason::MissingHeader, {}, header);
    for (const std::string &library : missing.standIns)
      verdict.coverage.record(Reason::StandIn, {}, library);
    llvm::SetVector<const FunctionDecl *> written;
    written.insert(definition.written);
    if (definition.written->isInvalidDecl())
      verdict.coverage.record(Reason::DoesNotCompile, {}, "'" + verdict.name + "' does not compile");
    std::vector<Instantiation> candidates;
    for (const FunctionDecl *function : definition.instantiations) {
      if (definition.written->isInvalidDecl())
        break;
      Instantiation candidate{function, reach.from(*function)};
      if (const auto found = launches.find(function->getCanonicalDecl()); found != launches.end()) {
        candidate.launches = found->second.launches;
        verdict.coverage.merge(found->second.ledger);
        for (const report::Location &place : found->second.places)
          if (!llvm::is_contained(verdict.launches, place))
            verdict.launches.push_back(place);
      }
      for (const Summary *summary : candidate.needs)
        if (const auto *callee = llvm::dyn_cast<FunctionDecl>(summary->definition))
          written.insert(&writtenAs(*callee));
      if (std::string error = firstError(candidate.needs); error.empty())
        candidates.push_back(std::move(candidate));
      else
        verdict.coverage.record(Reason::DoesNotCompile, {}, std::move(error));
    }
    verdict.spans = spansOf(written.getArrayRef());
    return {sink.declare(std::move(verdict)), Choice(std::move(candidates), options)};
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

  void chooseNext(Pending &kernel) {
    model::Ledger ledger;
    kernel.chosen = kernel.choice.next(ledger);
    if (!kernel.chosen.empty())
      return;
    kernel.onlyProves = !ledger.hasGap() && sink.isProvedSoFar(kernel.definition);
    if (kernel.onlyProves)
      kernel.chosen = kernel.choice.nextToProve(ledger);
    sink.record(kernel.definition, ledger);
    if (kernel.chosen.empty())
      sink.finish(kernel.definition);
  }

  /// One module serves many kernels, so that the helpers they share are generated once.
  bool lowerChosen() {
    std::vector<Pending *> batch;
    std::vector<const FunctionDecl *> functions;
    size_t size = 0;
    for (Pending &kernel : kernels) {
      if (kernel.chosen.empty() || size > kLargestModule)
        continue;
      batch.push_back(&kernel);
      for (const Instantiation *instantiation : kernel.chosen)
        if (keptModelOf(*instantiation) == nullptr)
          functions.push_back(instantiation->function);
      size += kernel.chosen.front()->needs.front()->size;
    }
    if (batch.empty())
      return false;
    Lowering lowering(context, preprocessor, reach, functions, options.budget);
    rehearse(batch, lowering);
    for (Pending *kernel : batch) {
      for (const Instantiation *instantiation : kernel->chosen)
        take({kernel, instantiation}, lowering);
      chooseNext(*kernel);
    }
    return true;
  }

  /// A kernel's first instantiation goes ahead, since its result decides how hard proofs of the rest are
  /// tried.
  void rehearse(llvm::ArrayRef<Pending *> batch, Lowering &lowering) {
    std::vector<Turn> firsts;
    std::vector<Turn> others;
    size_t size = 0;
    for (Pending *kernel : batch)
      for (const Instantiation *instantiation : kernel->chosen) {
        (instantiation == kernel->chosen.front() ? firsts : others).emplace_back(kernel, instantiation);
        for (const Summary *summary : instantiation->needs)
          size += summary->size;
      }
    if (size < kWorthRehearsing)
      return;
    sink.rehearse(firsts.size(), [&](size_t index) { take(firsts[index], lowering); });
    const Pending *begun = nullptr;
    sink.rehearse(others.size(), [&](size_t index) {
      if (Pending *kernel = others[index].first; std::exchange(begun, kernel) != kernel)
        take({kernel, kernel->chosen.front()}, lowering);
      take(others[index], lowering);
    });
  }

  void take(Turn turn, Lowering &lowering) {
    const auto [kernel, instantiation] = turn;
    if (kernel->onlyProves && !sink.isProvedSoFar(kernel->definition))
      return;
    if (const model::Kernel *kept = keptModelOf(*instantiation)) {
      handOver(*kernel, *instantiation, *kept);
    } else if (llvm::Expected<model::Kernel> lowered = lowering.lower(*instantiation->function)) {
      handOver(*kernel, *instantiation, *lowered);
    } else {
      model::Ledger ledger;
      ledger.record(Reason::NoModel, {}, llvm::toString(lowered.takeError()));
      sink.record(kernel->definition, ledger);
    }
  }

  void handOver(Pending &pending, const Instantiation &instantiation, const model::Kernel &kernel) {
    const auto attach = [&](report::Finding &finding) {
      return attachToSource(instantiation, kernel, finding);
    };
    if (pending.onlyProves)
      sink.prove(pending.definition, {kernel, instantiation.launches, attach});
    else if (!sink.analyse(pending.definition, {kernel, instantiation.launches, attach}))
      pending.choice.discard(instantiation);
  }

  clang::ASTContext &context;
  clang::Preprocessor &preprocessor;
  const Options &options;
  intake::KernelSink &sink;
  Reach reach;
  Libraries libraries;
  MissingHeaders missing = missingHeadersOf(preprocessor);
  smt::Terms terms;
  LaunchMap launches;
  std::map<const FunctionDecl *, std::optional<model::Kernel>> predecessors;
  std::vector<Pending> kernels;
};

} // namespace

report::UnitResult lowerUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                             const Options &options, intake::KernelSink &sink) {
  if (!context.getLangOpts().CUDAIsDevice)
    return {.errors = {"this is not the device pass of a CUDA unit"}};
  UnitLowering(context, preprocessor, options, sink).run();
  return {};
}

} // namespace warpcheck::frontend
