#include "analyzer/pairs/global/Collision.h"

#include "analyzer/smt/Digits.h"
#include "analyzer/smt/Exponents.h"
#include "analyzer/support/Tracing.h"

#include <llvm/Support/raw_ostream.h>

#include <set>

namespace warpcheck::pairs {

using smt::Answer;
using Variation = Samples::Variation;

namespace {

constexpr int64_t kBetweenIndices = int64_t{1} << 24;
constexpr int64_t kBetweenPointers = int64_t{1} << 52;

} // namespace

Collision::Collision(TwoThreads &threads, const Buffers &buffers, Samples &samples, smt::Solver &solver,
                     const Access &a, const Access &b)
    : threads(threads), terms(threads.terms), buffers(buffers), samples(samples), solver(solver), a(a), b(b),
      indices(matchLoadedIndices(threads, buffers, a, b)) {}

bool Collision::isComparable(bool inOneBlock) const {
  const bool bothWrite = a.kind != Access::Kind::Read && b.kind != Access::Kind::Read;
  return !indices.hasUnrelated && !(bothWrite && (a.comparesData || b.comparesData)) &&
         (inOneBlock ||
          ((indices.labels.empty() || bothWrite) && !a.isBoundedByBlock && !b.isBoundedByBlock));
}

std::vector<Term> Collision::reachedUnder(Instance &instance, Term unordered) {
  std::vector<Term> constraints = instance.facts;
  constraints.push_back(instance(unordered));
  // The values that strides get are not meant to satisfy what is known of them.
  for (const Term condition : conditions)
    constraints.push_back(threads.second(condition) == condition ? instance.withOpenStrides(condition)
                                                                 : instance(condition));
  return constraints;
}

bool Collision::isReachedInSomeBlock(const Samples::Values &values) {
  Instance instance(threads, buffers, values, roles.strides, {});
  std::vector<Term> constraints = instance.facts;
  for (const Term guard : llvm::concat<const Term>(a.guards, b.guards))
    for (const Term test : smt::conjunctsOf(guard))
      if (!test.has(smt::kBlockIndex))
        constraints.push_back(instance.withOpenStrides(test));
  smt::Assignment assignment;
  return solve(constraints, assignment) != Answer::Unsat;
}

/// Gives each index that both threads load a value of its own, the first of them `least`.
smt::Rewriter Collision::withSameIndices(int64_t least) {
  smt::Rewriter sameIndices(terms, true);
  const auto set = [&](const Node *index, int64_t value) {
    sameIndices.replace(index, Term::constant(value));
    sameIndices.replace(threads.second({index, 0}).base, Term::constant(value));
  };
  for (const auto [number, index] : llvm::enumerate(indices.common))
    set(index,
        least + (static_cast<int64_t>(number) * (buffers.has(index) ? kBetweenPointers : kBetweenIndices)));
  // What is read can be any element of its row. A counter's bin may be limited, but hardly so that it is
  // never 0.
  if (a.kind != Access::Kind::Read && b.kind != Access::Kind::Read)
    for (const Node *label : indices.labels)
      set(label, 0);
  return sameIndices;
}

std::vector<Term> Collision::meetingUnder(Instance &instance, CanReach canReach) {
  smt::Rewriter sameIndices = withSameIndices(0);
  const Term apart = terms.sub(a.address, threads.second(b.address));
  std::vector<Term> distances{sameIndices(apart)};
  for (const Node *index : indices.common)
    distances.push_back(sameIndices(terms.sub(index->operands[0], threads.second(index->operands[0]))));
  const Term distance = instance(distances.front());
  std::vector<Term> constraints = byDimension(terms, distance, {1 - a.size, b.size - 1}, canReach);
  // Data that avoids the race may be all that the kernel ever gets, as a length is never 0.
  constraints.push_back(terms.eq(instance(withSameIndices(1)(apart)), distance));
  // Sizes that lead to a place before the buffer are none that the kernel is meant for.
  if (a.pointers.size() == 1)
    constraints.push_back(terms.le({}, instance(sameIndices(terms.sub(a.address, {a.pointers.front(), 0})))));
  for (const Term between : llvm::drop_begin(distances))
    constraints.push_back(terms.eq(instance(between), {}));
  for (const Node *stride : roles.strides) {
    smt::Rewriter other = instance.varying(stride);
    for (const Term between : distances)
      constraints.push_back(terms.eq(other(between), instance(between)));
  }
  return constraints;
}

/// The guards often keep a column within its row where ranges do not, which is asked only if need be.
Answer Collision::meet(Instance &instance, std::vector<Term> &constraints, smt::Assignment &assignment) {
  const std::vector<Term> reached = constraints;
  const auto under = [&](CanReach canReach) {
    constraints = reached;
    llvm::append_range(constraints, meetingUnder(instance, canReach));
    return isPlainlyFalse(terms, constraints) ? Answer::Unsat
                                              : solve(smt::inDigits(terms, constraints), assignment);
  };
  if (const Answer answer = under([](Term, smt::Range) { return true; }); answer != Answer::Unknown)
    return answer;
  return under([&](Term part, smt::Range range) {
    std::vector<Term> beyond = reached;
    beyond.push_back(terms.negate(terms.inRange(part, range)));
    smt::Assignment trial = assignment;
    return solver.solve(beyond, trial) != Answer::Unsat;
  });
}

Answer Collision::solve(llvm::ArrayRef<Term> constraints, smt::Assignment &assignment) {
  return smt::searchSmallExponents(terms, solver, constraints, assignment)
             ? Answer::Sat
             : solver.solve(constraints, assignment);
}

Witness Collision::witnessOf(Instance &instance, std::vector<Term> constraints, smt::Assignment assignment) {
  Witness witness;
  constraints.push_back(instance(terms.negate(terms.both(threads.inSameBlock(), threads.inSameWarp()))));
  witness.needsOneWarp = solve(constraints, assignment) == Answer::Unsat;
  smt::Evaluator evaluate(assignment);
  const auto valueOf = [&](Term term) { return evaluate(instance(term)); };
  const ranges::Thread &first = threads.first;
  for (unsigned axis = 0; axis < 3; ++axis) {
    witness.grid[axis] = valueOf(first.gridSize(axis));
    witness.block[axis] = valueOf(first.blockSize(axis));
    witness.threads[0].block[axis] = valueOf(first.blockId(axis));
    witness.threads[0].thread[axis] = valueOf(first.threadId(axis));
    witness.threads[1].block[axis] = valueOf(threads.second(first.blockId(axis)));
    witness.threads[1].thread[axis] = valueOf(threads.second(first.threadId(axis)));
  }
  if (!restsOnLoadedIndices() && a.pointers.size() == 1)
    witness.byte =
        std::max(valueOf(a.address), valueOf(threads.second(b.address))) - valueOf({a.pointers.front(), 0});
  for (const Node *input : llvm::concat<const Node *const>(roles.sizes, roles.strides))
    if (!input->name.empty())
      witness.sizes.emplace_back(input->name, valueOf({input, 0}));
  return witness;
}

void Collision::trace(const Samples::Values &values, Answer answer) const {
  if (traceLevel() < 1)
    return;
  const auto lineOf = [&](const Access &access) {
    return model::locationOf(threads.kernel, threads.kernel.ops[access.op].site).line;
  };
  llvm::errs() << "lines " << lineOf(a) << " and " << lineOf(b)
               << (answer == Answer::Sat     ? " meet"
                   : answer == Answer::Unsat ? " stay apart"
                                             : " are undecided")
               << " with";
  for (const auto &[variable, value] : values)
    llvm::errs() << " " << variable->name << "=" << value;
  llvm::errs() << "\n";
  if (traceLevel() >= 2)
    llvm::errs() << "  " << smt::toString(a.address) << "\n  " << smt::toString(b.address) << "\n";
}

Samples::Values Collision::withFlags(Samples::Values values, const smt::Assignment &assignment) const {
  for (const Variation variation : roles.variations)
    if (const Node *flag = variation.size; variation.kind == Variation::Kind::Given && flag->range.hi == 1 &&
                                           !llvm::is_contained(llvm::make_first_range(values), flag))
      values.emplace_back(flag, smt::Evaluator(assignment)({flag, 0}));
  return values;
}

/// Nothing if the two are never both reached, which says nothing either way.
std::optional<Answer> Collision::meetUnder(const Samples::Values &values, Term unordered, Harm harmful,
                                           Witness *witness) {
  auto loops = model::loopsAround(threads.kernel, threads.kernel.ops[a.op].block);
  llvm::erase_if(loops, [&](uint32_t loop) {
    return !threads.kernel.loops[loop].contains(threads.kernel.ops[b.op].block);
  });
  Instance instance(threads, buffers, values, roles.strides, loops);
  std::vector<Term> constraints = reachedUnder(instance, unordered);
  smt::Assignment assignment;
  if (solve(constraints, assignment) == Answer::Unsat)
    return std::nullopt;
  Answer answer = meet(instance, constraints, assignment);
  // A size that a flag chooses is no constant yet. Like any sample, one setting of the flags can avoid a
  // race.
  if (answer == Answer::Unknown)
    if (const Samples::Values settled = withFlags(values, assignment);
        settled != values && meetUnder(settled, unordered, harmful, nullptr) == Answer::Unsat)
      return Answer::Unsat;
  if (answer == Answer::Sat) {
    constraints.push_back(instance.closed(harmful()));
    answer = solve(constraints, assignment);
  }
  trace(values, answer);
  if (answer == Answer::Sat && witness != nullptr)
    *witness = witnessOf(instance, std::move(constraints), std::move(assignment));
  return answer;
}

void Collision::prepare(Term unordered) {
  const auto withIds = [&](const Access &access) {
    Term subject = access.address;
    for (unsigned axis = 0; axis < 3; ++axis)
      subject = terms.add(subject, terms.add(threads.first.blockId(axis), threads.first.threadId(axis)));
    return threads.first.withFacts(subject, access.guards, {});
  };
  if (conditions.empty()) {
    conditions = withIds(a);
    for (const Term condition : withIds(b))
      conditions.push_back(threads.second(condition));
    llvm::append_range(conditions, consistencyOfLoads(terms, conditions));
  }
  llvm::SmallVector<Term> addresses{a.address, b.address};
  for (const Node *index : indices.common)
    addresses.push_back(index->operands[0]);
  llvm::SmallVector<Term> guards{unordered};
  llvm::append_range(guards, llvm::concat<const Term>(a.guards, b.guards));
  roles = assignRoles(threads, buffers, samples, addresses, guards);
}

Answer Collision::find(Term unordered, Harm harmful, Witness &witness) {
  prepare(unordered);
  std::set<Samples::Values> tried;
  bool isFound = false;
  const auto under = [&](Variation variation, Witness *wanted) -> std::optional<Answer> {
    const std::optional<Samples::Values> &values = samples.valuesFor(roles.sizes, roles.compared, variation);
    if (!values || !tried.insert(*values).second)
      return std::nullopt;
    const std::optional<Answer> answer = meetUnder(*values, unordered, harmful, wanted);
    // Code that runs only while the grid outgrows a size shows how the caller relates the two.
    const bool mayBeOutgrown = isFound && roles.hasUnrelatedGrid && variation.kind == Variation::Kind::Larger;
    return !answer && mayBeOutgrown && isReachedInSomeBlock(*values) ? Answer::Unsat : answer;
  };
  for (const Variation variation : roles.variations) {
    const std::optional<Answer> answer = under(variation, isFound ? nullptr : &witness);
    if (answer == Answer::Unsat)
      return Answer::Unsat;
    // What is too hard at full size may be easy to refute in small, where sizes are too odd to confirm it.
    if (answer == Answer::Unknown)
      return under({Variation::Kind::Tiny}, nullptr) == Answer::Unsat ? Answer::Unsat : Answer::Unknown;
    isFound |= answer.has_value();
  }
  return isFound ? Answer::Sat : Answer::Unsat;
}

bool Collision::isRuledOut() {
  const Term different = terms.negate(terms.both(threads.inSameBlock(), threads.haveSameThreadId()));
  prepare(different);
  const std::optional<Samples::Values> &values = samples.valuesFor(roles.sizes, roles.compared, {});
  return values && meetUnder(*values, different, [] { return smt::kTrue; }, nullptr) == Answer::Unsat;
}

} // namespace warpcheck::pairs
