#include "analyzer/driver/Driver.h"

#include "analyzer/model/Print.h"
#include "analyzer/model/Reasons.h"
#include "analyzer/model/Verifier.h"
#include "analyzer/project/KernelMemo.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/Serialize.h"
#include "analyzer/support/CpuTime.h"
#include "analyzer/support/Workers.h"
#include "checkers/Registry.h"

namespace warpcheck::driver {
namespace {

using model::Reason;

bool alwaysTraps(const model::Kernel &kernel) {
  const auto returns = [](const model::Block &block) { return block.successors.empty() && !block.traps; };
  return llvm::none_of(kernel.blocks, returns) &&
         llvm::any_of(kernel.blocks, [](const auto &block) { return block.traps; });
}

bool isWellFormed(const model::Kernel &kernel, model::Ledger &ledger) {
  llvm::Error flaw = model::verify(kernel);
  if (!flaw)
    return true;
  ledger.record(Reason::NoModel, {},
                "its model is malformed, which is a bug in warpcheck: " + llvm::toString(std::move(flaw)));
  return false;
}

/// One bug is one finding, however many instantiations or kernels show it.
void keep(std::vector<report::Finding> &known, report::Finding finding) {
  const auto same = llvm::find_if(known, [&](const report::Finding &other) {
    // Instantiations may differ in which product of a root comes first.
    return (other.location.line == finding.location.line &&
            report::identityOf(other) == report::identityOf(finding)) ||
           (other.kernelLocation == finding.kernelLocation &&
            std::ranges::find_first_of(other.culprits, finding.culprits) != other.culprits.end());
  });
  if (same == known.end())
    known.push_back(std::move(finding));
  else
    report::absorb(*same, finding);
}

} // namespace

Driver::Driver(const Request &request) : request(request), started(support::cpuSeconds()) {}

Driver::Definition Driver::declare(report::KernelVerdict definition) {
  sendCheckpoint(kernels.emplace_back(Progress{std::move(definition)}));
  return kernels.size() - 1;
}

void Driver::record(Definition definition, const model::Ledger &ledger) {
  report::KernelVerdict &verdict = kernels[definition].verdict;
  verdict.coverage.merge(ledger);
  if (ledger.has(Reason::ProofBudget) || ledger.hasGap())
    verdict.proved.clear();
}

checkers::KernelOutput Driver::check(Progress &progress, const intake::Instantiation &instantiation,
                                     const Options &options) {
  report::KernelVerdict &verdict = progress.verdict;
  const model::Kernel &kernel = instantiation.kernel;
  checkers::KernelOutput output{.onlyTraps = alwaysTraps(kernel)};
  const double start = support::cpuSeconds();
  const llvm::ArrayRef<model::Launch> made =
      instantiation.launches.take_until(std::mem_fn(&model::Launch::isHypothetical));
  const checkers::KernelInput input{kernel, made, options, instantiation.launches.drop_front(made.size()),
                                    verdict.instantiationsRun == 0 || !verdict.proved.empty()};
  if (!output.onlyTraps && request.memo)
    output = request.memo->outputFor(input, checkers::runChecks);
  else if (!output.onlyTraps)
    checkers::runChecks(input, output);
  timings.run += support::cpuSeconds() - start - output.solverSeconds;
  timings.solve += output.solverSeconds;
  output.onlyTraps &= output.findings.empty();
  output.ledger.merge(kernel.ledger);
  for (report::Finding &finding : output.findings) {
    finding.kernel = verdict.name;
    finding.kernelLocation = verdict.location;
    if (!instantiation.attachToSource(finding))
      verdict.coverage.record(Reason::SmallOffset, finding.location);
    else
      keep(progress.findings, std::move(finding));
  }
  return output;
}

void Driver::outline(llvm::function_ref<std::vector<report::Declaration>()> declarations) {
  if (!request.findsSurroundings)
    return;
  const report::Surroundings surroundings(declarations());
  for (Progress &progress : kernels)
    progress.verdict.surroundings = surroundings.of(progress.verdict);
}

/// The helpers only fill the memo. What one fails to do is done here afterwards, so results do not depend on
/// them.
void Driver::rehearse(size_t count, llvm::function_ref<void(size_t)> handOver) {
  const unsigned helpers = std::min<size_t>(request.processes, count);
  if (helpers < 2 || request.memo == nullptr)
    return;
  const auto help = [&](size_t helper) {
    timings = {};
    for (size_t index = helper; index < count; index += helpers)
      handOver(index);
    timings.lower = support::cpuSeconds() - timings.run - timings.solve;
    return request.memo->pack({.timings = timings});
  };
  support::runInWorkers(
      helpers, helpers, support::limitsLeft(), help, [&](size_t, llvm::Expected<std::string> output) {
        if (const auto result = llvm::expectedToOptional(request.memo->unpack(std::move(output))))
          ofHelpers.add(result->timings);
      });
}

bool Driver::analyse(Definition definition, const intake::Instantiation &instantiation) {
  Progress &progress = kernels[definition];
  report::KernelVerdict &verdict = progress.verdict;
  if (!isWellFormed(instantiation.kernel, verdict.coverage))
    return true;
  if (request.options.dumpModel)
    dump += model::toString(instantiation.kernel);
  const checkers::KernelOutput output = check(progress, instantiation, request.options);
  dump += output.dump;
  if (output.onlyTraps) {
    ++verdict.instantiationsTrapping;
    verdict.coverage.record(Reason::TrapsAvoided);
    return false;
  }
  report::restrictProofs(verdict, output.proved);
  // A Triton kernel is one instantiation with a model for each setting of its flags.
  if (!output.ledger.has(Reason::NoCheck))
    verdict.instantiationsRun = std::min(verdict.instantiationsRun + 1, verdict.instantiations);
  verdict.coverage.merge(output.ledger);
  if (!output.findings.empty())
    sendCheckpoint(progress);
  return true;
}

bool Driver::isProvedSoFar(Definition definition) const {
  return !kernels[definition].verdict.proved.empty();
}

void Driver::prove(Definition definition, const intake::Instantiation &instantiation) {
  Progress &progress = kernels[definition];
  report::KernelVerdict &verdict = progress.verdict;
  if (!isWellFormed(instantiation.kernel, verdict.coverage))
    return;
  const checkers::KernelOutput output = check(progress, instantiation, checkers::forProofs(request.options));
  if (output.onlyTraps) {
    verdict.coverage.record(Reason::TrapsAvoided);
    return;
  }
  report::restrictProofs(verdict, output.proved);
  // It stays among those that were not sampled, so its gaps cost the proof and nothing else.
  for (const model::Entry &entry : output.ledger)
    if (model::traitsOf(entry.reason).weight == model::Weight::Gap) {
      verdict.proved.clear();
      verdict.coverage.record(Reason::BeyondProof, entry.place, "an instantiation with a gap");
    } else if (entry.reason != Reason::ChecksOff) {
      verdict.coverage.record(entry.reason, entry.place, entry.detail);
    }
}

void Driver::finish(Definition definition) {
  kernels[definition].finished = true;
  sendCheckpoint(kernels[definition]);
}

void Driver::addProgress(Progress progress, report::UnitResult &result) {
  if (!progress.finished)
    progress.verdict.coverage.record(Reason::Unfinished);
  result.kernels.push_back(std::move(progress.verdict));
  for (report::Finding &finding : progress.findings)
    keep(result.findings, std::move(finding));
}

void Driver::sendCheckpoint(const Progress &progress) {
  if (!support::inWorker())
    return;
  report::UnitResult part;
  addProgress(progress, part);
  support::sendCheckpoint(report::serialize(part));
}

void Driver::addTo(report::UnitResult &result) && {
  for (Progress &progress : kernels) {
    const model::Ledger &ledger = progress.verdict.coverage;
    if (const auto error = std::ranges::find(ledger, Reason::DoesNotCompile, &model::Entry::reason);
        error != ledger.end() && request.compileErrorsFail) {
      std::string text = "kernel '" + progress.verdict.name + "' cannot be analysed: " + error->detail;
      for (const model::Entry &entry : ledger)
        if (entry.reason == Reason::MissingHeader)
          text += "; '" + entry.detail + "' was not found";
      result.errors.emplace_back(std::move(text));
    }

    addProgress(std::move(progress), result);
  }
  result.dump += dump;
  result.timings.run = timings.run;
  result.timings.solve = timings.solve;
  result.timings.lower = support::cpuSeconds() - started - result.timings.parse - timings.run - timings.solve;
  result.timings.add(ofHelpers);
}

} // namespace warpcheck::driver
