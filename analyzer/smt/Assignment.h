#pragma once

#include "analyzer/smt/NodeMap.h"

#include <llvm/ADT/DenseMap.h>

namespace warpcheck::smt {

/// Values for all variables. Those that were never set have a small default that depends on `seed`:
/// with seed 0 it is the value nearest to zero.
struct Assignment {
  llvm::DenseMap<const Node *, int64_t> variables;
  llvm::DenseMap<std::pair<int64_t, int64_t>, int64_t> cells; ///< by table and address
  uint64_t seed = 0;

  /// Of a symbol or an opaque value.
  int64_t valueOf(const Node &variable) const;
};

/// Computes terms under an assignment, and remembers the results: call reset() after the assignment changes.
class Evaluator {
public:
  explicit Evaluator(const Assignment &assignment) : assignment(assignment) {}
  int64_t operator()(Term term) {
    return term.base ? wrappingAdd(valueOf(*term.base), term.offset) : term.offset;
  }
  void reset() { known.clear(); }

private:
  int64_t valueOf(const Node &node) {
    const int64_t *found = known.find(node);
    return found != nullptr ? *found : learn(node);
  }
  int64_t learn(const Node &node);
  int64_t compute(const Node &node);

  const Assignment &assignment;
  NodeMap<int64_t> known;
};

/// The meaning of the kinds that have one or two plain operands.
int64_t applyKind(Kind kind, int64_t a, int64_t b, int64_t value);

} // namespace warpcheck::smt
