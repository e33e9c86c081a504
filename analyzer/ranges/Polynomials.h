#pragma once

#include "analyzer/smt/Terms.h"

#include <map>

namespace warpcheck::ranges {

/// A node that is no sum and no product. Their order is the same in every run.
struct Factor {
  const smt::Node *node;

  bool operator==(const Factor &) const = default;
  std::strong_ordering operator<=>(const Factor &other) const { return node->id <=> other.node->id; }
};
using Factors = std::vector<Factor>; ///< sorted
using Expansion = std::map<Factors, int64_t>;

/// Nothing if it gets too large.
std::optional<Expansion> multiply(const Expansion &left, const Expansion &right);

/// Multiplies terms out, so that equal polynomials have one form however they were written.
class Polynomials {
public:
  explicit Polynomials(smt::Terms &terms) : terms(terms) {}

  Expansion expand(smt::Term term);
  /// With a variable in place of each monomial, and of whatever else is not linear.
  smt::Term linear(const Expansion &sum);
  smt::Term linear(smt::Term term) { return linear(expand(term)); }

private:
  std::optional<Expansion> expandNode(const smt::Node &node);
  smt::Term standInFor(const Factors &product);

  smt::Terms &terms;
  llvm::DenseMap<const smt::Node *, Expansion> expansions;
  std::map<Factors, smt::Term> standIns;
};

} // namespace warpcheck::ranges
