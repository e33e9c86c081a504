#include "checkers/Registry.h"

#include "analyzer/model/Reasons.h"
#include "analyzer/support/Sources.h"
#include "checkers/DependentLaunch.h"
#include "checkers/GlobalRace.h"
#include "checkers/Premises.h"
#include "checkers/StrideOverflow.h"
#include "checkers/Synchronization.h"
#include "checkers/TornPublication.h"
#include "checkers/UninitializedShared.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace warpcheck::checkers {
namespace {

using Analysis = void (*)(const KernelInput &, KernelOutput &);

struct Entry {
  std::string_view id;
  Analysis analysis; ///< runs once, however many of its rules are enabled
  std::string_view summary;
  bool readsTriton = false;
};

constexpr std::array kEntries{
    Entry{"shared-race", checkSynchronization,
          "Two threads touch the same shared memory with nothing to order them"},
    Entry{"divergent-continue", checkSynchronization,
          "A continue or break skips the barrier that orders two accesses"},
    Entry{"barrier-divergence", checkSynchronization,
          "Only some of the threads that a barrier waits for reach it"},
    Entry{"scratch-aliasing", checkSynchronization,
          "Groups that each synchronize only themselves share scratch memory"},
    Entry{"scratch-reuse", checkSynchronization,
          "Two collective calls share scratch memory with no barrier between them"},
    Entry{"shared-bounds", checkSynchronization, "An access lies outside its shared memory object"},
    Entry{"async-protocol", checkSynchronization,
          "A rule of an mbarrier, a cluster, a bulk copy or tensor memory is broken"},
    Entry{"stride-overflow", checkStrideOverflow, "A 32-bit offset wraps on a large tensor", true},
    Entry{"torn-publication", checkTornPublication,
          "Another block can see a flag before the data that it announces"},
    Entry{"dependent-launch", checkDependentLaunch,
          "A kernel that may overlap the one before it touches that one's data before waiting"},
    Entry{"global-race", checkGlobalRace,
          "Two threads touch the same global memory with nothing to order them"},
    Entry{"uninitialized-shared", checkUninitializedShared,
          "A value of shared memory that no thread wrote reaches global memory, an address or a branch"},
};

std::string_view pageOf(std::string_view id) {
  static const std::map<std::string_view, std::string_view> kPages{
#include "RulePages.inc"
  };
  auto found = kPages.find(id);
  return found == kPages.end() ? std::string_view() : found->second;
}

} // namespace

llvm::ArrayRef<report::Rule> rules() {
  static const std::vector<report::Rule> kRules = [] {
    std::vector<report::Rule> all;
    all.reserve(kEntries.size());
    for (const Entry &entry : kEntries)
      all.push_back({entry.id, entry.summary, pageOf(entry.id)});
    return all;
  }();
  return kRules;
}

const report::Rule *findRule(std::string_view id) {
  if (id.starts_with(report::kRulePrefix))
    id.remove_prefix(report::kRulePrefix.size());
  llvm::ArrayRef<report::Rule> all = rules();
  const auto *found = std::ranges::find(all, id, &report::Rule::id);
  return found == all.end() ? nullptr : found;
}

std::string adviceOnRule(llvm::StringRef id) {
  id.consume_front(report::kRulePrefix);
  std::vector<std::string> ids;
  ids.reserve(kEntries.size());
  for (const Entry &entry : kEntries)
    ids.emplace_back(entry.id);
  const std::string nearest = support::suggestion(id, ids);
  return nearest.empty() ? "; see warpcheck --list-checks" : nearest;
}

Options forProofs(Options options) {
  for (const Entry &entry : kEntries)
    if (entry.analysis != checkSynchronization)
      options.disabledRules.emplace(entry.id);
  options.dumpMutants = false;
  return options;
}

void runChecks(const KernelInput &input, KernelOutput &output) {
  const model::Kernel &kernel = input.kernel;
  std::vector<Analysis> analyses;
  std::vector<llvm::StringRef> off;
  for (const Entry &entry : kEntries) {
    if (kernel.language == model::Language::Triton && !entry.readsTriton)
      continue;
    if (!input.options.enabled(std::string(entry.id)))
      off.emplace_back(entry.id);
    else if (!llvm::is_contained(analyses, entry.analysis))
      analyses.push_back(entry.analysis);
  }
  if (analyses.empty()) {
    output.ledger.record(model::Reason::NoCheck);
    return;
  }
  if (!off.empty())
    output.ledger.record(model::Reason::ChecksOff, {}, llvm::join(off, ", "));
  recordPremises(input, output.ledger);
  // What is not modelled could hide a bug of any kind.
  for (const model::Block &block : kernel.blocks)
    for (const model::OpId id : block.ops)
      if (kernel.ops[id].kind == model::OpKind::Unmodelled)
        output.obligations.open(id);
  for (const Analysis analysis : analyses)
    analysis(input, output);
  output.missingBarriers.clear();
  output.obligations.settle(kernel, output.ledger);
  std::erase_if(output.proved, [&](const std::string &rule) { return !input.options.enabled(rule); });
  std::erase_if(output.findings,
                [&](const report::Finding &finding) { return !input.options.enabled(finding.rule); });
}

} // namespace warpcheck::checkers
