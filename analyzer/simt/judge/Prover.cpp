#include "analyzer/simt/judge/Prover.h"

namespace warpcheck::simt {
namespace {

// From this depth on, a condition on data is more likely met by chance than by the solver.
constexpr unsigned kDeepCondition = 24;
constexpr uint64_t kDataSamples = 6;
constexpr unsigned kMostDataAttempts = 48;

/// The arguments and block indices under `roots`, inside loads and opaque values too.
std::vector<const smt::Node *> sizesOf(llvm::ArrayRef<Term> roots) {
  std::vector<const smt::Node *> sizes;
  smt::walk(roots, [&](const smt::Node &node) {
    if (node.kind == smt::Kind::Symbol && (node.traits & smt::kData) == 0)
      sizes.push_back(&node);
    return (node.traits & (smt::kArgument | smt::kBlockIndex)) != 0;
  });
  return sizes;
}

} // namespace

smt::Answer Prover::solve(Term condition, smt::Assignment &assignment) {
  if (context.memo.impossible.contains(condition))
    return smt::Answer::Unsat;
  const smt::Answer quick = path.solve(condition, assignment, smt::Method::Quick);
  if (quick != smt::Answer::Unknown || context.budget.isExhausted())
    return quick;
  if (condition.has(smt::kData) && condition.base->depth > kDeepCondition && tryData(condition, assignment))
    return smt::Answer::Sat;
  // Most suspicions fail by themselves. The path would only make that harder to see, and the proof
  // single-use.
  smt::Assignment ignored = assignment;
  if (context.solver.solve(condition, ignored) == smt::Answer::Unsat) {
    context.memo.impossible.insert(condition);
    return smt::Answer::Unsat;
  }
  return path.solve(condition, assignment);
}

/// Whether two long computations on data are the same is beyond the solver, but plain for given sizes.
Proof Prover::solveUnderSamples(Term condition, smt::Assignment &assignment) {
  const std::vector<const smt::Node *> sizes = sizesOf(condition);
  Proof overall = Proof::NotFound;
  for (smt::Assignment &sample : samples(context, path, sizes)) {
    if (Specializer(context.terms, sample)(condition).isFalse())
      continue;
    llvm::SmallVector<Term> conditions{condition};
    smt::Evaluator valueOf(sample);
    for (const smt::Node *size : sizes)
      conditions.push_back(context.terms.eq({size, 0}, Term::constant(valueOf({size, 0}))));
    const smt::Answer answer = path.solve(conditions, sample);
    if (answer == smt::Answer::Sat) {
      assignment = std::move(sample);
      return Proof::Witnessed;
    }
    if (answer == smt::Answer::Unknown)
      overall = Proof::Undecided;
  }
  return overall;
}

/// The solver takes two opaque values as unrelated even where their operands turn out equal. A solution that
/// rests on that is ruled out, and the solver is asked again.
Proof Prover::solveConsistently(Term &condition, smt::Assignment &assignment) {
  constexpr unsigned kMostRefinements = 6;
  constexpr size_t kMostLemmas = 64;
  smt::Terms &terms = context.terms;
  for (unsigned round = 0; round == 0 || (round < kMostRefinements && !context.budget.isExhausted());
       ++round) {
    const smt::Answer answer = solve(condition, assignment);
    if (answer != smt::Answer::Sat)
      return answer == smt::Answer::Unsat ? Proof::Refuted : Proof::Undecided;
    if (!condition.has(smt::kData))
      return Proof::Witnessed;
    Specializer specialized(terms, assignment);
    if (!specialized(condition).isFalse())
      return Proof::Witnessed;
    llvm::DenseMap<Term, const smt::Node *> firstOfClass;
    llvm::SmallVector<Term> lemmas{condition};
    smt::walk(condition, [&](const smt::Node &node) {
      if (node.kind != smt::Kind::Opaque)
        return true;
      const auto [first, isNew] = firstOfClass.try_emplace(specialized({&node, 0}), &node);
      if (isNew)
        return true;
      llvm::SmallVector<Term> ways{terms.eq({first->second, 0}, {&node, 0})};
      for (const auto [a, b] : llvm::zip(first->second->operands, node.operands))
        ways.push_back(terms.ne(a, b));
      lemmas.push_back(terms.any(ways));
      return true;
    });

    if (lemmas.size() > kMostLemmas)
      return solveUnderSamples(condition, assignment);
    condition = terms.all(lemmas);
  }
  return Proof::Undecided;
}

/// A term that is too large to solve, such as a key after many steps of a sort, can still be evaluated.
bool Prover::tryData(Term condition, smt::Assignment &assignment) {
  if (context.memo.dataAttempts >= kMostDataAttempts)
    return false;
  std::vector<Term> roots = path.conditions();
  roots.push_back(condition);
  std::vector<Term> inexact = path.doubtful;
  llvm::append_range(inexact, roots);
  smt::Assignment sameSizes = assignment;
  smt::Evaluator given(assignment);
  for (const smt::Node *size : sizesOf(inexact))
    sameSizes.variables[size] = given({size, 0});
  for (uint64_t seed = assignment.seed; seed < assignment.seed + kDataSamples; ++seed) {
    smt::Assignment trial = sameSizes;
    trial.seed = seed;
    ++context.memo.dataAttempts;
    if (!path.search({}, trial) || !Machine::evaluateStandIns(inexact, trial))
      continue;
    smt::Evaluator valueOf(trial);
    if (llvm::all_of(roots, [&](Term root) { return valueOf(root) != 0; }) &&
        !Specializer(context.terms, trial)(condition).isFalse()) {
      assignment = std::move(trial);
      return true;
    }
  }
  return false;
}

Proof Prover::prove(Term condition, smt::Assignment &assignment, llvm::StringRef suspicion, OpId op) {
  const model::SiteId site = context.kernel.ops[op].site;
  const Proof proof = solveConsistently(condition, assignment);
  if (proof == Proof::Undecided && !context.budget.isExhausted())
    context.ledger.record(Reason::Undecided, site, "a possible " + suspicion.str());
  if (proof == Proof::NotFound)
    context.ledger.record(Reason::ValuesSampled, site);
  if (proof != Proof::Witnessed)
    return proof;
  std::vector<Term> roots = path.doubtful;
  roots.push_back(condition);
  if (llvm::any_of(roots, [](Term root) { return root.has(smt::kUnevaluated); })) {
    context.hazards.wantedStores.insert(op);
    return Proof::NeedsValues;
  }
  const Term exact = context.machine.exactness(roots);
  if (exact.isTrue() || path.solve({condition, exact}, assignment) == smt::Answer::Sat ||
      tryData(condition, assignment))
    return Proof::Witnessed;
  context.ledger.record(Reason::Approximated, site, suspicion.str());
  return Proof::Approximate;
}

std::optional<Witness> Prover::witnessOfPath(llvm::StringRef suspicion, OpId op) {
  smt::Assignment assignment = path.assignment();
  return prove(smt::kTrue, assignment, suspicion, op) == Proof::Witnessed ? std::optional(witness(assignment))
                                                                          : std::nullopt;
}

Witness Prover::witness(const smt::Assignment &assignment) const {
  Witness witness{context.scenario.setting, context.scenario.cluster, context.scenario.describe(assignment)};
  if (context.excursion.datum)
    witness.values.push_back("every element of the buffers = " + std::to_string(*context.excursion.datum));
  return witness;
}

} // namespace warpcheck::simt
