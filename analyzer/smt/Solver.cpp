#include "analyzer/smt/Solver.h"

#include "analyzer/smt/Bisection.h"
#include "analyzer/smt/Literal.h"
#include "analyzer/smt/LocalSearch.h"
#include "analyzer/smt/Query.h"
#include "analyzer/smt/RandomWalk.h"
#include "analyzer/smt/Terms.h"
#include "analyzer/smt/Work.h"
#include "analyzer/smt/Z3Backend.h"
#include "analyzer/support/Tracing.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/raw_ostream.h>

#include <bit>
#include <ctime>

namespace warpcheck::smt {
namespace {

// Most satisfiable queries end within the first search; the second is for those that Z3 gives up on.
constexpr unsigned kFirstRounds = 24;
constexpr unsigned kLastRounds = 80;
constexpr unsigned kLastRestarts = 3;
constexpr unsigned kQuickWalk = 300;
constexpr unsigned kLongWalk = 3000;
constexpr size_t kLargestWalk = 3000;
// About 30 ms.
constexpr double kResourceLimit = 120000;
// About 5 ms.
constexpr double kRevisionLimit = 200000;
constexpr uint64_t kRevisionsPerWork = 4;
// Z3 does not count the work of reading a query.
constexpr size_t kLargestQuery = 20000;
constexpr unsigned kManyProducts = 8;
constexpr size_t kLargestPolynomial = 80;
constexpr uint64_t kWorkPerZ3Query = 10000;
constexpr uint64_t kWorkPerNode = 100;
constexpr uint64_t kWorkPerResource = 4;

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
  NodeMap<unsigned> numbers;
  unsigned count = 0;
  llvm::DenseMap<int64_t, unsigned> tables;
  llvm::IntEqClasses classes;
  const auto number = [&](const Node *node) {
    if (const unsigned *known = numbers.find(*node))
      return *known;
    numbers.set(*node, count);
    classes.grow(count + 1);
    return count++;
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
  for (unsigned index = 0; index < count; ++index)
    ++groups[classes[index]].nodes;
  for (const Term constraint : constraints)
    groups[classes[number(constraint.base)]].constraints.push_back(constraint);
  return groups;
}

unsigned countNodes(const Group &group, llvm::function_ref<bool(const Node &)> counts) {
  unsigned count = 0;
  walk(group.constraints, [&](const Node &node) {
    count += counts(node) ? 1 : 0;
    return node.kind != Kind::Opaque;
  });
  return count;
}

bool divides(const Node &node) { return node.kind == Kind::Div || node.kind == Kind::Mod; }
bool isNonLinear(const Node &node) {
  return node.kind == Kind::Mul || (divides(node) && !node.operands[1].isConstant());
}

/// Multipliers and dividers become circuits of many thousand gates, and Z3 does not count building them.
bool suitsBitVectors(const Group &group) {
  constexpr size_t kMostNodes = 1500;
  constexpr unsigned kMostCircuits = 3;
  const auto needsCircuit = [](const Node &node) {
    return isNonLinear(node) ||
           (divides(node) && !std::has_single_bit(static_cast<uint64_t>(node.operands[1].offset)));
  };
  return group.nodes <= kMostNodes && countNodes(group, needsCircuit) <= kMostCircuits;
}

bool holds(llvm::ArrayRef<Term> constraints, Evaluator &value) {
  return llvm::all_of(constraints, [&](Term constraint) { return value(constraint) != 0; });
}

} // namespace

struct Solver::Backend {
  double effort;
  SolverStats &stats;
  unsigned hopelessProducts = ~0U; ///< Z3 has given up on a query with this many

  bool search(const Group &group, Assignment &assignment, unsigned rounds, uint64_t seed) {
    Assignment trial = assignment;
    unsigned left = rounds;
    const bool found = searchLocally(group.constraints, trial, left, seed);
    stats.work += (rounds - left + 1) * group.nodes / 2;
    if (found)
      assignment = std::move(trial);
    return found;
  }

  Answer askZ3(const Group &group, Z3Encoding encoding, Assignment &assignment) {
    const std::clock_t start = std::clock();
    uint64_t resources = 0;
    const Answer answer = solveWithZ3(group.constraints, encoding,
                                      static_cast<unsigned>(kResourceLimit * effort), assignment, resources);
    ++stats.z3Queries;
    stats.work += kWorkPerZ3Query + (kWorkPerNode * group.nodes) + (kWorkPerResource * resources);
    if (traceLevel() >= 2) {
      constexpr std::array kAnswers{"sat", "unsat", "unknown"};
      llvm::errs() << "  z3: " << kAnswers.at(static_cast<size_t>(answer)) << ", " << group.nodes
                   << " nodes, " << resources << " resources, "
                   << (std::clock() - start) * 1000 / CLOCKS_PER_SEC
                   << " ms: " << toString(group.constraints.front()).substr(0, 400) << "\n";
    }
    return answer;
  }

  Answer tryEncodings(const Group &group, unsigned products, Assignment &assignment) {
    using enum Z3Encoding;
    const bool smallPolynomial =
        products > 0 && products < kManyProducts && group.nodes <= kLargestPolynomial;
    for (const auto encoding : {Polynomials, Integers, BitVectors}) {
      if (products >= hopelessProducts || (encoding == BitVectors && !suitsBitVectors(group)))
        break;
      if (encoding == Polynomials && !smallPolynomial)
        continue;
      Assignment trial = assignment;
      const Answer answer = askZ3(group, encoding, trial);
      if (answer == Answer::Unsat)
        return answer;
      if (answer == Answer::Unknown && products >= kManyProducts)
        hopelessProducts = products;
      if (answer == Answer::Unknown && encoding != Polynomials)
        break;
      if (answer == Answer::Sat && search(group, trial, kFirstRounds, 0)) {
        assignment = std::move(trial);
        return answer;
      }
    }
    return Answer::Unknown;
  }

  /// Products that have no part in a contradiction can still keep Z3 from finding it.
  bool hasLinearContradiction(const Group &group, Assignment assignment) {
    std::vector<Term> linear;
    llvm::copy_if(group.constraints, std::back_inserter(linear),
                  [](Term constraint) { return countNodes({{constraint}}, isNonLinear) == 0; });
    return solve(linear, assignment, Method::Complete) == Answer::Unsat;
  }

  Answer decide(const Group &group, unsigned products, Assignment &assignment, Method method) {
    std::optional<Program> flat;
    const auto program = [&]() -> const Program & { return flat ? *flat : flat.emplace(group.constraints); };
    const auto wander = [&](unsigned steps) {
      return walkRandomly(program(), assignment, steps, stats.work);
    };
    // Pushed through many products, values grow until they wrap, and every later query suffers from them.
    const bool tangled = products >= kManyProducts && group.nodes <= kLargestWalk;
    if ((tangled && wander(kQuickWalk)) || search(group, assignment, kFirstRounds, 0))
      return Answer::Sat;
    if (group.nodes > kLargestQuery || method == Method::Quick)
      return Answer::Unknown;
    Box box(program());
    const llvm::scope_exit charge([&] { stats.work += box.revisions / kRevisionsPerWork; });
    if (box.isEmpty())
      return Answer::Unsat;
    if (products > 0 && group.nodes <= kLargestWalk && wander(tangled ? kLongWalk : kQuickWalk))
      return Answer::Sat;
    if (const Answer answer =
            bisect(program(), box, static_cast<uint64_t>(kRevisionLimit * effort), assignment);
        answer != Answer::Unknown)
      return answer;
    if (const Answer answer = tryEncodings(group, products, assignment); answer != Answer::Unknown)
      return answer;
    if (products > 0 && hasLinearContradiction(group, assignment))
      return Answer::Unsat;
    for (unsigned restart = 1; restart <= kLastRestarts; ++restart)
      if (search(group, assignment, kLastRounds, uint64_t{restart} << 32))
        return Answer::Sat;
    return Answer::Unknown;
  }

  Outcome outcomeOf(const Query &query, size_t nodes, unsigned products, Method method) const {
    SolverStats cost;
    Backend alone{effort, cost, hopelessProducts};
    const llvm::SaveAndRestore ownWork(nodeWork, uint64_t{0});
    Outcome outcome = query.solveCopy([&](llvm::ArrayRef<Term> constraints, Assignment &assignment) {
      return alone.decide({constraints.vec(), nodes}, products, assignment, method);
    });
    outcome.work = cost.work;
    outcome.nodeWork = nodeWork;
    outcome.z3Queries = cost.z3Queries;
    outcome.wasHopeless = alone.hopelessProducts != hopelessProducts;
    return outcome;
  }

  Answer solve(const Group &group, Assignment &assignment, Method method) {
    const unsigned products = group.nodes > kLargestQuery ? 0 : countNodes(group, isNonLinear);
    const uint64_t visits = nodeWork;
    const Query query(group.constraints, assignment);
    const QueryKey key = query.keyWith(
        {static_cast<int64_t>(method), std::bit_cast<int64_t>(effort), products >= hopelessProducts ? 1 : 0});
    const auto adopt = [&](const Outcome &outcome) {
      query.apply(outcome, assignment);
      stats.work += outcome.work;
      stats.z3Queries += outcome.z3Queries;
      nodeWork = visits + outcome.nodeWork;
      if (outcome.wasHopeless)
        hopelessProducts = products;
      return outcome.answer;
    };
    Outcomes *outcomes = Outcomes::current();
    if (const Outcome *known = outcomes != nullptr ? outcomes->find(key) : nullptr)
      return adopt(*known);
    Outcome outcome = outcomeOf(query, group.nodes, products, method);
    const Answer answer = adopt(outcome);
    if (outcomes != nullptr)
      outcomes->add(key, std::move(outcome));
    return answer;
  }

  Answer solve(llvm::ArrayRef<Term> constraints, Assignment &assignment, Method method) {
    Evaluator value(assignment);
    stats.work += constraints.size();
    if (holds(constraints, value))
      return Answer::Sat;
    const std::optional<std::vector<Term>> parts = essentialConjuncts(constraints);
    if (!parts)
      return Answer::Unsat;
    Assignment solution = assignment;
    Answer overall = Answer::Sat;
    for (const Group &group : independentGroups(*parts)) {
      stats.work += 2 * group.nodes;
      const Answer answer = holds(group.constraints, value) ? Answer::Sat : solve(group, solution, method);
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

Solver::Solver(double effort) : backend(std::make_unique<Backend>(effort, totals)) {}
Solver::~Solver() = default;

Answer Solver::solve(llvm::ArrayRef<Term> constraints, Assignment &assignment, Method method) {
  const std::clock_t start = std::clock();
  ++totals.queries;
  const uint64_t workBefore = totals.work;
  const uint64_t outside = std::exchange(nodeWork, 0);
  const Answer answer = backend->solve(constraints, assignment, method);
  // The estimates go by the nodes of a query, and miss wide sums and the insides of loads.
  totals.work = std::max(totals.work, workBefore + (std::exchange(nodeWork, outside) / kNodeWorkPerStep));
  totals.seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return answer;
}

} // namespace warpcheck::smt
