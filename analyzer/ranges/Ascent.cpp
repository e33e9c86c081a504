#include "analyzer/ranges/Ascent.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <vector>

namespace warpcheck::ranges {

using smt::Node;
using smt::Term;

namespace {

using Variables = llvm::SmallVector<const Node *, 8>;

constexpr unsigned kMaxRepairs = 10;
constexpr unsigned kMaxChanges = 6000;
// Larger leaps get a variable past a divisor or a rounding.
constexpr std::array kLeaps{1, 4, 12};
constexpr std::array kRepairLeaps{1, 2, 5, 12, 24, -1, -4, -31};

Variables variablesOf(Term term) {
  Variables variables;
  smt::walk(term, [&](const Node &node) {
    if (node.kind == smt::Kind::Symbol || node.kind == smt::Kind::Opaque)
      variables.push_back(&node);
    return !node.isVariable();
  });
  return variables;
}

class Ascent {
public:
  Ascent(llvm::ArrayRef<Term> constraints, smt::Assignment &assignment)
      : constraints(constraints), assignment(assignment), evaluate(assignment) {
    for (const Term constraint : constraints)
      variables.push_back(variablesOf(constraint));
  }

  /// Raises each of `raised` in turn, and each time keeps the change only if `term` goes up.
  bool climb(Term term, int64_t goal, Variables raised, const Variables &spared) {
    while (!raised.empty() && evaluate(term) < goal && changes < kMaxChanges)
      llvm::erase_if(raised, [&](const Node *variable) {
        return evaluate(term) < goal &&
               llvm::none_of(kLeaps, [&](int leap) { return tryRaising(variable, leap, term, spared); });
      });
    return evaluate(term) >= goal;
  }

private:
  void set(const Node *variable, int64_t value) {
    ++changes;
    assignment.variables[variable] = value;
    evaluate.reset();
  }

  /// Multiplies a variable by 2^leap within its range, and returns whether that changed it.
  bool shift(const Node *variable, int leap) {
    const int64_t before = evaluate({variable, 0});
    int64_t after = leap < 0 ? before >> -leap : int64_t{1} << (leap - 1);
    if (leap > 0 && before > 0)
      after = before > variable->range.hi >> leap ? variable->range.hi : before << leap;
    after = std::clamp(after, variable->range.lo, variable->range.hi);
    if (after == before)
      return false;
    undo.emplace_back(variable, before);
    set(variable, after);
    return true;
  }

  void undoTo(size_t size) {
    for (; undo.size() > size; undo.pop_back())
      set(undo.back().first, undo.back().second);
  }

  bool mend(size_t broken, const Node *raised, const Variables &spared) {
    const size_t mark = undo.size();
    for (const bool touchesSpared : {false, true}) {
      for (const int leap : kRepairLeaps) {
        for (const Node *variable : variables[broken]) {
          if (variable == raised || llvm::is_contained(spared, variable) != touchesSpared ||
              !shift(variable, leap))
            continue;
          if (evaluate(constraints[broken]) != 0)
            return true;
          undoTo(mark);
        }
      }
    }
    return false;
  }

  bool tryRaising(const Node *variable, int leap, Term term, const Variables &spared) {
    const int64_t before = evaluate(term);
    undo.clear();
    for (unsigned repairs = shift(variable, leap) ? 0 : kMaxRepairs; repairs < kMaxRepairs; ++repairs) {
      const auto *broken =
          llvm::find_if(constraints, [&](Term constraint) { return evaluate(constraint) == 0; });
      if (broken == constraints.end() && evaluate(term) > before)
        return true;
      if (broken == constraints.end() || !mend(broken - constraints.begin(), variable, spared))
        break;
    }
    undoTo(0);
    return false;
  }

  llvm::ArrayRef<Term> constraints;
  smt::Assignment &assignment;
  smt::Evaluator evaluate;
  std::vector<Variables> variables; ///< of each constraint
  std::vector<std::pair<const Node *, int64_t>> undo;
  unsigned changes = 0;
};

} // namespace

bool ascend(llvm::ArrayRef<Term> constraints, Term value, Term factor, int64_t usualFactor, int64_t goal,
            smt::Assignment &assignment) {
  Ascent ascent(constraints, assignment);
  const Variables all = variablesOf(value);
  const Variables ofFactor = variablesOf(factor);
  Variables ofIndex = all;
  llvm::erase_if(ofIndex, [&](const Node *variable) { return llvm::is_contained(ofFactor, variable); });
  ascent.climb(factor, usualFactor, ofFactor, all);
  return ascent.climb(value, goal, ofIndex, all) || ascent.climb(value, goal, all, all);
}

} // namespace warpcheck::ranges
