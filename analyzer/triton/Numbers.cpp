#include "analyzer/triton/Numbers.h"

#include <cmath>

namespace warpcheck::triton {

using smt::Term;

namespace {

Term compare(smt::Terms &terms, llvm::StringRef symbol, Term a, Term b) {
  if (symbol == "==" || symbol == "!=")
    return symbol == "==" ? terms.eq(a, b) : terms.ne(a, b);
  if (symbol.front() == '>')
    std::swap(a, b);
  return symbol.size() == 2 ? terms.le(a, b) : terms.lt(a, b);
}

std::optional<Term> power(Term base, Term exponent) {
  if (!base.isConstant() || !exponent.isConstant() || exponent.offset < 0 || exponent.offset > 62 ||
      std::abs(std::pow(static_cast<double>(base.offset), static_cast<double>(exponent.offset))) > 0x1p62)
    return std::nullopt;
  int64_t result = 1;
  for (int64_t done = 0; done < exponent.offset; ++done)
    result *= base.offset;
  return Term::constant(result);
}

} // namespace

bool isComparison(llvm::StringRef symbol) {
  return symbol == "==" || symbol == "!=" || symbol == "<" || symbol == "<=" || symbol == ">" ||
         symbol == ">=";
}

std::optional<Term> applyOperator(smt::Terms &terms, llvm::StringRef symbol, Term a, Term b) {
  if (isComparison(symbol))
    return compare(terms, symbol, a, b);
  if (symbol == "+" || symbol == "-")
    return symbol == "+" ? terms.add(a, b) : terms.sub(a, b);
  if (symbol == "*")
    return terms.mul(a, b);
  if (symbol == "//" || symbol == "%")
    return symbol == "//" ? terms.floorDiv(a, b) : terms.floorMod(a, b);
  if (symbol == "cdiv")
    return terms.floorDiv(terms.add(a, b).plus(-1), b);
  if (symbol == "min" || symbol == "max")
    return symbol == "min" ? terms.min(a, b) : terms.max(a, b);
  if (symbol == "&" || symbol == "|")
    return symbol == "&" ? terms.bitAnd(a, b) : terms.bitOr(a, b);
  if (symbol == "**")
    return power(a, b);
  const auto factor = symbol == "<<" || symbol == ">>" ? power(Term::constant(2), b) : std::nullopt;
  if (!factor)
    return std::nullopt;
  return symbol == "<<" ? terms.mul(a, *factor) : terms.floorDiv(a, *factor);
}

} // namespace warpcheck::triton
