#pragma once

#include "analyzer/simt/exec/Events.h"
#include "analyzer/simt/exec/Navigator.h"
#include "analyzer/simt/exec/Setup.h"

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
  Steering(const Setup &setup, smt::Solver &solver)
      : plan(setup.plan), terms(setup.terms), ledger(setup.ledger), reached(setup.reach), solver(solver) {}

  LaneMask decide(Path &path, const Fork &fork, const Lanes &condition, LaneMask lanes) override;
  /// Makes another value a goal.
  void pin(Path &path, const Fork &fork, Term equality) override;
  void finishRun(const Path &path, End end);
  /// The next run goes wherever its assignment leads.
  void followAssignment() { target = UINT64_MAX; }
  /// The assignment for the next run, if a goal is left. While that is cheap, pairs of consecutive outcomes
  /// follow, and then whole paths.
  std::optional<smt::Assignment> nextRun(const Budget &budget);
  /// After the last run: records the outcomes that were neither explored nor shown to be impossible.
  void recordWhatIsLeft(const Budget &budget);
  /// Whether every input that satisfies `facts` takes the very path of some run.
  bool coversAllPaths(llvm::ArrayRef<Term> facts);

private:
  enum class Outcome : uint8_t { None, All, SplitWarp, SplitBlock, OtherSplit, OtherValue };
  struct Edge {
    BlockId block;
    OpId lastBarrier;
    unsigned iteration;
    Outcome outcome;
    uint64_t after; ///< of an optional goal, what must have come before; 0 for an edge that has to be covered

    bool isRequired() const { return after == 0; }
    auto operator<=>(const Edge &) const = default;
  };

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
    llvm::SmallVector<Fork, 0> others;                  ///< of the warps that came from another barrier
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

  model::SiteId siteOf(BlockId block) const { return plan.kernel.blocks[block].site; }
  /// In a deep pipeline, one trip count stands for all that leave its ring partly filled, and one for all
  /// that wrap.
  bool groupsTripCounts() const { return plan.usesAsyncProxy && plan.stages > 4; }
  /// For a fork that can leave a loop.
  unsigned prefixAt(const Fork &fork) const { return plan.loops[plan.kernel.blocks[fork.block].loop].prefix; }
  std::optional<BlockId> unexplored() const;
  Edge edgeOf(const Fork &fork, Outcome outcome, bool paired) const;
  bool covered(const Fork &fork, bool taken, bool paired) const;
  bool followsParting(const Fork &fork) const;
  std::optional<bool> choose(const Fork &fork) const;
  Visit &visitOf(Path &path, const Fork &fork, llvm::ArrayRef<Term> conditions);
  void noteOtherEdge(const Fork &fork, Visit &visit, LaneMask taken, LaneMask lanes);
  void steer(Path &path, const Fork &fork, Visit &visit, llvm::ArrayRef<Term> conditions);
  void recordLeaving(const Fork &fork);
  void addGoals(const std::shared_ptr<const History> &finished, size_t index);
  void addGoal(const std::shared_ptr<const History> &finished, size_t index, const Edge &edge);
  void addOtherSplit(const std::shared_ptr<const History> &finished, size_t index);
  void addPathGoals(const std::shared_ptr<const History> &finished);
  Term conditionFor(const Visit &visit, Outcome outcome);
  smt::Answer reach(const Goal &goal, smt::Assignment &assignment);

  const Plan &plan;
  smt::Terms &terms;
  model::Recorder &ledger;
  Reach &reached;
  smt::Solver &solver;
  std::map<Edge, Progress> progress;
  std::set<BlockId> ranOut; ///< loop tests that have been kept going for as long as any block does
  std::map<BlockId, std::vector<Term>> splits;
  std::deque<Goal> goals;
  std::deque<Goal> pairGoals;
  std::deque<Goal> pathGoals;
  unsigned pathsTried = 0;
  llvm::DenseSet<BlockId> forks;
  model::Ledger optionalWork; ///< the limits that kept combinations from being tried
  History history;
  std::vector<std::vector<Term>> choicesOfRuns;
  llvm::DenseMap<uint64_t, size_t> visitOfInstance;
  std::map<uint32_t, Fork> partings; ///< for each loop, where some threads first left it in this run
  std::optional<Goal> pursued;
  /// What leads a later warp to the goal. The first warp is steered before that one has started.
  std::vector<Term> promised;
  std::optional<uint64_t> target; ///< until the run gets here, it follows its assignment
};

} // namespace warpcheck::simt
