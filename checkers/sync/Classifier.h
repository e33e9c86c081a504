#pragma once

#include "analyzer/simt/judge/Hazards.h"

namespace warpcheck::checkers::sync {

using model::kNone;
using model::OpId;
using model::SiteId;

/// The names of a conflict, most specific first.
enum class Rule : uint8_t { DivergentContinue, ScratchAliasing, ScratchReuse, SharedRace };

struct Bug;

/// A barrier that has been shown to remove a bug.
struct Repair {
  SiteId before = kNone; ///< a place in the statement that it goes in front of; kNone within a line
  bool wholeBlock = true;
  model::Kernel mended;
  std::set<std::pair<OpId, OpId>> remaining; ///< the conflicts that it leaves

  bool removes(const Bug &bug) const;
};

/// Conflicts with one cause. The first is the witness.
struct Bug {
  Rule rule;
  std::vector<const simt::Conflict *> conflicts;
  std::array<SiteId, 2> calls{kNone, kNone}; ///< of scratch-reuse
  std::optional<Repair> repair;
};

struct Verdicts {
  std::vector<const simt::ProtocolError *> protocolErrors;
  std::vector<const simt::Divergence *> divergences;
  std::vector<Bug> bugs;
};

/// Names each hazard by the first rule that matches, and leaves out those that follow from another.
Verdicts classify(const model::Kernel &kernel, const simt::Hazards &hazards);

/// The calls that lead to `site`, from the kernel's own body down, and then `site`.
llvm::SmallVector<SiteId> framesOf(const model::Kernel &kernel, SiteId site);

/// The depth of the innermost function that both accesses lie in the same call of.
size_t commonDepth(const model::Kernel &kernel, const simt::Conflict &conflict);

/// Where an access lies in that function. A helper that only loads or stores is not where the race is mended.
SiteId placeInCommonFunction(const model::Kernel &kernel, const simt::Conflict &conflict,
                             const simt::Endpoint &access);

inline bool isWithinWarp(const simt::Conflict &conflict) {
  return conflict.first.rank == conflict.second.rank &&
         conflict.first.thread / simt::kWarpSize == conflict.second.thread / simt::kWarpSize;
}

inline bool isWithinWarp(const Bug &bug) {
  return llvm::all_of(bug.conflicts, [](const simt::Conflict *conflict) { return isWithinWarp(*conflict); });
}

} // namespace warpcheck::checkers::sync
