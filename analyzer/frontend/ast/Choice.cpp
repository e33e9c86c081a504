#include "analyzer/frontend/ast/Choice.h"

#include "analyzer/model/Limits.h"
#include "analyzer/smt/Integers.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace warpcheck::frontend {
namespace {

constexpr size_t kAtLeast = 3;
constexpr size_t kSmallInAll = 6000; // syntax nodes; some 500 lines

/// The same for instantiations that differ only in types and sizes.
uint64_t combinationOf(const Instantiation &instantiation) {
  llvm::DenseSet<uint64_t> parts;
  for (const Summary *summary : instantiation.needs) {
    parts.insert_range(summary->decisions);
    for (const clang::SourceLocation site : summary->sensitive)
      parts.insert(site.getRawEncoding());
  }
  uint64_t sum = 1;
  for (const uint64_t part : parts)
    sum += smt::mix(0, part);
  return sum;
}

/// Distinct from every source location.
uint64_t keyOf(const model::Launch &launch) {
  uint64_t key = 1;
  for (const smt::Term extent : launch.block)
    key = key << 16 | (extent.isConstant() ? extent.offset & 0xffff : 0);
  return key;
}

} // namespace

Choice::Choice(std::vector<Instantiation> all, const Options &options)
    : candidates(std::move(all)), entries(candidates.size()),
      takesAll(options.allInstantiations || candidates.size() <= 1), budget(options.budget) {
  if (takesAll)
    return;
  for (const auto [candidate, entry] : llvm::zip(candidates, entries)) {
    for (const Summary *summary : candidate.needs) {
      for (const clang::SourceLocation site : summary->sensitive)
        entry.sensitive.insert(site.getRawEncoding());
      for (const clang::SourceLocation arm : summary->branches)
        entry.branches.insert(arm.getRawEncoding());
      entry.size += summary->size;
    }
    // Shapes matter only to a kernel whose threads can affect each other.
    if (entry.sensitive.empty())
      continue;
    entry.combination = combinationOf(candidate);
    for (const model::Launch &launch : candidate.launches)
      if (!launch.isHypothetical)
        entry.sensitive.insert(keyOf(launch));
  }
}

size_t Choice::count(State state) const { return std::ranges::count(entries, state, &Entry::state); }

std::optional<std::pair<size_t, bool>> Choice::best() const {
  Entry covered;
  std::vector<int64_t> taken;
  std::set<uint64_t> combinations{0};
  for (const auto [index, entry] : llvm::enumerate(entries))
    if (entry.state == State::Taken) {
      covered.sensitive.insert_range(entry.sensitive);
      covered.branches.insert_range(entry.branches);
      covered.size += entry.size;
      taken.push_back(index);
      combinations.insert(entry.combination);
    }
  const auto fresh = [](const auto &own, const auto &known) {
    return llvm::count_if(own, [&](uint64_t key) { return !known.contains(key); });
  };
  std::optional<size_t> best;
  bool anyIsNew = false;
  std::tuple<bool, int64_t, bool, int64_t, int64_t, int64_t> bestMerit;
  for (const auto [index, entry] : llvm::enumerate(entries)) {
    if (entry.state != State::Waiting)
      continue;
    const int64_t newSites = fresh(entry.sensitive, covered.sensitive);
    anyIsNew |= newSites != 0;
    const bool combinesAnew = !combinations.contains(entry.combination);
    // Sizes move shared addresses too, so the instantiations of a small kernel are all run.
    if (newSites == 0 && !combinesAnew && taken.size() >= kAtLeast &&
        (entry.sensitive.empty() || covered.size + entry.size > kSmallInAll))
      continue;
    // Instantiations are mostly listed by a growing size, so distant ones differ most.
    auto distance = static_cast<int64_t>(entries.size());
    for (const int64_t other : taken)
      distance = std::min(distance, std::abs(other - static_cast<int64_t>(index)));
    const std::tuple merit(!candidates[index].launches.empty(), newSites, combinesAnew,
                           fresh(entry.branches, covered.branches), distance,
                           -static_cast<int64_t>(entry.size));
    if (!best || merit > bestMerit)
      std::tie(best, bestMerit) = std::pair(index, merit);
  }
  return best ? std::optional(std::pair(*best, anyIsNew)) : std::nullopt;
}

std::vector<const Instantiation *> Choice::next(model::Ledger &ledger) {
  std::vector<const Instantiation *> chosen;
  const auto take = [&](size_t index) {
    entries[index].state = State::Taken;
    chosen.push_back(&candidates[index]);
  };
  for (size_t index = 0; takesAll && index < entries.size(); ++index)
    if (entries[index].state == State::Waiting)
      take(index);
  while (const auto next = best()) {
    // To stop before one that brings nothing new is only a bound, which the counts show.
    model::Ledger harmless;
    model::Ledger &into = next->second ? ledger : harmless;
    if (!into.allows(model::limits::kInstantiations, static_cast<double>(count(State::Taken)) / budget) ||
        !into.allows(model::limits::kTrappingInstantiations, static_cast<double>(count(State::Discarded))))
      break;
    take(next->first);
  }
  return chosen;
}

std::vector<const Instantiation *> Choice::nextToProve(model::Ledger &ledger) {
  const size_t done = count(State::Proving);
  const size_t all = done + llvm::count_if(entries, std::mem_fn(&Entry::needsProof));
  std::vector<const Instantiation *> chosen;
  if (!ledger.allows(model::limits::kProvedInstantiations, (static_cast<double>(all) - 1) / budget))
    return chosen;
  // Batches double: one failure ends the proof, and code is generated for a whole batch.
  for (const auto [candidate, entry] : llvm::zip(candidates, entries))
    if (entry.needsProof() && chosen.size() < std::max(done, kAtLeast)) {
      entry.state = State::Proving;
      chosen.push_back(&candidate);
    }
  return chosen;
}

void Choice::discard(const Instantiation &instantiation) {
  entries[&instantiation - candidates.data()].state = State::Discarded;
}

} // namespace warpcheck::frontend
