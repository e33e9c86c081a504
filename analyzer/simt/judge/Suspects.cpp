#include "analyzer/simt/judge/Suspects.h"

#include "analyzer/simt/judge/Alignment.h"
#include "analyzer/simt/judge/Endpoints.h"
#include "analyzer/simt/judge/LoadedIndices.h"
#include "analyzer/simt/judge/Races.h"
#include "analyzer/support/Sorting.h"

namespace warpcheck::simt {
namespace {

constexpr size_t kCandidatesPerQuery = 64;
// More than any tile's row, and so large enough for any stride.
constexpr int64_t kLargeStride = 1024;

std::pair<OpId, OpId> opsOf(const Access &a, const Access &b) { return std::minmax(a.op, b.op); }

bool haveDeterminants(Touch a, Touch b) { return a.access->op == b.access->op && a.access->determinants; }

bool variablesDiffer(Term a, Term b) {
  const std::vector<const smt::Node *> others = variablesOf(b);
  return llvm::any_of(variablesOf(a), [&](const smt::Node *variable) {
    return (variable->traits & smt::kData) != 0 && !llvm::is_contained(others, variable);
  });
}

bool needsEqualData(Touch a, Touch b) {
  if (!a.access->writes || !b.access->writes)
    return false;
  // That each thread's own data can select it does not mean that two are ever selected together.
  const bool selectedByData =
      a.access->op == b.access->op && a.guard() != b.guard() && variablesDiffer(a.guard(), b.guard());
  return selectedByData ||
         (a.address().has(smt::kData) && b.address().has(smt::kData) && a.address() != b.address());
}

} // namespace

Term Suspects::overlapOf(Touch a, Touch b) {
  const Term distance = terms.sub(a.address(), b.address());
  const Term inside = terms.inRange(distance, {1 - int64_t{a.access->size}, int64_t{b.access->size} - 1});
  if (distance.isConstant())
    return inside;
  const uint32_t object = a.access->object;
  const int64_t start = context.addresses.addressOf(object, AddressMap::rankOf(a.address().offset));
  const model::MemoryObject &memory = context.kernel.objects[object];
  const int64_t size = memory.dynamic || memory.reserved ? kLargestDynamicShared : memory.size;
  return terms.all({inside, terms.inRange(a.address(), {start, start + size - 1}), isAligned(context, a),
                    isAligned(context, b), staysInOwnRow(context, a), staysInOwnRow(context, b)});
}

std::optional<std::pair<Touch, Touch>> Suspects::storesToCompare(const Overlap &overlap) const {
  Touch a = overlap.earlier;
  Touch b = overlap.later;
  if (!a.access->writes || !b.access->writes) {
    if (!overlap.ownWrite)
      return std::nullopt;
    (a.access->writes ? b : a) = *overlap.ownWrite;
  }
  // The value of a copy is where it copies from.
  const auto storesValue = [&](Touch touch) {
    const model::Op &op = context.kernel.ops[touch.access->op];
    return op.kind == model::OpKind::Store && op.has(Role::Value);
  };
  const bool comparable = (storesValue(a) && storesValue(b)) ||
                          (a.access->op == b.access->op &&
                           (a.access->value.has_value() || a.access->completion == Completion::CopyGroup));
  return comparable && a.access->size == b.access->size ? std::optional(std::pair(a, b)) : std::nullopt;
}

Term Suspects::storedBy(Touch store) {
  if (store.access->value)
    return (*store.access->value)[store.lane];
  const std::array identity{Term::constant(store.access->op), Term::constant(store.thread()),
                            Term::constant(store.access->time)};
  return context.machine.data(identity, 32, smt::kUnevaluated);
}

bool Suspects::isHarmless(const Overlap &overlap, Specializer &specialized) {
  const auto stores = overlap.lacks ? std::nullopt : storesToCompare(overlap);
  if (!stores)
    return false;
  const auto same = [&](Term a, Term b) { return a == b || specialized(a) == specialized(b); };
  const auto [a, b] = *stores;
  if (!haveDeterminants(a, b))
    return same(storedBy(a), storedBy(b));
  return llvm::all_of_zip(*a.access->determinants, *b.access->determinants,
                          [&](const Lanes &x, const Lanes &y) { return same(x[a.lane], y[b.lane]); });
}

Term Suspects::changesValue(const Overlap &overlap) {
  const auto stores = storesToCompare(overlap);
  if (!stores)
    return smt::kTrue;
  const auto [a, b] = *stores;
  llvm::SmallVector<Term> differences;
  if (haveDeterminants(a, b))
    for (const auto [x, y] : llvm::zip(*a.access->determinants, *b.access->determinants))
      differences.push_back(terms.ne(x[a.lane], y[b.lane]));
  else
    differences.push_back(smt::kTrue);
  Term differs = terms.any(differences);
  if (!differs.isFalse())
    differs = terms.both(differs, terms.ne(storedBy(a), storedBy(b)));
  // This can only become a note, which is not worth a gap.
  if (differs.has(smt::kApproximate) && a.address() != b.address() && a.address().has(smt::kData) &&
      b.address().has(smt::kData) && !overlap.ownWrite)
    return smt::kTrue;
  const Term stored = overlap.ownWrite ? overlap.ownWrite->guard() : smt::kTrue;
  return terms.either(differs, terms.negate(stored));
}

Term Suspects::bothHappen(const Overlap &overlap) {
  const auto [known, isNew] = guards.try_emplace({overlap.earlier.guard(), overlap.later.guard()});
  if (isNew)
    known->second = terms.both(known->first.first, known->first.second);
  return known->second;
}

void Suspects::propose(const Overlap &overlap, bool fromSample) {
  const Access &a = *overlap.earlier.access;
  const Access &b = *overlap.later.access;

  if (trace.followsUnmodelled(a, overlap.earlier.lane) || trace.followsUnmodelled(b, overlap.later.lane))
    return;
  const auto [entry, isNew] = pending.try_emplace({opsOf(a, b), overlap.lacks.has_value()});
  Candidates &candidates = entry->second;
  if (isNew) {
    const auto known = context.hazards.conflicts.find(opsOf(a, b));
    candidates.closed = overlap.lacks
                            ? context.hazards.has({*overlap.lacks, {b.op}})
                            : known != context.hazards.conflicts.end() && known->second.jump == kNone;
  }
  overlapped |= candidates.closed;
  if (candidates.closed)
    return;
  // If one of those kept turns out to race, the others were not needed.
  const size_t kept = candidates.byCondition.size();
  if (fromSample ? !context.ledger.allows(limits::kCandidatesPerSample, kept, context.kernel.ops[b.op].site)
                 : !candidates.unlessSettled.allows(limits::kCandidates, static_cast<double>(kept)))
    return;
  context.budget.spend(4);
  Term condition = bothHappen(overlap);
  overlapped |= !condition.isFalse();
  if (!condition.isFalse())
    condition = terms.all({condition, overlapOf(overlap.earlier, overlap.later),
                           overlap.lacks ? smt::kTrue : changesValue(overlap)});
  if (path.truthOf(condition) == false)
    return;
  // Threads of different warps make the better witness.
  const bool acrossWarps = a.firstThread != b.firstThread;
  const auto [known, added] = candidates.byCondition.try_emplace(condition, overlap);
  if (!added && acrossWarps &&
      known->second.earlier.access->firstThread == known->second.later.access->firstThread)
    known->second = overlap;
  candidates.closed = condition.isTrue() && acrossWarps;
}

void Suspects::settleAll(const smt::Assignment &hint, bool speculative) {
  auto all = pending.takeVector();
  // Writes go first: strides that would make them collide are taken to be impossible.
  sortBy(all, [](const auto &entry) {
    const auto &overlaps = entry.second.byCondition;
    return overlaps.empty() || !overlaps.front().second.earlier.access->writes ||
           !overlaps.front().second.later.access->writes;
  });
  for (auto &[key, candidates] : all) {
    auto list = candidates.byCondition.takeVector();
    sortBy(list, [](const auto &entry) {
      return entry.second.earlier.access->firstThread == entry.second.later.access->firstThread;
    });
    bool settled = false;
    // The first batch is worth a quick search even when the budget is gone.
    for (size_t first = 0; first < list.size() && !settled && (first == 0 || !context.budget.isExhausted());
         first += kCandidatesPerQuery)
      settled = settle(llvm::ArrayRef(list).slice(first).take_front(kCandidatesPerQuery), hint, speculative);
    if (!settled)
      for (const model::Entry &entry : candidates.unlessSettled)
        context.ledger.record(entry.reason, context.kernel.ops[key.first.first].site, entry.detail);
  }
}

/// An argument that only spaces addresses out, with nothing to tie it to the threads, is large enough.
Term Suspects::stridesAreLarge(const Overlap &overlap) {
  const Touch a = overlap.earlier;
  const Touch b = overlap.later;
  const Term distance = terms.sub(a.address(), b.address());
  if (!distance.has(smt::kArgument))
    return smt::kTrue;
  std::vector<Term> tests{a.guard(), b.guard()};
  llvm::append_range(tests, path.conditions().drop_front(path.facts));
  // An argument that divides sets the shape of a tile, and is no stride.
  smt::walk(distance, [&](const smt::Node &node) {
    if (node.kind == smt::Kind::Div || node.kind == smt::Kind::Mod)
      tests.push_back(node.operands[1]);
    return !node.isVariable();
  });
  const std::vector<const smt::Node *> tested = variablesOf(tests);
  Term large = smt::kTrue;
  // An argument under a minimum or a remainder clamps or wraps, and is no stride.
  std::vector<const smt::Node *> strides;
  smt::walk(distance, [&](const smt::Node &node) {
    if (node.kind == smt::Kind::Symbol)
      strides.push_back(&node);
    return node.kind != smt::Kind::Min &&
           (node.kind != smt::Kind::Mod || node.range.hi > kLargestDynamicShared) && !node.isVariable();
  });
  for (const smt::Node *variable : strides) {
    if (variable->traits != smt::kArgument || llvm::is_contained(tested, variable))
      continue;
    const Term wider = terms.both(large, terms.le(Term::constant(kLargeStride), {variable, 0}));
    if (smt::Assignment trial = path.assignment(); path.search(wider, trial))
      large = wider;
  }
  const bool bothWrite = a.access->writes && b.access->writes;
  if (bothWrite && !large.isTrue())
    strided.insert(a.access->object);
  return strided.contains(a.access->object) || context.kernel.objects[a.access->object].dynamic ? large
                                                                                                : smt::kTrue;
}

/// Whether the pair of operations needs no further candidates.
bool Suspects::settle(llvm::ArrayRef<std::pair<Term, Overlap>> candidates, const smt::Assignment &hint,
                      bool speculative) {
  const llvm::SmallVector<Term> conditions(llvm::make_first_range(candidates));
  const Term any = terms.any(conditions);
  // The one that the hint meets is the cheapest to confirm, but it speaks only for itself.
  if (smt::Evaluator valueOf(hint);
      !any.has(smt::kApproximate) && valueOf(any) != 0 && valueOf(runIsAligned(context, path)) != 0) {
    const auto *met =
        llvm::find_if(candidates, [&](const auto &candidate) { return valueOf(candidate.first) != 0; });
    if (confirm(met->first, *met, hint, speculative))
      return true;
    if (candidates.size() == 1)
      return false;
  }
  return confirm(any, candidates, hint, speculative);
}

bool Suspects::confirm(Term any, llvm::ArrayRef<std::pair<Term, Overlap>> candidates,
                       smt::Assignment assignment, bool speculative) {
  const Overlap &sample = candidates.front().second;
  const OpId op = sample.later.access->op;
  const Term large = stridesAreLarge(sample);
  if (!large.isTrue())
    context.ledger.record(Reason::LargeStride, context.kernel.ops[op].site);
  any = terms.all({any, large, runIsAligned(context, path)});
  if (speculative || !large.isTrue()) {
    any = terms.both(any, context.machine.exactness(any));
    if (!path.search(any, assignment))
      return false;
  }
  const Proof proof = prover.prove(any, assignment, "race", op);
  if (proof == Proof::Witnessed) {
    smt::Evaluator valueOf(assignment);
    record(llvm::find_if(candidates, [&](const auto &entry) { return valueOf(entry.first) != 0; })->second,
           assignment);
  } else if (proof == Proof::NeedsValues && any.has(smt::kUnevaluated)) {
    context.hazards.wantedStores.insert(sample.earlier.access->op);
    if (sample.ownWrite)
      context.hazards.wantedStores.insert(sample.ownWrite->access->op);
  } else if (proof == Proof::Approximate || proof == Proof::Undecided) {
    context.memo.approximatedAddressesCollide |= sample.later.address().has(smt::kApproximate);
  }
  return proof == Proof::Witnessed || proof == Proof::NeedsValues;
}

void Suspects::record(const Overlap &overlap, const smt::Assignment &assignment) {
  smt::Evaluator valueOf(assignment);
  const int64_t address = std::max(valueOf(overlap.earlier.address()), valueOf(overlap.later.address()));
  const uint32_t object = overlap.earlier.access->object;
  const Element element{object, address - context.addresses.addressOf(object, AddressMap::rankOf(address))};
  if (overlap.lacks) {
    context.hazards.protocolErrors.push_back(
        {.fault = *overlap.lacks,
         .at = endpointOf(trace, *overlap.later.access, overlap.later.lane),
         .related = {endpointOf(trace, *overlap.earlier.access, overlap.earlier.lane)},
         .element = element,
         .witness = prover.witness(assignment)});
    return;
  }
  Conflict conflict = describeConflict(context, trace, overlap.earlier, overlap.later);
  conflict.element = element;
  conflict.needsEqualData = needsEqualData(overlap.earlier, overlap.later) ||
                            indexOtherParts(context, overlap.earlier, overlap.later) ||
                            mayBeAPermutation(context, trace, overlap.earlier, overlap.later);
  if (conflict.needsEqualData)
    context.ledger.record(Reason::DistinctIndices, context.kernel.ops[overlap.later.access->op].site);
  conflict.witness = prover.witness(assignment);
  // A race that needs no jump is not the jump's fault.
  const auto [known, isNew] =
      context.hazards.conflicts.try_emplace(opsOf(*overlap.earlier.access, *overlap.later.access), conflict);
  if (!isNew && conflict.jump == kNone)
    known->second = std::move(conflict);
}

} // namespace warpcheck::simt
