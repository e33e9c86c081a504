#pragma once

#include "analyzer/ranges/Doubts.h"
#include "analyzer/ranges/Footprint.h"
#include "analyzer/smt/Solver.h"

namespace warpcheck::ranges {

/// A shape under which a candidate wraps.
struct Witness {
  const model::Launch *launch = nullptr;
  const Route *route = nullptr;
  Doubt doubt = Doubt::None;
  unsigned bits = 31;     ///< the value reaches 2^bits
  int64_t factor = 0;     ///< 0 if there is none, or it moves with the index
  int64_t firstIndex = 0; ///< the smallest index that wraps with that factor; with none, one that wraps
  std::vector<std::pair<std::string, int64_t>> sizes; ///< that make up the factor, where there are several
  double tensorBytes = 0;                             ///< that the offset spans
  double allBytes = 0;                                ///< that the kernel's tensors then take; see Footprint
  std::vector<model::Launch::NarrowCount> twins;      ///< of a count, on the host
};

/// Asks whether candidates can wrap under the facts of some launch, by ranges first and by the solver then.
class WitnessSearch {
public:
  WitnessSearch(const Dataflow &flow, Layout &layout, Footprint &footprint,
                llvm::ArrayRef<model::Launch> launches, const Options &options, model::Recorder &ledger);

  /// Sets `witness` on Sat. Unknown means that the solver could not decide, or that the budget is spent.
  smt::Answer find(const Candidate &candidate, smt::Method method, Witness &witness);

  double solverSeconds() const { return verdicts.stats().seconds + doubts.stats().seconds; }

private:
  struct Query {
    Thread &thread;
    const Candidate &candidate;
    const Route &route;
    smt::Solver *solver;
    smt::Method method;
    Term value; ///< the candidate's, in exact arithmetic
    std::vector<Term> guards;
    std::vector<Term> goals;
  };

  Thread *threadFor(const Candidate &candidate, size_t number);
  smt::Answer findIn(Query query, const model::Launch *launch, Witness &witness);
  smt::Answer findShortIn(Query query, Witness &witness);
  void addGuards(Query &query) const;
  void makeUsual(Query query, int64_t least, smt::Assignment &assignment);
  Doubt doubtUnder(llvm::ArrayRef<Term> limits, Doubt doubt, Query &query, int64_t least,
                   smt::Assignment &assignment);
  Doubt findDoubt(Query query, int64_t least, smt::Assignment &assignment);
  void addGoals(Query &query, int64_t limit) const;
  Witness witnessOf(const Query &query, unsigned bits, const smt::Assignment &assignment) const;
  bool isEvident(const Query &query) const;
  static bool isRefuted(const Query &query, llvm::ArrayRef<Term> constraints);
  smt::Answer decide(const Query &query, llvm::ArrayRef<Term> facts, int64_t least,
                     smt::Assignment &assignment);
  smt::Answer solve(const Query &query, int64_t least, smt::Assignment &assignment);

  const Dataflow &flow;
  Layout &layout;
  Footprint &footprint;
  llvm::ArrayRef<model::Launch> launches;
  const Options &options;
  model::Recorder &ledger;
  std::vector<std::unique_ptr<Thread>> threads;
  std::vector<std::unique_ptr<Thread>> narrowingThreads; ///< each lets one argument exceed its type
  smt::Solver verdicts;
  smt::Solver doubts; ///< has a budget of its own, since a doubt settles no verdict
  std::map<std::pair<const Thread *, std::vector<std::pair<uint32_t, int64_t>>>, smt::Answer> failed;
};

} // namespace warpcheck::ranges
