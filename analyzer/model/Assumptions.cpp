#include "analyzer/model/Assumptions.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace warpcheck::model {
namespace {

using llvm::StringRef;
using smt::Term;

constexpr size_t kMaxLength = 1000; // also bounds the depth of the recursion

enum class Level : uint8_t { Or, And, Comparison, Shift, Sum, Product, Operand };

struct Operator {
  StringRef spelling;
  Level level;
};

// A spelling stands before its own prefixes.
constexpr std::array<Operator, 15> kOperators{{
    {"||", Level::Or},
    {"&&", Level::And},
    {"<<", Level::Shift},
    {">>", Level::Shift},
    {"<=", Level::Comparison},
    {">=", Level::Comparison},
    {"==", Level::Comparison},
    {"!=", Level::Comparison},
    {"<", Level::Comparison},
    {">", Level::Comparison},
    {"+", Level::Sum},
    {"-", Level::Sum},
    {"*", Level::Product},
    {"/", Level::Product},
    {"%", Level::Product},
}};

struct Operand {
  Term term;
  bool isCondition = false;
};

/// After the first error it consumes nothing more, and its results mean nothing.
class Parser {
public:
  Parser(StringRef text, smt::Terms &terms, NameLookup lookup) : rest(text), terms(terms), lookup(lookup) {}

  Term parse() {
    if (rest.size() > kMaxLength)
      fail("it is longer than 1000 characters");
    const Operand whole = parseLevel(Level::Or);
    if (!rest.trim().empty())
      fail("unexpected '" + rest.trim() + "'");
    if (!whole.isCondition)
      fail("expected a comparison, such as 'n_cols <= 4096'");
    return whole.term;
  }

  const std::string &error() const { return firstError; }

private:
  Operand fail(const llvm::Twine &message) {
    if (firstError.empty())
      firstError = message.str();
    rest = {};
    return {};
  }

  Operand parseLevel(Level level) {
    if (level == Level::Operand)
      return parseOperand();
    const auto next = static_cast<Level>(static_cast<uint8_t>(level) + 1);
    Operand left = parseLevel(next);
    while (true) {
      rest = rest.ltrim();
      const auto *found =
          llvm::find_if(kOperators, [&](const Operator &op) { return rest.starts_with(op.spelling); });
      if (found == kOperators.end() || found->level != level)
        return left;
      rest = rest.drop_front(found->spelling.size());
      left = apply(*found, left, parseLevel(next));
    }
  }

  Operand parseOperand() {
    rest = rest.ltrim();
    if (rest.consume_front("(")) {
      const Operand inner = parseLevel(Level::Or);
      return rest.consume_front(")") ? inner : fail("expected ')'");
    }
    if (rest.consume_front("-")) {
      const Operand inner = parseOperand();
      return inner.isCondition ? fail("'-' takes a number") : Operand{terms.scale(inner.term, -1)};
    }
    const StringRef word =
        rest.take_while([](char c) { return llvm::isAlnum(c) || StringRef("_.[]").contains(c); });
    rest = rest.drop_front(word.size());
    if (word.empty())
      return fail("expected a name or a number");
    if (llvm::isDigit(word.front())) {
      int64_t value = 0;
      if (word.getAsInteger(0, value))
        return fail("'" + word + "' is not a 64-bit integer");
      return {Term::constant(value)};
    }
    const std::optional<Term> value = lookup(word);
    return value ? Operand{*value} : fail("unknown name '" + word + "'");
  }

  Operand apply(const Operator &op, Operand left, Operand right) {
    const bool logical = op.level <= Level::And;
    if (left.isCondition != logical || right.isCondition != logical)
      return fail("'" + op.spelling + (logical ? "' joins comparisons" : "' takes numbers"));
    const Term a = left.term;
    const Term b = right.term;
    switch (op.level) {
    case Level::Or: return {terms.either(a, b), true};
    case Level::And: return {terms.both(a, b), true};
    case Level::Comparison: return {compare(op.spelling, a, b), true};
    case Level::Shift: return shift(op.spelling, a, b);
    case Level::Sum: return {op.spelling == "+" ? terms.add(a, b) : terms.sub(a, b)};
    default: break;
    }
    if (op.spelling == "*")
      return {terms.mul(a, b)};
    if (b.is(0))
      return fail("division by zero");
    return {op.spelling == "/" ? terms.div(a, b) : terms.rem(a, b)};
  }

  Term compare(StringRef op, Term a, Term b) {
    if (op == "==" || op == "!=")
      return op == "==" ? terms.eq(a, b) : terms.ne(a, b);
    if (op.front() == '>')
      std::swap(a, b);
    return op.size() == 2 ? terms.le(a, b) : terms.lt(a, b);
  }

  Operand shift(StringRef op, Term a, Term count) {
    if (!count.isConstant() || count.offset < 0 || count.offset > 62)
      return fail("a shift count must be a number from 0 to 62");
    const int64_t factor = int64_t{1} << count.offset;
    return {op == "<<" ? terms.scale(a, factor) : terms.floorDiv(a, Term::constant(factor))};
  }

  StringRef rest;
  smt::Terms &terms;
  NameLookup lookup;
  std::string firstError;
};

} // namespace

llvm::Error validateAssumption(StringRef text) {
  smt::Terms terms;
  bool hasName = false;
  const auto anyName = [&](StringRef name) -> std::optional<Term> {
    hasName = true;
    return terms.symbol(name, {});
  };
  Parser parser(text, terms, anyName);
  parser.parse();
  if (parser.error().empty() && hasName)
    return llvm::Error::success();
  const std::string reason = parser.error().empty() ? "it names no kernel parameter" : parser.error();
  return llvm::createStringError("bad assumption '" + text + "': " + reason);
}

std::vector<std::string> namesIn(llvm::ArrayRef<std::string> assumptions) {
  smt::Terms terms;
  std::vector<std::string> names;
  assumedFacts(assumptions, terms, [&](StringRef name) -> std::optional<Term> {
    return terms.symbol(names.emplace_back(name), {});
  });
  return names;
}

std::vector<Term> assumedFacts(llvm::ArrayRef<std::string> assumptions, smt::Terms &terms,
                               NameLookup lookup) {
  std::vector<Term> facts;
  for (const std::string &text : assumptions) {
    Parser parser(text, terms, lookup);
    const Term fact = parser.parse();
    if (parser.error().empty())
      facts.push_back(fact);
  }
  return facts;
}

} // namespace warpcheck::model
