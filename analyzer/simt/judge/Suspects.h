#pragma once

#include "analyzer/simt/judge/Prover.h"
#include "analyzer/simt/judge/Shadow.h"

#include <llvm/ADT/MapVector.h>

namespace warpcheck::simt {

/// Collects overlapping touches by their pair of operations, and settles for each pair whether it races.
class Suspects {
public:
  Suspects(const Context &context, Path &path, const Trace &trace)
      : context(context), terms(context.terms), path(path), trace(trace), prover(context, path) {}

  /// Of the overlaps that one sample shows, a few stand for all.
  void propose(const Overlap &overlap, bool fromSample = false);
  /// Adds those that can happen to the hazards. `speculative` ones count only if a quick search confirms
  /// them.
  void settleAll(const smt::Assignment &hint, bool speculative = false);
  /// Whether the overlap changes no value under the inputs of `specialized`.
  bool isHarmless(const Overlap &overlap, Specializer &specialized);
  /// Whether any proposal had guards that can hold together.
  bool sawOverlap() const { return overlapped; }

private:
  struct Candidates {
    llvm::MapVector<Term, Overlap> byCondition;
    model::Ledger unlessSettled;
    bool closed = false;
  };

  Term bothHappen(const Overlap &overlap);
  Term overlapOf(Touch a, Touch b);
  /// Storing what is already there, or what the other thread stores, changes nothing. These are the two
  /// stores.
  std::optional<std::pair<Touch, Touch>> storesToCompare(const Overlap &overlap) const;
  Term storedBy(Touch store);

  Term changesValue(const Overlap &overlap);
  Term stridesAreLarge(const Overlap &overlap);
  bool settle(llvm::ArrayRef<std::pair<Term, Overlap>> candidates, const smt::Assignment &hint,
              bool speculative);
  bool confirm(Term any, llvm::ArrayRef<std::pair<Term, Overlap>> candidates, smt::Assignment assignment,
               bool speculative);
  void record(const Overlap &overlap, const smt::Assignment &assignment);

  const Context &context;
  smt::Terms &terms;
  Path &path;
  const Trace &trace;
  Prover prover;
  /// By the two operations, and by whether all that they lack is a fence or a release.
  llvm::MapVector<std::pair<std::pair<OpId, OpId>, unsigned>, Candidates> pending;
  llvm::SmallDenseSet<uint32_t> strided;
  /// Two threads mostly meet in many words under the same two guards.
  llvm::DenseMap<std::pair<Term, Term>, Term> guards;

  bool overlapped = false;
};

} // namespace warpcheck::simt
