#include "analyzer/model/Ledger.h"

#include "analyzer/model/Limits.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::model {

void Ledger::record(Reason reason, Location place, std::string detail) {
  entries.insert({reason, std::move(detail), std::move(place)});
}

bool Ledger::allows(const Limit &limit, double used, Place place) {
  if (used < static_cast<double>(limit.number))
    return true;
  record(limit.reason, place ? place() : Location(),
         limit.reason == Reason::LoopCut ? std::to_string(limit.number) : limit.detail);
  return false;
}

bool Ledger::has(Reason reason) const {
  const auto first = entries.lower_bound({reason});
  return first != entries.end() && first->reason == reason;
}

bool Ledger::hasGap() const {
  return llvm::any_of(entries,
                      [](const Entry &entry) { return traitsOf(entry.reason).weight == Weight::Gap; });
}

bool Ledger::hasOnlyAssumptions() const {
  return llvm::all_of(entries,
                      [](const Entry &entry) { return traitsOf(entry.reason).weight == Weight::Assumption; });
}

void Ledger::updatePlaces(llvm::function_ref<void(Location &)> update) {
  std::set<Entry> updated;
  for (Entry entry : entries) {
    update(entry.place);
    updated.insert(std::move(entry));
  }
  entries = std::move(updated);
}

} // namespace warpcheck::model
