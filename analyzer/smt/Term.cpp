#include "analyzer/smt/Term.h"

#include "analyzer/smt/Integers.h"
#include "analyzer/smt/NodeMap.h"
#include "analyzer/smt/Work.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/FormatVariadic.h>

#include <array>

namespace warpcheck::smt {

Range operator+(Range a, Range b) {
  return {a.lo == kMin || b.lo == kMin ? kMin : saturate(Wide{a.lo} + b.lo),
          a.hi == kMax || b.hi == kMax ? kMax : saturate(Wide{a.hi} + b.hi)};
}

Range operator*(Range a, Range b) {
  // Nearly all ranges are this small, and need no wide arithmetic.
  if (constexpr Range kSmall{INT32_MIN, INT32_MAX}; a.within(kSmall) && b.within(kSmall)) {
    const auto [lo, hi] = std::minmax({a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi});
    return {lo, hi};
  }
  // One step further out keeps "unbounded" unbounded under a factor of -1.
  const auto end = [](int64_t bound) { return bound == kMax ? Wide{kMax} + 1 : Wide{bound}; };
  const auto [lo, hi] = std::minmax(
      {end(a.lo) * end(b.lo), end(a.lo) * end(b.hi), end(a.hi) * end(b.lo), end(a.hi) * end(b.hi)});
  return {saturate(lo), saturate(hi)};
}

void walk(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(const Node &)> visit) {
  NodeMap<> seen;
  llvm::SmallVector<const Node *, 32> work;
  const auto enqueue = [&](llvm::ArrayRef<Term> terms) {
    countVisit(terms.size());
    for (const Term term : terms)
      if (term.base && !seen.find(*term.base)) {
        seen.set(*term.base);
        work.push_back(term.base);
      }
  };
  enqueue(roots);
  while (!work.empty()) {
    const Node *node = work.pop_back_val();
    if (visit(*node))
      enqueue(node->operands);
  }
}

namespace {

constexpr std::array kKindNames{"symbol", "opaque", "load", "sum",  "mul",      "div", "mod",
                                "min",    "max",    "ite",  "<=",   "==",       "not", "and",
                                "bitand", "bitor",  "xor",  "pow2", "popcount", "clz", "bitreverse"};

std::string spell(Term term, unsigned depth);

std::string spellNode(const Node &node, unsigned depth) {
  if (node.kind == Kind::Symbol)
    return node.name.str();
  const char *name = kKindNames.at(static_cast<size_t>(node.kind));
  if (node.kind == Kind::Opaque || depth == 0)
    return llvm::formatv("{0}#{1}", name, node.id);
  if (node.kind == Kind::AtMost || node.kind == Kind::Equals)
    return llvm::formatv("({0} {1} {2})", spell(node.operands[0], depth - 1), name, node.value);
  const bool isSum = node.kind == Kind::Sum;
  std::string text;
  for (const Term operand : node.operands) {
    if (!text.empty())
      text += isSum ? " + " : ", ";
    if (isSum && operand.offset != 1)
      text += std::to_string(operand.offset) + "*";
    text += isSum ? spellNode(*operand.base, depth - 1) : spell(operand, depth - 1);
  }
  return isSum ? text : name + ("(" + text + ")");
}

std::string spell(Term term, unsigned depth) {
  if (term.isConstant())
    return std::to_string(term.offset);
  return spellNode(*term.base, depth) + (term.offset == 0 ? "" : " + " + std::to_string(term.offset));
}

} // namespace

std::string toString(Term term) {
  constexpr unsigned kDepth = 8; // sharing makes the full text exponential
  return spell(term, kDepth);
}

} // namespace warpcheck::smt
