#include "analyzer/smt/Solver.h"

#include "analyzer/smt/Literal.h"
#include "analyzer/smt/LocalSearch.h"
#include "analyzer/smt/Terms.h"
#include "analyzer/smt/Z3Backend.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/MapVector.h>

#include <ctime>

namespace warpcheck::smt {
namespace {

// Most satisfiable queries end within the first search; the second is for those that Z3 gives up on.
constexpr unsigned kFirstRounds = 24;
constexpr unsigned kLastRounds = 150;
constexpr unsigned kLastRestarts = 3;
// About 50 ms.
constexpr double kResourceLimit = 200000;
// Z3 does not count the work of reading a query.
constexpr size_t kLargestQuery = 20000;

/// The conjuncts, less those that others imply. Nothing if two of them contradict each other.
std::optional<std::vector<Term>> essentialConjuncts(llvm::ArrayRef<Term> constraints) {
  std::vector<Term> parts;
  llvm::DenseMap<const Node *, Range> bounds;
  for (const Term constraint : constraints) {
    if (constraint.isFalse())
      return std::nullopt;
    for (const Term part : conjunctsOf(constraint.isConstant() ? kTrue : constraint)) {
      const Literal literal = Literal::of(part);
      Range &known = bounds.try_emplace(literal.form, literal.form->range).first->second;
      const std::optional<bool> truth = literal.truthWithin(known);
      if (truth == false)
        return std::nullopt;
      if (!literal.excluded)
        known = meet(known, literal.range);
      if (!truth)
        parts.push_back(part);
    }
  }
  std::erase_if(parts, [&](Term part) {
    const Literal literal = Literal::of(part);
    const Range known = bounds[literal.form];
    return !literal.excluded && literal.range.lo != known.lo && literal.range.hi != known.hi;
  });
  return parts;
}

struct Group {
  std::vector<Term> constraints;
  size_t nodes = 0;
};

/// Splits constraints into groups that share no variable. All cells of one table count as one variable.
std::vector<Group> independentGroups(llvm::ArrayRef<Term> constraints) {
  llvm::DenseMap<const Node *, unsigned> numbers;
  llvm::DenseMap<int64_t, unsigned> tables;
  llvm::IntEqClasses classes;
  const auto number = [&](const Node *node) {
    const unsigned index = numbers.try_emplace(node, numbers.size()).first->second;
    classes.grow(numbers.size());
    return index;
  };
  walk(constraints, [&](const Node &node) {
    const unsigned self = number(&node);
    if (node.kind == Kind::Opaque)
      return false;
    if (node.kind == Kind::Load)
      classes.join(self, tables.try_emplace(node.value, self).first->second);
    for (const Term operand : node.operands)
      if (operand.base)
        classes.join(self, number(operand.base));
    return true;
  });
  classes.compress();
  std::vector<Group> groups(classes.getNumClasses());
  for (unsigned index = 0; index < numbers.size(); ++index)
    ++groups[classes[index]].nodes;
  for (const Term constraint : constraints)
    groups[classes[numbers[constraint.base]]].constraints.push_back(constraint);
  return groups;
}

bool holds(llvm::ArrayRef<Term> constraints, Evaluator &value) {
  return llvm::all_of(constraints, [&](Term constraint) { return value(constraint) != 0; });
}

} // namespace

struct Solver::Backend {
  double effort;
  std::optional<Z3Backend> z3; ///< starting it costs more than most kernels' queries together

  bool search(const Group &group, Assignment &assignment, unsigned rounds, uint64_t seed) {
    Assignment trial = assignment;
    if (!searchLocally(group.constraints, trial, rounds, seed))
      return false;
    assignment = std::move(trial);
    return true;
  }

  Answer solve(const Group &group, Assignment &assignment, SolverStats &stats) {
    if (search(group, assignment, kFirstRounds, 0))
      return Answer::Sat;
    if (group.nodes > kLargestQuery)
      return Answer::Unknown;
    if (!z3)
      z3.emplace();
    for (const auto encoding : {Z3Backend::Encoding::Integers, Z3Backend::Encoding::BitVectors}) {
      ++stats.z3Queries;
      Assignment trial = assignment;
      const Answer answer =
          z3->solve(group.constraints, encoding, static_cast<unsigned>(kResourceLimit * effort), trial);
      if (answer == Answer::Unsat)
        return answer;
      if (answer == Answer::Unknown)
        break;
      if (search(group, trial, kFirstRounds, 0)) {
        assignment = std::move(trial);
        return answer;
      }
    }
    for (unsigned restart = 1; restart <= kLastRestarts; ++restart)
      if (search(group, assignment, kLastRounds, uint64_t{restart} << 32))
        return Answer::Sat;
    return Answer::Unknown;
  }

  Answer solve(llvm::ArrayRef<Term> constraints, Assignment &assignment, SolverStats &stats) {
    Evaluator value(assignment);
    if (holds(constraints, value))
      return Answer::Sat;
    const std::optional<std::vector<Term>> parts = essentialConjuncts(constraints);
    if (!parts)
      return Answer::Unsat;
    Assignment solution = assignment;
    Answer overall = Answer::Sat;
    for (const Group &group : independentGroups(*parts)) {
      const Answer answer = holds(group.constraints, value) ? Answer::Sat : solve(group, solution, stats);
      if (answer == Answer::Unsat)
        return answer;
      if (answer == Answer::Unknown)
        overall = answer;
    }
    if (overall == Answer::Sat)
      assignment = std::move(solution);
    return overall;
  }
};

Solver::Solver(double effort) : backend(std::make_unique<Backend>(effort)) {}
Solver::~Solver() = default;

Answer Solver::solve(llvm::ArrayRef<Term> constraints, Assignment &assignment) {
  const std::clock_t start = std::clock();
  ++totals.queries;
  const Answer answer = backend->solve(constraints, assignment, totals);
  totals.seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return answer;
}

} // namespace warpcheck::smt
