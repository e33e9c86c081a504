#pragma once

#include "analyzer/simt/exec/Budget.h"
#include "analyzer/simt/exec/Navigator.h"
#include "analyzer/smt/Terms.h"

#include <deque>
#include <map>
#include <memory>
#include <set>

namespace warpcheck::simt {

/// Chooses the outcome of forks so that few runs cover every barrier-to-barrier edge: each fork is taken by
/// all threads, by none and by some, after each barrier that can precede it and in each iteration of the
/// prefix. What a run passes by becomes a goal, from which a later run starts.
class Steering final : public Navigator {
public:
  Steering(const Plan &plan, smt::Terms &terms, smt::Solver &solver)
      : plan(plan), terms(terms), solver(solver) {}

  LaneMask decide(Path &path, const Fork &fork, const Lanes &condition, LaneMask lanes) override;
  /// Makes another value a goal.
  void pin(Path &path, const Fork &fork, Term equality) override;
  /// `wentAllTheWay` says that no fault, trap or budget cut the run short.
  void finishRun(const Path &path, bool wentAllTheWay);
  /// The assignment for the next run, if a goal is left. While that is cheap, pairs of consecutive outcomes
  /// follow, and then whole paths.
  std::optional<smt::Assignment> nextRun(const Budget &budget);
  /// A branch with an outcome that was neither explored nor shown to be impossible.
  std::optional<BlockId> unexplored() const;

private:
  enum class Outcome : uint8_t { None, All, SplitWarp, SplitBlock, OtherSplit, OtherValue };
  using Edge = std::tuple<BlockId, OpId, unsigned, Outcome, uint64_t>;

  struct Visit {
    Fork fork;
    size_t pathLength = 0;
    bool steered = true;
    bool wanted = true;
    bool someTook = false;
    bool someSkipped = false;
    bool splitWarp = false;
    bool pins = false;
    std::vector<llvm::SmallVector<Term, 1>> conditions; ///< the distinct ones of each warp
  };
  struct History {
    std::vector<Visit> visits;
    std::vector<Term> path;
    llvm::DenseMap<size_t, size_t> visitOfCondition;
    smt::Assignment assignment;
  };
  struct Goal {
    std::shared_ptr<const History> history;
    size_t visit;
    Outcome outcome;
    Edge edge;
  };
  struct Progress {
    bool covered = false;
    bool undecided = false;
    bool missed = false; ///< a run set out for it, and went elsewhere
    unsigned goals = 0;
  };

  Edge edgeOf(const Fork &fork, Outcome outcome, bool paired) const;
  bool covered(const Fork &fork, bool taken, bool paired) const;
  std::optional<bool> choose(const Fork &fork) const;
  Visit &visitOf(Path &path, const Fork &fork, llvm::ArrayRef<Term> conditions);
  void steer(Path &path, const Fork &fork, Visit &visit, llvm::ArrayRef<Term> conditions);
  void addGoals(const std::shared_ptr<const History> &finished, size_t index);
  void addPathGoals(const std::shared_ptr<const History> &finished);
  Term conditionFor(const Visit &visit, Outcome outcome);
  smt::Answer reach(const Goal &goal, smt::Assignment &assignment);

  const Plan &plan;
  smt::Terms &terms;
  smt::Solver &solver;
  std::map<Edge, Progress> progress;
  std::set<BlockId> ranOut; ///< loop tests that have been kept going for as long as any block does
  std::map<BlockId, std::vector<Term>> splits;
  std::deque<Goal> goals;
  std::deque<Goal> pairGoals;
  std::deque<Goal> pathGoals;
  unsigned pathsTried = 0;
  History history;
  llvm::DenseMap<uint64_t, size_t> visitOfInstance;
  std::optional<Goal> pursued;
  std::optional<uint64_t> target; ///< until the run gets here, it follows its assignment
};

} // namespace warpcheck::simt
