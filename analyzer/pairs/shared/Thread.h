#pragma once

#include "analyzer/pairs/shared/Control.h"
#include "analyzer/pairs/shared/Counters.h"

namespace warpcheck::proof {

/// What one thread computes, in any frame. Terms are built on demand.
///
/// Every term is exact: give each unknown the value that it has in a real execution, and the term has the
/// real value too, wherever the thread runs its operation. So a condition may be negated, and one that has no
/// solution holds in no execution. What cannot be computed becomes an unknown whose identity lists all that
/// determines it. Two threads then share it just when they must have the same value.
class Thread {
public:
  Thread(Team &team, Term warp, Term lane);

  Term valueOf(OpId id, const Frame &frame);
  Term exists() const { return team.terms.lt(index, Term::constant(team.size)); }

  /// The result of `id` in `frame`, of which nothing is known but that `causes` determine it.
  Term unknown(OpId id, const Frame &frame, llvm::ArrayRef<Term> causes, unsigned traits,
               std::optional<smt::Range> range = std::nullopt);

  Team &team;
  const Term warp;
  const Term lane;
  const Term index;
  Control control;
  Counters counters;

private:
  Term ownUnknown(OpId id, const Frame &frame, unsigned traits) { return unknown(id, frame, index, traits); }
  Term compute(OpId id, const Frame &frame);
  Term function(OpId id, const Frame &frame);
  Term special(OpId id, const Frame &frame);
  Term input(OpId id, Term value);
  Term load(OpId id, const Frame &frame);
  Term collective(OpId id, const Frame &frame);
  Term inSpace(OpId id, const Frame &frame);

  llvm::DenseMap<std::pair<OpId, const Frame *>, Term> values;
};

} // namespace warpcheck::proof
