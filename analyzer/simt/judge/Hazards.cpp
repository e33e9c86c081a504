#include "analyzer/simt/judge/Hazards.h"

#include "analyzer/support/Sorting.h"

namespace warpcheck::simt {
namespace {

template <class Findings>
void mergeFindings(Findings &into, Findings &from) {
  into.merge(from);
  for (auto &[key, finding] : from)
    if (auto &known = into.at(key); known.witness.isDoubtful && !finding.witness.isDoubtful)
      known = std::move(finding);
}

} // namespace

void Hazards::addFindings(Hazards other) {
  neededLeads |= other.neededLeads;
  mergeFindings(conflicts, other.conflicts);
  mergeFindings(divergences, other.divergences);
  mergeFindings(outOfBounds, other.outOfBounds);
  for (ProtocolError &error : other.protocolErrors)
    if (!error.witness.isDoubtful || !has(error))
      protocolErrors.push_back(std::move(error));
  sortBy(protocolErrors, [](const ProtocolError &error) { return error.witness.isDoubtful; });
}

bool Hazards::has(const ProtocolError &error) const {
  return llvm::any_of(protocolErrors, [&](const ProtocolError &known) {
    return known.fault == error.fault && known.at.op == error.at.op;
  });
}

void Hazards::doubt() {
  const auto doubtAll = [](auto &&findings) {
    for (auto &finding : findings)
      finding.witness.isDoubtful = true;
  };
  doubtAll(llvm::make_second_range(conflicts));
  doubtAll(llvm::make_second_range(divergences));
  doubtAll(llvm::make_second_range(outOfBounds));
  doubtAll(protocolErrors);
}

void Hazards::forEachFault(llvm::function_ref<void(OpId, const Witness &)> visit) const {
  for (const auto &[ops, conflict] : conflicts)
    if (!conflict.needsEqualData)
      visit(conflict.second.op, conflict.witness);
  for (const auto &[op, divergence] : divergences)
    visit(op, divergence.witness);
  for (const auto &[op, overrun] : outOfBounds)
    visit(op, overrun.witness);
  for (const ProtocolError &error : protocolErrors)
    if (!isAdvisory(error.fault))
      visit(error.at.op, error.witness);
}

bool Hazards::hasWarnings() const {
  bool any = false;
  forEachFault([&](OpId, const Witness &witness) { any |= !witness.isDoubtful; });
  return any;
}

} // namespace warpcheck::simt
