#include "analyzer/smt/Outcomes.h"

namespace warpcheck::smt {
namespace {

constexpr size_t kMostEntries = 48'000; // about 15 MB
constexpr uint64_t kCostlyWork = 1000;

} // namespace

const Outcome *Outcomes::find(QueryKey key) const {
  const auto found = known.find(key);
  return found != known.end() ? &found->second : nullptr;
}

void Outcomes::add(QueryKey key, Outcome outcome) {
  if (outcome.work >= kCostlyWork && costly.size() < kMostEntries)
    costly.emplace_back(key, outcome);
  keep(key, std::move(outcome));
}

void Outcomes::inherit(Entries entries) {
  for (auto &[key, outcome] : entries)
    keep(key, std::move(outcome));
}

void Outcomes::keep(QueryKey key, Outcome outcome) {
  if (known.size() >= kMostEntries)
    known.clear();
  known.try_emplace(key, std::move(outcome));
}

} // namespace warpcheck::smt
