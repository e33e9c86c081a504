#pragma once

#include "analyzer/pairs/global/Dimensions.h"
#include "analyzer/pairs/global/Instance.h"
#include "analyzer/pairs/global/LoadedIndices.h"
#include "analyzer/pairs/global/Roles.h"

namespace warpcheck::pairs {

/// Two threads that touch one element, and the inputs under which they do.
struct Witness {
  struct Place {
    std::array<int64_t, 3> block{};
    std::array<int64_t, 3> thread{};
  };

  std::array<Place, 2> threads;
  std::array<int64_t, 3> grid{};
  std::array<int64_t, 3> block{};
  std::optional<int64_t> byte; ///< from the start of the buffer, unless a loaded index has a part in it
  std::vector<std::pair<std::string, int64_t>> sizes;
  bool needsOneWarp = false;
};

/// Asks whether the first thread's access `a` and the second's `b` meet under every sample in which both are
/// reached. `Sat` is a witness. `Unsat` says that some sample avoids it, and is no proof for other inputs.
class Collision {
public:
  using Harm = llvm::function_ref<Term()>;

  Collision(TwoThreads &threads, const Buffers &buffers, Samples &samples, smt::Solver &solver,
            const Access &a, const Access &b);

  /// False if only data that an author would rule out could make them meet.
  bool isComparable(bool inOneBlock) const;
  bool restsOnLoadedIndices() const { return indices.any(); }
  /// `unordered` says which two threads are meant, and `harmful` what else it takes.
  smt::Answer find(Term unordered, Harm harmful, Witness &witness);
  /// Whether no two threads at all meet under the first sample, which settles most pairs in one query.
  bool isRuledOut();

private:
  void prepare(Term unordered);
  std::vector<Term> reachedUnder(Instance &instance, Term unordered);
  bool isReachedInSomeBlock(const Samples::Values &values);
  smt::Rewriter withSameIndices(int64_t least);
  std::vector<Term> meetingUnder(Instance &instance, CanReach canReach);
  smt::Answer solve(llvm::ArrayRef<Term> constraints, smt::Assignment &assignment);
  smt::Answer meet(Instance &instance, std::vector<Term> &constraints, smt::Assignment &assignment);
  Samples::Values withFlags(Samples::Values values, const smt::Assignment &assignment) const;
  std::optional<smt::Answer> meetUnder(const Samples::Values &values, Term unordered, Harm harmful,
                                       Witness *witness);
  void trace(const Samples::Values &values, smt::Answer answer) const;
  Witness witnessOf(Instance &instance, std::vector<Term> constraints, smt::Assignment assignment);

  TwoThreads &threads;
  smt::Terms &terms;
  const Buffers &buffers;
  Samples &samples;
  smt::Solver &solver;
  const Access &a;
  const Access &b;
  const LoadedIndices indices;
  std::vector<Term> conditions; ///< for both to be reached
  Roles roles;
};

} // namespace warpcheck::pairs
