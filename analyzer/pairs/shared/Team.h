#pragma once

#include "analyzer/model/SignedArithmetic.h"
#include "analyzer/pairs/shared/Frames.h"
#include "analyzer/pairs/shared/Outline.h"
#include "analyzer/pairs/shared/Refuter.h"

#include <llvm/ADT/DenseSet.h>

#include <memory>

namespace warpcheck::proof {

class Thread;

/// The symbolic threads of one block, and what they have in common.
class Team {
public:
  Team(const Outline &outline, const Inputs &inputs, Refuter &refuter);
  ~Team();
  Team(const Team &) = delete;
  Team &operator=(const Team &) = delete;

  Thread &thread(Term warp, Term lane);
  /// Any thread, any second one, and any second one in the warp of the first.
  Thread &first() { return thread(warps[0], lanes[0]); }
  Thread &second() { return thread(warps[1], lanes[1]); }
  Thread &neighbour() { return thread(warps[0], lanes[1]); }
  /// Stands for all lanes of a thread's warp at once.
  Thread &warpOf(const Thread &member);
  Term areTwo(const Thread &one, const Thread &other);

  /// `term` of the first thread, in one warp or one lane.
  Term inWarp(Term term, int64_t warp) { return with(term, warps[0], warp); }
  Term inLane(Term term, int64_t lane) { return with(term, lanes[0], lane); }

  const Outline &outline;
  const model::Kernel &kernel;
  const Inputs &inputs;
  smt::Terms &terms;
  Refuter &refuter;
  const int64_t size;
  Frames frames;
  model::SignedArithmetic arithmetic;

  /// Values have been taken from these on the premise that the whole warp runs them together.
  llvm::DenseSet<OpId> trustedCollectives;
  bool readsGlobalMemory = false;
  bool trustsCounters = false; ///< not to wrap
  unsigned depth = 0;          ///< of the evaluation in progress

private:
  Term with(Term term, Term symbol, int64_t value);

  std::array<Term, 2> warps;
  std::array<Term, 3> lanes;
  llvm::DenseMap<std::pair<Term, Term>, std::unique_ptr<Thread>> threads;
};

} // namespace warpcheck::proof
