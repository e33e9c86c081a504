#include "analyzer/smt/Draft.h"

namespace warpcheck::smt {

bool Draft::fix(llvm::ArrayRef<Wish> wishes) {
  std::vector<Term> wanted = constraints;
  Assignment trial = assignment;
  for (const auto &[term, value] : wishes) {
    if (!term.range().contains(value))
      return false;
    wanted.push_back(terms.eq(term, Term::constant(value)));
    if (term.offset == 0 && term.base != nullptr && term.base->isVariable())
      trial.variables[term.base] = value;
  }
  if (!solver.search(wanted, trial))
    return false;
  constraints = std::move(wanted);
  assignment = std::move(trial);
  return true;
}

void Draft::fixToFirst(Term term, llvm::ArrayRef<int64_t> candidates) {
  for (const int64_t value : candidates)
    if (fix({{term, value}}))
      return;
}

} // namespace warpcheck::smt
