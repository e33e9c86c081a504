#include "analyzer/pairs/global/Dimensions.h"

#include "analyzer/smt/Integers.h"
#include "analyzer/smt/Literal.h"
#include "analyzer/support/Sorting.h"

#include <numeric>

namespace warpcheck::pairs {

using smt::Term;

std::vector<Term> byDimension(smt::Terms &terms, Term distance, smt::Range overlap, CanReach canReach) {
  llvm::SmallVector<Term, 8> addends = smt::addendsOf(distance);
  sortBy(addends, [](Term addend) { return std::abs(addend.offset); });
  std::vector<Term> conditions;
  Term inner;
  int64_t offset = distance.offset;
  for (const auto [index, addend] : llvm::enumerate(addends)) {
    inner = terms.add(inner, terms.scale({addend.base, 0}, addend.offset));
    int64_t step = 0;
    for (const Term outer : llvm::drop_begin(addends, index + 1))
      step = std::gcd(step, outer.offset);
    if (step <= std::abs(addend.offset))
      continue;
    const auto steps = static_cast<int64_t>(smt::divideDown(offset + (step / 2), step));
    const Term part = inner.plus(offset - (steps * step));
    if (const smt::Range harmless{overlap.hi - step + 1, overlap.lo + step - 1};
        smt::isEmpty(harmless) || (!part.range().within(harmless) && canReach(part, harmless)))
      continue;
    conditions.push_back(terms.inRange(part, std::exchange(overlap, {0, 0})));
    inner = {};
    offset = steps * step;
  }
  conditions.push_back(terms.inRange(inner.plus(offset), overlap));
  return conditions;
}

bool isPlainlyFalse(smt::Terms &terms, llvm::ArrayRef<Term> constraints) {
  std::vector<Term> current = constraints.vec();
  for (bool changed = true; changed && !llvm::is_contained(current, smt::kFalse);) {
    smt::Rewriter fixed(terms, true);
    llvm::DenseMap<const smt::Node *, smt::Range> bounds;
    changed = false;
    for (const Term constraint : current)
      for (const Term part : smt::conjunctsOf(constraint))
        if (const smt::Literal literal = smt::Literal::of(part);
            !literal.excluded && literal.form->kind == smt::Kind::Symbol) {
          smt::Range &range = bounds.try_emplace(literal.form, literal.form->range).first->second;
          if (range = smt::meet(range, literal.range); range.lo >= range.hi) {
            fixed.replace(literal.form, Term::constant(range.lo));
            changed = true;
          }
        }
    for (Term &constraint : current)
      constraint = fixed(constraint);
  }
  return llvm::is_contained(current, smt::kFalse);
}

} // namespace warpcheck::pairs
