#include "checkers/StrideOverflow.h"

#include "analyzer/model/Recorder.h"
#include "analyzer/ranges/Counts.h"
#include "analyzer/ranges/HostCuts.h"
#include "analyzer/ranges/LastRows.h"
#include "analyzer/ranges/PassedOver.h"
#include "analyzer/support/Sorting.h"
#include "checkers/overflow/Reporter.h"

namespace warpcheck::checkers {
namespace {

using model::kNone;
using model::Op;
using model::OpKind;
using ranges::Candidate;
using smt::Answer;
using RootKey = std::tuple<int, uint32_t, uint32_t, uint32_t>;

/// Copies of one load are one root. So are all loops that step by one stride, and all narrowed strides.
RootKey rootKey(const model::Kernel &kernel, const Candidate &candidate) {
  const Op &root = kernel.ops[candidate.root];
  if (candidate.kind == Candidate::Kind::NarrowedStride)
    return {candidate.slot ? -1 : -2, 0, 0, 0};
  if (candidate.kind == Candidate::Kind::NarrowedStart && candidate.slot)
    return {-1, 0, 0, 0};
  if (root.kind == OpKind::Special)
    return {root.mode, 0, 0, 0};
  if (root.kind == OpKind::Phi || root.site == kNone)
    return {-3, candidate.factor, 0, 0};
  const model::Site &site = kernel.sites[root.site];
  return {-4, site.file, site.line, site.column};
}

/// Gathers what wraps into one finding for each root index.
class Roots {
public:
  Roots(const ranges::Dataflow &flow, const Options &options, std::vector<report::Finding> &findings)
      : kernel(flow.kernel), reporter(flow, options), findings(findings) {}

  bool hasFinding(const Candidate &candidate) const {
    return findingOfRoot.contains(rootKey(kernel, candidate));
  }

  Answer decide(const Candidate &candidate, ranges::WitnessSearch &search, smt::Method method) {
    const bool hasPlace = !candidate.slot;
    if (hasPlace && reported.contains(reporter.placeOf(candidate.op)))
      return Answer::Sat;
    ranges::Witness witness;
    if (const Answer answer = search.find(candidate, method, witness); answer != Answer::Sat)
      return answer;
    if (hasPlace)
      reported.insert(reporter.placeOf(candidate.op));
    const auto [entry, isNew] = findingOfRoot.try_emplace(rootKey(kernel, candidate), findings.size());
    if (isNew)
      findings.push_back({.rule = "stride-overflow"});
    reporter.add(findings[entry->second], candidate, witness);
    return Answer::Sat;
  }

private:
  const model::Kernel &kernel;
  overflow::Reporter reporter;
  std::vector<report::Finding> &findings;
  std::map<RootKey, size_t> findingOfRoot;
  std::set<report::Location> reported;
};

} // namespace

void checkStrideOverflow(const KernelInput &input, KernelOutput &output) {
  const ranges::Dataflow flow(input.kernel);
  model::Recorder ledger(input.kernel, output.ledger);
  ranges::Layout layout(flow, input.launches);
  std::vector<Candidate> candidates = ranges::findCandidates(flow, layout, ledger);
  // A baseline may name only the first product of a root, so this order has to stay.
  sortBy(candidates, [](const Candidate &one) { return one.factorKind != Candidate::Factor::Extent; });
  llvm::append_range(candidates, ranges::findCounts(flow, layout, input.launches, ledger));
  llvm::append_range(candidates, ranges::findCutStarts(flow, layout, input.launches, ledger));
  llvm::append_range(candidates, ranges::findLastRows(flow, layout, ledger));
  ranges::recordPassedOver(flow, layout, input.launches, candidates, ledger);
  ranges::Footprint footprint(flow, layout);
  ranges::WitnessSearch search(flow, layout, footprint, input.launches, input.options, ledger);
  Roots roots(flow, input.options, output.findings);

  // The products of a root that has its warning only add notes, so the others get the solver's time first.
  std::vector<const Candidate *> open;
  for (const Candidate &candidate : candidates)
    if (roots.decide(candidate, search,
                     roots.hasFinding(candidate) ? smt::Method::Quick : smt::Method::Complete) ==
        Answer::Unknown)
      open.push_back(&candidate);
  for (const Candidate *candidate : open)
    if (roots.decide(*candidate, search, smt::Method::Complete) == Answer::Unknown)
      ledger.record(model::Reason::Undecided, input.kernel.ops[candidate->op].site,
                    "whether an offset wraps");
  output.solverSeconds += search.solverSeconds();
  if (input.hypothetical.empty())
    return;

  // What the program never does has no bearing on the verdict.
  model::Ledger unheeded;
  model::Recorder aside(input.kernel, unheeded);
  ranges::WitnessSearch otherCalls(flow, layout, footprint, input.hypothetical, input.options, aside);
  for (const Candidate &candidate : candidates)
    roots.decide(candidate, otherCalls, smt::Method::Quick);
  output.solverSeconds += otherCalls.solverSeconds();
}

} // namespace warpcheck::checkers
