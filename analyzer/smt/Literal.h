#pragma once

#include "analyzer/smt/Integers.h"

#include <optional>

namespace warpcheck::smt {

/// A truth value that is not constant, read as "form lies in range" or, if `excluded`, "lies outside it".
/// One that is no comparison is its own form, with the range [1, 1], or [0, 0] if negated.
struct Literal {
  const Node *form = nullptr;
  Range range;
  bool excluded = false;

  static Literal of(Term condition) {
    const bool negated = condition.offset == 0 && condition.base->kind == Kind::Not;
    if (negated)
      condition = condition.base->operands[0];
    const Node &node = *condition.base;
    if (condition.offset == 0 && node.kind == Kind::AtMost)
      return {node.operands[0].base, negated ? Range{node.value + 1, kMax} : Range{kMin, node.value}};
    if (condition.offset == 0 && node.kind == Kind::Equals)
      return {node.operands[0].base, {node.value, node.value}, negated};
    const int64_t value = wrappingSub(negated ? 0 : 1, condition.offset);
    return {&node, {value, value}};
  }

  /// Its value, if that follows from the form lying in `known`.
  std::optional<bool> truthWithin(Range known) const {
    if (known.within(range))
      return !excluded;
    if (isEmpty(meet(known, range)))
      return excluded;
    return std::nullopt;
  }
};

} // namespace warpcheck::smt
