#include "analyzer/model/SignedArithmetic.h"

namespace warpcheck::model {
namespace {

using smt::Kind;
using smt::Term;

/// Large factors mark hashing and packing, which wrap on purpose.
bool looksLikeSize(Term value) {
  constexpr int64_t kLargestFactor = int64_t{1} << 20;
  return llvm::all_of(smt::addendsOf(value), [](Term addend) {
    const Kind kind = addend.base->kind;
    const bool isMask = (kind == Kind::BitAnd || kind == Kind::BitOr || kind == Kind::BitXor) &&
                        addend.has(smt::kData) && addend.base->range.lo <= INT32_MIN;
    const bool packsBits = kind == Kind::Pow2 || kind == Kind::BitReverse || isMask ||
                           (addend.has(smt::kData) && !addend.base->range.within(smt::Range::ofSigned(32)));
    return !packsBits && smt::Range{-kLargestFactor, kLargestFactor}.contains(addend.offset);
  });
}

} // namespace

Term SignedArithmetic::shiftDistance(Term count, unsigned width) {
  return count.range().within({0, width - 1}) ? count : terms.floorMod(count, Term::constant(width));
}

Term SignedArithmetic::wrap(Term value, unsigned width, bool isSigned) {
  if (width == 1)
    return terms.floorMod(value, Term::constant(2));
  if (value.range().within(rangeOf(width)))
    return value;
  // Subtracting from a value that was widened as unsigned must be able to come back round.
  const bool wasWidened = llvm::any_of(smt::addendsOf(value), [&](Term addend) {
    return addend.base->kind == Kind::Mod && addend.base->range == smt::Range::ofUnsigned(width);
  });
  if (width >= 32 && !value.isConstant() && !wasWidened && rangeOf(width).contains(value.offset) &&
      (isSigned || looksLikeSize(value))) {
    trustedArithmetic = true;
    guessCount += !isSigned && value.has(smt::kData) ? 1 : 0;
    return value;
  }
  return terms.toSigned(value, width);
}

Term SignedArithmetic::asUnsigned(Term value, unsigned width) {
  if (value.range().lo >= 0)
    return value;
  // No term holds the upper half of the unsigned 64-bit numbers.
  trustedArithmetic |= width == 64;
  guessCount += width == 64 && (value.has(smt::kData) || !value.has(smt::kArgument)) ? 1 : 0;
  return terms.toUnsigned(value, width);
}

Term SignedArithmetic::unsignedLess(Term a, Term b, unsigned /*width*/) {
  const Term less = terms.lt(a, b);
  const Term aIsHigh = terms.lt(a, {});
  const Term bIsHigh = terms.lt(b, {});
  return terms.ite(aIsHigh, terms.both(bIsHigh, less), terms.either(bIsHigh, less));
}

} // namespace warpcheck::model
