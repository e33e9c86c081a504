#include "analyzer/smt/Digits.h"

#include "analyzer/smt/Integers.h"

#include <llvm/ADT/MapVector.h>

#include <set>

namespace warpcheck::smt {
namespace {

constexpr int64_t kHighestPlace = int64_t{1} << 48;

bool cuts(const Node *node) {
  return node != nullptr && (node->kind == Kind::Div || node->kind == Kind::Mod) &&
         node->operands[1].isConstant() && node->operands[1].offset > 1;
}

struct Number {
  std::set<int64_t> places;         ///< at which it is cut
  std::vector<const Node *> pieces; ///< the quotients and remainders of the number itself
};

llvm::MapVector<Term, Number> numbersIn(llvm::ArrayRef<Term> constraints) {
  llvm::MapVector<Term, Number> numbers;
  walk(constraints, [&](const Node &node) {
    if (!cuts(&node))
      return !node.isVariable();
    Wide place = node.operands[1].offset;
    Term whole = node.operands[0];
    for (; whole.offset == 0 && cuts(whole.base); whole = whole.base->operands[0])
      place =
          std::min<Wide>(place * (whole.base->kind == Kind::Div ? whole.base->operands[1].offset : 1), kMax);
    numbers[whole].places.insert(saturate(place));
    if (whole == node.operands[0])
      numbers[whole].pieces.push_back(&node);
    return true;
  });
  return numbers;
}

/// Nothing unless each place is a multiple of the one below it.
std::optional<Term> sumOfDigits(Terms &terms, Range range, const std::set<int64_t> &places) {
  Term sum;
  int64_t below = 1;
  for (const int64_t place : places) {
    if (place % below != 0 || place > kHighestPlace)
      return std::nullopt;
    sum = terms.add(sum, terms.scale(terms.symbol("digit", {0, (place / below) - 1}), below));
    below = place;
  }
  const Range top{saturate(divideDown(range.lo, below)), saturate(divideDown(range.hi, below))};
  return terms.add(sum, terms.scale(terms.symbol("digit", top), below));
}

} // namespace

std::vector<Term> inDigits(Terms &terms, llvm::ArrayRef<Term> constraints) {
  Rewriter rewriter(terms, true);
  std::vector<Term> definitions;
  for (const auto &[whole, number] : numbersIn(constraints)) {
    const std::optional<Term> sum =
        number.places.size() > 1 ? sumOfDigits(terms, whole.range(), number.places) : std::nullopt;
    if (!sum)
      continue;
    definitions.push_back(terms.eq(whole, *sum));
    for (const Node *piece : number.pieces)
      rewriter.replace(piece, terms.rebuild(*piece, {*sum, piece->operands[1]}));
  }
  std::vector<Term> rewritten;
  for (const Term constraint : llvm::concat<const Term>(constraints, definitions))
    rewritten.push_back(rewriter(constraint));
  return rewritten;
}

} // namespace warpcheck::smt
