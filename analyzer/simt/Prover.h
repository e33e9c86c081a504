#pragma once

#include "analyzer/simt/AddressMap.h"
#include "analyzer/simt/Budget.h"
#include "analyzer/simt/Hazards.h"
#include "analyzer/simt/Machine.h"
#include "analyzer/simt/Path.h"

namespace warpcheck::simt {

/// What one run learns for the next.
struct Memo {
  /// Conditions that no input satisfies.
  llvm::DenseSet<Term> impossible;
  /// How often each pair of operations has had inputs sought for it.
  llvm::DenseMap<std::pair<OpId, OpId>, unsigned> probes;
  /// How often each set of operations has been compared under samples.
  llvm::DenseMap<uint64_t, unsigned> samplings;
  /// How often sample data has been tried on a suspicion that the solver could not confirm.
  unsigned dataAttempts = 0;
  bool approximatedAddressesCollide = false;
};

/// What the parts of a run share.
struct Context {
  const Plan &plan;
  const model::Kernel &kernel;
  const AddressMap &addresses;
  smt::Terms &terms;
  smt::Solver &solver;
  Machine &machine;
  Scenario &scenario;
  Hazards &hazards;
  Budget &budget;
  Memo &memo;

  void gap(const std::string &reason, OpId op) const {
    hazards.gaps.try_emplace(reason, op == kNone ? kNone : kernel.ops[op].site);
  }
};

/// Finds inputs under which something really happens on the current path.
class Prover {
public:
  Prover(const Context &context, Path &path) : context(context), path(path) {}

  /// Whether `condition` can hold without the help of an approximation; `assignment` is where the search
  /// starts and ends. If that stays open, the kernel gets a gap that names `suspicion` at `op`.
  bool prove(Term condition, smt::Assignment &assignment, llvm::StringRef suspicion, OpId op);
  /// For something that the path itself leads to.
  std::optional<Witness> witnessOfPath(llvm::StringRef suspicion, OpId op);
  Witness witness(const smt::Assignment &assignment) const;
  /// A few solutions of the path that differ in kind: the smallest inputs, ragged ones, and large ones.
  std::vector<smt::Assignment> samples(llvm::ArrayRef<const smt::Node *> variables) const;

  /// Combinations of the arguments' three smallest values, as far as the path allows them.
  std::vector<smt::Assignment> smallSamples(llvm::ArrayRef<const smt::Node *> variables) const;

private:
  smt::Answer solve(Term condition, smt::Assignment &assignment);
  smt::Answer solveConsistently(Term &condition, smt::Assignment &assignment);
  smt::Answer solveUnderSamples(Term condition, smt::Assignment &assignment);
  bool tryData(Term condition, smt::Assignment &assignment);

  const Context &context;
  Path &path;
};

/// Puts the values of one assignment in place of arguments and block indices, and leaves data open. Equal
/// computations on what then are equal addresses become equal terms.
class Specializer {
public:
  Specializer(smt::Terms &terms, const smt::Assignment &assignment)
      : valueOf(assignment), rewrite(terms, true) {}
  Term operator()(Term term);

private:
  smt::Evaluator valueOf;
  smt::Rewriter rewrite;
  llvm::DenseSet<const smt::Node *> seen;
};

/// The symbols, opaque values and loads that `roots` depend on.
std::vector<const smt::Node *> variablesOf(llvm::ArrayRef<Term> roots);

} // namespace warpcheck::simt
