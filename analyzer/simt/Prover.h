#pragma once

#include "analyzer/simt/AddressMap.h"
#include "analyzer/simt/Hazards.h"
#include "analyzer/simt/Machine.h"
#include "analyzer/simt/Path.h"

namespace warpcheck::simt {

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

private:
  const Context &context;
  Path &path;
};

/// The symbols, opaque values and loads that `roots` depend on.
std::vector<const smt::Node *> variablesOf(llvm::ArrayRef<Term> roots);

} // namespace warpcheck::simt
