#include "analyzer/simt/exec/Path.h"

#include "analyzer/smt/Literal.h"

namespace warpcheck::simt {

std::optional<bool> Path::truthOf(Term condition) const {
  if (condition.isConstant())
    return !condition.isFalse();
  const smt::Literal literal = smt::Literal::of(condition);
  if (const auto known = bounds.find(literal.form); known != bounds.end())
    if (const std::optional<bool> truth = literal.truthWithin(known->second))
      return truth;
  return members.contains(condition) ? std::optional(true) : std::nullopt;
}

void Path::add(Term condition) {
  if (truthOf(condition) == true)
    return;
  added.push_back(condition);
  members.insert(condition);
  llvm::SmallVector<Term, 8> parts = smt::conjunctsOf(condition);
  parts.push_back(condition);
  for (const Term part : parts)
    if (const smt::Literal literal = smt::Literal::of(part); !literal.excluded) {
      smt::Range &known = bounds.try_emplace(literal.form, literal.form->range).first->second;
      known = smt::meet(known, literal.range);
    }
}

void Path::addChoice(smt::Terms &terms, Term test, bool parts) {
  add(valueOf(test) != 0 ? test : terms.negate(test));
  // Unknown data can send all threads either way. That it can part them is not as sure.
  if (test.has(smt::kApproximate | smt::kUnevaluated) && (parts || !test.has(smt::kData)))
    doubtful.push_back(test);
}

void Path::addAsserted(Term condition) {
  add(condition);
  for (const Term part : smt::conjunctsOf(condition))
    if (const smt::Literal literal = smt::Literal::of(part); demanded.insert(part) && !literal.excluded)
      assertedLimits[literal.form] = std::min(statedLimit(*literal.form), literal.range.hi);
}

smt::Answer Path::steerTo(llvm::ArrayRef<Term> conditions, smt::Method method) {
  if (llvm::all_of(conditions, [&](Term condition) { return valueOf(condition) != 0; }))
    return smt::Answer::Sat;
  const smt::Answer answer = solve(conditions, current, method);
  if (answer == smt::Answer::Sat)
    evaluator.reset();
  return answer;
}

smt::Answer Path::solve(llvm::ArrayRef<Term> conditions, smt::Assignment &assignment,
                        smt::Method method) const {
  if (llvm::any_of(conditions, [&](Term condition) { return truthOf(condition) == false; }))
    return smt::Answer::Unsat;
  std::vector<Term> all(conditions);
  llvm::append_range(all, added);
  return solver.solve(all, assignment, method);
}

} // namespace warpcheck::simt
