#include "analyzer/pairs/shared/Refuter.h"

#include "analyzer/smt/Digits.h"

namespace warpcheck::proof {
namespace {

using smt::Answer;

bool isLinear(Term condition) {
  bool linear = true;
  smt::walk(condition, [&](const smt::Node &node) {
    const bool divides = node.kind == smt::Kind::Div || node.kind == smt::Kind::Mod;
    linear &= node.kind != smt::Kind::Mul && (!divides || node.operands[1].isConstant());
    return linear && !node.isVariable();
  });
  return linear;
}

} // namespace

void Effort::spendOn(llvm::function_ref<void()> work) {
  const uint64_t outside = std::exchange(smt::nodeWork, nodeWork);
  work();
  nodeWork = std::exchange(smt::nodeWork, outside);
}

bool Effort::isExhausted(model::Ledger &ledger) const {
  const uint64_t all = spentWith(smt::nodeWork);
  return !ledger.allows(model::limits::kProofSteps, static_cast<double>(all) / scale) ||
         (startOfShortTry && !ledger.allows(model::limits::kFirstProofSteps,
                                            static_cast<double>(all - *startOfShortTry) / scale));
}

Answer Refuter::solve(llvm::ArrayRef<Term> conjuncts, smt::Assignment &assignment) {
  if (isExhausted())
    return Answer::Unknown;
  assignment = inputs.solution;
  return effort.solver.solve(conjuncts, assignment);
}

/// Guards that compute global offsets are beyond the solver, and seldom what keeps two threads apart. If a
/// part of the conjuncts is impossible, so is the whole.
bool Refuter::decide(Term condition) {
  std::vector<Term> all = inputs.facts.vec();
  llvm::append_range(all, smt::conjunctsOf(condition));
  std::vector<Term> linear;
  llvm::copy_if(all, std::back_inserter(linear), isLinear);
  smt::Assignment assignment;
  if (linear.size() < all.size() && solve(linear, assignment) == Answer::Unsat)
    return true;
  const Answer answer = solve(all, assignment);
  if (answer != Answer::Unknown)
    return answer == Answer::Unsat;
  const std::vector<Term> digits = smt::inDigits(inputs.terms, all);
  return digits != all && solve(digits, assignment) == Answer::Unsat;
}

bool Refuter::refutes(Term condition) {
  if (condition.isConstant())
    return condition.isFalse();
  if (const auto found = known.find(condition); found != known.end())
    return found->second;
  const bool refuted = decide(condition);
  return known[condition] = refuted;
}

std::optional<smt::Assignment> Refuter::solutionOf(Term condition) {
  std::vector<Term> all = inputs.facts.vec();
  all.push_back(condition);
  smt::Assignment assignment;
  return solve(all, assignment) == Answer::Sat ? std::optional(std::move(assignment)) : std::nullopt;
}

} // namespace warpcheck::proof
