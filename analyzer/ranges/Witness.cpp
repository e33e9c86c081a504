#include "analyzer/ranges/Witness.h"

#include "analyzer/ranges/Ascent.h"
#include "analyzer/ranges/HostCuts.h"
#include "analyzer/ranges/Linear.h"
#include "analyzer/ranges/Subscripts.h"
#include "analyzer/ranges/UsualShape.h"
#include "analyzer/smt/Variables.h"
#include "analyzer/support/Sorting.h"

#include <llvm/ADT/Sequence.h>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;
using smt::Answer;

namespace {

constexpr double kSolverEffort = 0.5;
constexpr double kMaxHardQueries = 48; // that the local search does not settle, for one kernel
/// Rounding a count up to whole tiles passes the limit by less than this, and is no stride overflow.
constexpr int64_t kRounding = 1 << 24;

constexpr int64_t kUsualSpread = 16;
/// An offset that grows hardly faster than a 32-bit flat index, as by a halo, shares the limit of that index.
constexpr double kLeastGrowth = 1.5;

Term constant(int64_t value) { return Term::constant(value); }

/// A signed product that steps backwards wraps below zero, at the sizes at which its mirror image does above.
Term magnitudeOf(Thread &thread, const Dataflow &flow, const Candidate &candidate, OpId id) {
  const Term value = thread.value(id);
  const bool isMirrored = candidate.kind == Candidate::Kind::Product &&
                          flow.kernel.ops[candidate.op].has(model::kSigned) && value.range().hi <= 0;
  return isMirrored ? thread.terms.scale(value, -1) : value;
}

Term factorOf(Thread &thread, const Dataflow &flow, const Candidate &candidate) {
  if (candidate.factor == kNone)
    return constant(1);
  const Term factor = magnitudeOf(thread, flow, candidate, candidate.factor);
  const auto shifts = [&](OpId user) {
    const Op &op = flow.kernel.ops[user];
    return op.kind == OpKind::Shl && op.left() == candidate.index && op.right() == candidate.factor;
  };
  const bool isCount = candidate.index != kNone && llvm::any_of(flow.users(candidate.index), shifts);
  return isCount ? thread.terms.bitFunction(smt::Kind::Pow2, factor, 64) : factor;
}

/// With no launch, there is one thread that stands for any.
llvm::SmallVector<size_t> ownCallsFirst(llvm::ArrayRef<model::Launch> launches) {
  auto numbers = llvm::to_vector(llvm::seq(std::max<size_t>(launches.size(), 1)));
  if (!launches.empty())
    sortBy(numbers, [&](size_t number) { return launches[number].isByOtherCaller; });
  return numbers;
}

/// A caller in the unit whose sizes are free enough to wrap is no mere test. What it computes on the way, the
/// callers out of sight are likely to compute too.
bool showsLimitOfCallers(const Witness &witness) {
  return !witness.launch->isByOtherCaller &&
         llvm::is_contained({Doubt::HostWraps, Doubt::LongRow, Doubt::Unconfirmed}, witness.doubt);
}

} // namespace

WitnessSearch::WitnessSearch(const Dataflow &flow, Layout &layout, Footprint &footprint,
                             llvm::ArrayRef<model::Launch> launches, const Options &options,
                             model::Recorder &ledger)
    : flow(flow), layout(layout), footprint(footprint), launches(launches), options(options), ledger(ledger),
      threads(std::max<size_t>(launches.size(), 1)), verdicts(kSolverEffort * options.budget),
      doubts(kSolverEffort * options.budget) {}

/// Null if the candidate needs a cut that this launch does not make.
Thread *WitnessSearch::threadFor(const Candidate &candidate, size_t number) {
  const model::Launch *launch = launches.empty() ? nullptr : &launches[number];
  if (!candidate.slot) {
    if (!threads[number])
      threads[number] = std::make_unique<Thread>(flow, launch, options);
    return threads[number].get();
  }
  if (launch == nullptr || !cutsOnHost(*launch, candidate, ledger))
    return nullptr;
  Thread *thread = narrowingThreads.emplace_back(std::make_unique<Thread>(flow, launch, options)).get();
  thread->allowNarrowing(*candidate.slot);
  return thread;
}

Answer WitnessSearch::find(const Candidate &candidate, smt::Method method, Witness &witness) {
  const Op &op = flow.kernel.ops[candidate.op];
  Answer overall = Answer::Unsat;
  bool isOpen = false;
  for (const size_t number : ownCallsFirst(launches)) {
    const model::Launch *launch = launches.empty() ? nullptr : &launches[number];
    if (overall == Answer::Sat && launch != nullptr && launch->isByOtherCaller &&
        showsLimitOfCallers(witness)) {
      ledger.record(model::Reason::CallersAlike, op.site);
      break;
    }
    Thread *thread = threadFor(candidate, number);
    if (thread == nullptr)
      continue;
    for (const Route &route : candidate.routes) {
      Witness found;
      const Answer answer =
          findIn({*thread, candidate, route, &verdicts, overall == Answer::Sat ? smt::Method::Quick : method},
                 launch, found);
      // Another launch or route may need no unlikely shape.
      const bool isLikely = found.doubt == Doubt::None;
      isOpen |= found.doubt == Doubt::Unconfirmed;
      if (answer == Answer::Sat && (isLikely || overall != Answer::Sat)) {
        witness = std::move(found);
        witness.launch = launch;
        if (isLikely)
          return answer;
      }
      if (answer != Answer::Unsat && overall != Answer::Sat)
        overall = answer;
    }
  }
  if (isOpen)
    ledger.record(model::Reason::ShapeOpen, op.site);
  return overall;
}

/// With no run-time factor, any index could wrap: something must show that this one is meant to be large.
bool WitnessSearch::isEvident(const Query &query) const {
  const Candidate &candidate = query.candidate;
  Thread &thread = query.thread;
  const Op &root = flow.kernel.ops[candidate.root];
  const bool isLoaded = root.kind != OpKind::Special;
  bool wide = false;
  bool bounded = isLoaded;
  if (!isLoaded) {
    const Term size = thread.gridSize(model::axisOf(root.as<model::Special>()));
    wide = thread.restsOnWideInput(size);
    // A grid that is a quotient counts tiles, not rows.
    bounded = thread.restsOnInputsAlone(size) && !contains(size, smt::Kind::Div);
  }
  const Term index = thread.value(candidate.root);
  // A grid-stride loop is written so that its bound says nothing of the grid.
  for (const Term guard :
       candidate.startsGridStrideLoop ? llvm::ArrayRef<Term>() : llvm::ArrayRef(query.guards)) {
    for (const Term part : smt::conjunctsOf(guard)) {
      if (part.has(smt::kArgument) && !isLoaded && shareVariable(index, part)) {
        bounded = true;
        wide |= thread.restsOnWideInput(part);
      }
    }
  }
  if (candidate.factorKind == Candidate::Factor::ElementSize)
    return bounded && !isLoaded;
  // The kernel or its launch makes a tile as long as a row of its tensor.
  if (candidate.factorKind == Candidate::Factor::Tile && bounded) {
    const Term tile = thread.value(candidate.factor);
    if (thread.isSizeOfTensor(tile) ||
        (candidate.picksWholeRow && tile.range().hi >= kSmallestEvidentConstant))
      return true;
  }
  const bool isExtent =
      candidate.factorKind == Candidate::Factor::Constant &&
      candidate.coefficient >= kSmallestEvidentConstant &&
      (isLoaded || !thread.blockSize(0).is(candidate.coefficient) || flow.has(candidate.index, kLane));
  return wide || (bounded && isExtent);
}

bool WitnessSearch::isRefuted(const Query &query, llvm::ArrayRef<Term> constraints) {
  smt::Assignment unused;
  return query.solver->solve(linearized(query.thread.terms, constraints, query.value), unused) ==
         Answer::Unsat;
}

/// From the cheapest way to the dearest: most witnesses grow out of any small launch, and most proofs are
/// linear.
Answer WitnessSearch::decide(const Query &query, llvm::ArrayRef<Term> facts, int64_t least,
                             smt::Assignment &assignment) {
  Thread &thread = query.thread;
  const Term value = query.value;
  const auto ascends = [&] {
    return ascend(facts, value, factorOf(thread, flow, query.candidate),
                  usualFactor(flow, layout, query.candidate, query.route), least, assignment);
  };
  Answer reachable = query.solver->solve(facts, assignment, smt::Method::Quick);
  if (reachable == Answer::Unsat || (reachable == Answer::Sat && ascends()))
    return reachable;
  std::vector<Term> all = facts.vec();
  all.push_back(thread.terms.le(constant(least), value));
  const bool isSpent =
      static_cast<double>(query.solver->stats().z3Queries) >= kMaxHardQueries * options.budget;
  if (query.method == smt::Method::Quick || isSpent)
    return query.solver->solve(all, assignment, smt::Method::Quick);
  if (isRefuted(query, all))
    return Answer::Unsat;
  if (reachable == Answer::Unknown) {
    reachable = query.solver->solve(facts, assignment);
    if (reachable == Answer::Unsat || (reachable == Answer::Sat && ascends()))
      return reachable;
  }
  return query.solver->solve(all, assignment);
}

Answer WitnessSearch::solve(const Query &query, int64_t least, smt::Assignment &assignment) {
  const Term value = query.value;
  std::vector<Term> facts = query.thread.withFacts(value, query.goals, query.guards);
  decltype(failed)::key_type key{&query.thread, {{static_cast<uint32_t>(query.method), least}}};
  for (const Term fact : llvm::concat<const Term>(llvm::ArrayRef(value), facts))
    key.second.emplace_back(fact.base != nullptr ? fact.base->id : kNone, fact.offset);
  if (const auto known = failed.find(key); known != failed.end())
    return known->second;
  Answer answer = decide(query, facts, least, assignment);
  if (const std::vector<Term> truths = answer == Answer::Sat
                                           ? againstWrapping(query.thread.terms, facts, assignment)
                                           : std::vector<Term>();
      !truths.empty()) {
    llvm::append_range(facts, truths);
    assignment = smt::Assignment();
    answer = decide(query, facts, least, assignment);
  }
  if (answer != Answer::Sat)
    failed.emplace(std::move(key), answer);
  return answer;
}

void WitnessSearch::addGuards(Query &query) const {
  Thread &thread = query.thread;
  const BlockId computed = flow.kernel.ops[query.candidate.op].block;
  const BlockId used = flow.kernel.ops[query.route.access].block;
  thread.addGuards(used, query.guards);
  for (const Term fit : subscriptsFit(flow, thread, used))
    if (shareVariable(fit, query.value)) {
      query.guards.push_back(fit);
      ledger.record(model::Reason::IndexTrusted, flow.kernel.ops[query.candidate.op].site);
    }
  for (const auto &[choice, operand] : query.route.choices)
    query.guards.push_back(thread.conditionFor(choice, operand));
  if (computed == kNone)
    return;
  thread.dropEndsOfLoops(computed, used, query.guards);
  thread.addGuards(computed, query.guards);
}

void WitnessSearch::addGoals(Query &query, int64_t limit) const {
  Thread &thread = query.thread;
  smt::Terms &terms = thread.terms;
  const Candidate &candidate = query.candidate;
  const Term value = query.value;
  const double bytes = query.route.bytes;
  const double reach = bytes > 0 ? static_cast<double>(options.maxTensorBytes) / bytes : 0x1p48;
  query.goals = thread.exactness(value);
  query.goals.push_back(terms.le(value, constant(static_cast<int64_t>(std::min(reach, 0x1p48)))));
  if (candidate.kind == Candidate::Kind::NarrowedStride) {
    query.goals.push_back(terms.le(constant(1), thread.value(candidate.index)));
    return;
  }
  // The operands have not wrapped already.
  query.goals.push_back(terms.inRange(factorOf(thread, flow, candidate), {1, limit - 1}));
  if (candidate.index != kNone && !candidate.narrows())
    query.goals.push_back(
        terms.inRange(magnitudeOf(thread, flow, candidate, candidate.index), {1, limit - 1}));
  if (candidate.plane.empty())
    return;
  Term plane = constant(1);
  for (const OpId extent : candidate.plane)
    plane = terms.mul(plane, thread.value(extent));
  query.goals.push_back(terms.le(plane, constant(limit / kFewestPlanes)));
}

/// The solver's own witness can be two rows of 2^30 elements. It stays if no better one is found quickly.
void WitnessSearch::makeUsual(Query query, int64_t least, smt::Assignment &assignment) {
  const Term factor = factorOf(query.thread, flow, query.candidate);
  const int64_t usual = usualFactor(flow, layout, query.candidate, query.route);
  const smt::Range near{usual / kUsualSpread, usual * kUsualSpread};
  if (factor.isConstant() || near.contains(smt::Evaluator(assignment)(factor)))
    return;
  query.goals.push_back(query.thread.terms.inRange(factor, near));
  query.method = smt::Method::Quick;
  if (smt::Assignment other; solve(query, least, other) == Answer::Sat)
    assignment = std::move(other);
}

/// Adds `limits` to the goals, and gives `doubt` if the offset then wraps no more.
Doubt WitnessSearch::doubtUnder(llvm::ArrayRef<Term> limits, Doubt doubt, Query &query, int64_t least,
                                smt::Assignment &assignment) {
  llvm::append_range(query.goals, limits);
  if (smt::Evaluator valueOf(assignment);
      llvm::all_of(limits, [&](Term limit) { return valueOf(limit) != 0; }) &&
      againstWrapping(query.thread.terms, limits, assignment).empty())
    return Doubt::None;
  query.solver = &doubts;
  query.method = smt::Method::Complete;
  smt::Assignment limited;
  const Answer answer = solve(query, least, limited);
  if (answer != Answer::Sat)
    return answer == Answer::Unsat ? doubt : Doubt::Unconfirmed;
  assignment = std::move(limited);
  return Doubt::None;
}

/// Leaves in `assignment` a shape that escapes the doubts which one can escape.
Doubt WitnessSearch::findDoubt(Query query, int64_t least, smt::Assignment &assignment) {
  const Candidate &candidate = query.candidate;
  Thread &thread = query.thread;
  const Term factor = factorOf(thread, flow, candidate);
  if (const Doubt doubt = doubtAbout(flow, layout, footprint, thread, candidate, query.route, factor);
      doubt != Doubt::None)
    return doubt;
  if (candidate.divisor && !footprint.growthOverFlatIndex(thread, candidate))
    return Doubt::LikeFlatIndex;
  const bool isProduct = candidate.kind == Candidate::Kind::Product && candidate.plane.empty();
  Doubt doubt = Doubt::None;
  const bool isCount = candidate.kind == Candidate::Kind::Count;
  std::vector<Term> fits = isCount ? fitsOfOtherSizes(thread, query.value) : thread.hostSizesFit().vec();
  // A sum has its start in it, which can carry it just past a size that fits.
  const bool isSum = candidate.kind == Candidate::Kind::Accumulation && candidate.plane.empty();
  if (isSum && !fits.empty())
    fits.push_back(thread.terms.le(constant(least + kRounding), query.value));
  if (isProduct || isSum || isCount)
    doubt = doubtUnder(fits, Doubt::HostWraps, query, least, assignment);
  if (isProduct && doubt == Doubt::None)
    doubt = doubtUnder(usualRows(flow, layout, thread, candidate, query.route, factor), Doubt::LongRow, query,
                       least, assignment);
  if (isProduct && doubt == Doubt::None && picksForEachRow(flow, layout, candidate, query.route))
    doubt = doubtUnder(thread.terms.le(thread.value(candidate.index), constant(kLongestRow)),
                       Doubt::ManyTokens, query, least, assignment);
  const double bytes = static_cast<double>(least) * query.route.bytes;
  return doubt == Doubt::None && bytes >= options.deviceBytes() / 4 ? Doubt::LargeTensor : doubt;
}

Witness WitnessSearch::witnessOf(const Query &query, unsigned bits, const smt::Assignment &assignment) const {
  Thread &thread = query.thread;
  const Candidate &candidate = query.candidate;
  smt::Evaluator valueOf(assignment);
  const int64_t limit = int64_t{1} << bits;
  Witness witness{.route = &query.route, .bits = bits};
  const Term factor = factorOf(thread, flow, candidate);
  if (candidate.index != kNone && factor.base != nullptr &&
      thread.value(candidate.index).base == factor.base) {
    witness.firstIndex = valueOf(thread.value(candidate.index));
  } else if (candidate.factor != kNone) {
    witness.factor = valueOf(factor);
    witness.firstIndex = (limit + witness.factor - 1) / witness.factor;
  }
  const auto isMirrored = [&](OpId id) {
    return id != kNone && magnitudeOf(thread, flow, candidate, id) != thread.value(id);
  };
  witness.firstIndex *= isMirrored(candidate.index) ? -1 : 1;
  witness.factor *= isMirrored(candidate.factor) ? -1 : 1;
  if (const auto sizes = smt::variablesOf(factor);
      sizes.size() > 1 && thread.restsOnInputsAlone(factor) && !contains(factor, smt::Kind::Div))
    for (const smt::Node *size : sizes)
      witness.sizes.emplace_back(size->name, valueOf({size, 0}));
  llvm::sort(witness.sizes);
  if (candidate.kind == Candidate::Kind::Count)
    witness.twins = twinsOnHost(thread, query.value);
  // Behind a run-time divisor the size is not known.
  witness.tensorBytes = static_cast<double>(limit) * (query.route.bytes > 0 ? query.route.bytes : 1);
  witness.allBytes = witness.tensorBytes * footprint.multipleFor(thread, candidate, query.route);
  return witness;
}

/// It needs no large tensor, so no shape is unlikely.
Answer WitnessSearch::findShortIn(Query query, Witness &witness) {
  Thread &thread = query.thread;
  const Candidate &candidate = query.candidate;
  const Op &op = flow.kernel.ops[candidate.op];
  const unsigned bits = op.width - (op.has(model::kSigned) ? 1 : 0);
  const smt::Range fitting{1, smt::Range::ofUnsigned(bits).hi};
  const Term index = thread.value(candidate.index);
  const Term factor = factorOf(thread, flow, candidate);
  const Term product = query.value = thread.terms.mul(index, factor);
  addGuards(query);
  query.goals = thread.exactness(product);
  llvm::append_values(query.goals, thread.terms.inRange(index, fitting),
                      thread.terms.inRange(factor, fitting));
  smt::Assignment assignment;
  const Answer answer = solve(query, fitting.hi + 1, assignment);
  if (answer == Answer::Unsat && product.has(smt::kApproximate))
    ledger.record(model::Reason::OffsetsSampled, op.site);
  if (answer != Answer::Sat)
    return answer;
  witness = {.route = &query.route, .bits = bits, .factor = smt::Evaluator(assignment)(factor)};
  witness.firstIndex = (fitting.hi / witness.factor) + 1;
  return answer;
}

Answer WitnessSearch::findIn(Query query, const model::Launch *launch, Witness &witness) {
  Thread &thread = query.thread;
  const Candidate &candidate = query.candidate;
  if (candidate.kind == Candidate::Kind::ShortProduct)
    return findShortIn(std::move(query), witness);
  const Route &route = query.route;
  const Op &op = flow.kernel.ops[candidate.op];
  const unsigned bits = op.width == 64                                  ? bitsKept(*launch, *candidate.slot)
                        : route.zeroExtended && !op.has(model::kSigned) ? 32
                                                                        : 31;
  const int64_t limit = int64_t{1} << bits;
  const Term value = query.value = magnitudeOf(thread, flow, candidate, candidate.value);
  // Only a wrap above zero is sought, so one below it is still open where none is found.
  const auto recordWrapBelow = [&] {
    if (op.has(model::kSigned) && value.range().lo < -limit)
      ledger.record(model::Reason::SmallOffset, op.site);
  };
  if (value.range().hi < limit) {
    recordWrapBelow();
    return Answer::Unsat;
  }
  if (static_cast<double>(limit) * route.bytes >= static_cast<double>(options.maxTensorBytes)) {
    ledger.record(model::Reason::TensorSize, op.site);
    return Answer::Unsat;
  }

  addGuards(query);
  const bool fixedFactor = candidate.factorKind != Candidate::Factor::Extent;
  const bool wrapsWithFlatIndex =
      candidate.divisor &&
      footprint.growthOverFlatIndex(thread, candidate).value_or(kLeastGrowth) < kLeastGrowth;
  if (wrapsWithFlatIndex || (fixedFactor && !isEvident(query))) {
    ledger.record(model::Reason::SmallOffset, op.site);
    return Answer::Unsat;
  }

  addGoals(query, limit);

  smt::Assignment assignment;
  const int64_t least = limit + (fixedFactor ? kRounding : 0);
  const Answer answer = solve(query, least, assignment);
  if (answer == Answer::Unsat)
    recordWrapBelow();
  // The goals hold the approximated parts still, so this proves nothing of their other values.
  if (answer == Answer::Unsat && value.has(smt::kApproximate))
    ledger.record(model::Reason::OffsetsSampled, op.site);
  if (answer != Answer::Sat)
    return answer;
  if (!fixedFactor && candidate.kind != Candidate::Kind::NarrowedStride)
    makeUsual(query, least, assignment);
  const Doubt doubt = findDoubt(query, least, assignment);
  witness = witnessOf(query, bits, assignment);
  witness.doubt = doubt;
  return answer;
}

} // namespace warpcheck::ranges
