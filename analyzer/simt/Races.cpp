#include "analyzer/simt/Races.h"

#include "analyzer/smt/Integers.h"
#include "analyzer/support/Sorting.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace warpcheck::simt {
namespace {

// Distinct conditions kept for one pair of operations, and how many go into one query.
constexpr size_t kMostCandidates = 2048;
constexpr size_t kCandidatesPerQuery = 64;
constexpr size_t kCandidatesPerSample = 8;
// After this many times, an interval with the same operations is compared under the path's own inputs alone.
constexpr unsigned kSamplingsOfOneInterval = 2;
// Pairs of threads that stand for a pair of operations with unrelated addresses, and such pairs per interval.
constexpr size_t kProbesPerPair = 24;
constexpr size_t kMostProbedPairs = 24;
constexpr unsigned kProbesOfOnePair = 4;
// More than any tile's row, and so large enough for any stride.
constexpr int64_t kLargeStride = 1024;

using OpPair = std::pair<OpId, OpId>;

OpPair opsOf(const Access &a, const Access &b) { return std::minmax(a.op, b.op); }
smt::Range spanOf(const Access &access) { return access.address.range() + smt::Range{0, access.size - 1}; }

class RaceFinder {
public:
  RaceFinder(const Context &context, Path &path, const Trace &trace)
      : context(context), terms(context.terms), path(path), trace(trace), prover(context, path) {}

  void run() {
    const std::vector<const Access *> accesses = nearWrites();
    if (accesses.empty())
      return;
    // Loops and further runs repeat most intervals exactly.
    const std::optional<uint64_t> identity = identityOf(accesses);
    const unsigned repeats = identity ? context.memo.samplings.lookup(*identity) : 0;
    if (repeats == 0) {
      compareExactly(accesses);
      settleAll(path.assignment());
    }
    if (identity && !sawOverlap)
      context.memo.samplings[*identity] = repeats + 1;
    if (repeats >= kSamplingsOfOneInterval)
      return;
    const std::vector<const Access *> unrelated = withUnrelatedAddresses(accesses);
    if (unrelated.empty())
      return;
    compareUnderSamples(unrelated);
    probe(unrelated);
    settleAll(path.assignment(), true);
  }

private:
  struct Candidates {
    llvm::MapVector<Term, Overlap> byCondition;
    bool overflowed = false;
    bool closed = false;
  };

  /// Most intervals only read what an earlier one wrote.
  std::vector<const Access *> nearWrites() const {
    llvm::SmallDenseMap<uint32_t, smt::Range> written;
    for (const Access &access : trace.accesses)
      if (access.writes) {
        smt::Range &span = written.try_emplace(access.object, spanOf(access)).first->second;
        span = smt::hull(span, spanOf(access));
      }
    std::vector<const Access *> accesses;
    for (const Access &access : trace.accesses)
      if (const auto span = written.find(access.object);
          span != written.end() && !smt::isEmpty(smt::meet(span->second, spanOf(access))))
        accesses.push_back(&access);
    return accesses;
  }

  /// A hash of all that decides whether the accesses overlap; none if some of them are ordered or in flight.
  static std::optional<uint64_t> identityOf(llvm::ArrayRef<const Access *> accesses) {
    const Clock *common = (*accesses.front()->clocks)[firstLane(accesses.front()->lanes)].get();
    uint64_t hash = 0;
    for (const Access *access : accesses) {
      if (access->completion != Completion::Immediate)
        return std::nullopt;
      hash = smt::mix(smt::mix(hash, (uint64_t{access->op} << 32) | access->lanes),
                      (uint64_t{access->size} << 32) | access->firstThread);
      for (const unsigned lane : EachLane{access->lanes}) {
        if ((*access->clocks)[lane].get() != common)
          return std::nullopt;
        const Term address = access->address[lane];
        const Term guard = access->guard[lane];
        hash = smt::mix(hash + address.offset, (uint64_t{address.base ? address.base->id + 1 : 0} << 32) |
                                                   (guard.base ? guard.base->id + 1 : 0));
      }
    }
    return hash >> 1;
  }

  void compareExactly(llvm::ArrayRef<const Access *> accesses) {
    const auto addressOf = [](Touch touch) {
      const Term address = touch.address();
      // Each symbolic base gets a window of its own.
      return std::optional(address.base
                               ? smt::wrappingAdd(int64_t{address.base->id + 1} << 34, address.offset)
                               : address.offset);
    };
    findOverlaps(context.plan, trace, context.budget, accesses, addressOf, false,
                 [&](const Overlap &overlap) { propose(overlap); });
  }

  static std::vector<const Access *> withUnrelatedAddresses(llvm::ArrayRef<const Access *> accesses) {
    llvm::SmallDenseMap<uint32_t, const smt::Node *> bases;
    llvm::SmallDenseSet<uint32_t> mixed;
    for (const Access *access : accesses)
      for (const unsigned lane :
           EachLane{access->address.isConstant() ? access->lanes & -access->lanes : access->lanes})
        if (const smt::Node *base = access->address[lane].base;
            bases.try_emplace(access->object, base).first->second != base)
          mixed.insert(access->object);
    std::vector<const Access *> result;
    llvm::copy_if(accesses, std::back_inserter(result),
                  [&](const Access *access) { return mixed.contains(access->object); });
    return result;
  }

  void compareUnder(llvm::ArrayRef<const Access *> accesses, const smt::Assignment &sample,
                    llvm::DenseSet<OpId> &active) {
    smt::Evaluator valueOf(sample);
    const auto addressOf = [&](Touch touch) -> std::optional<int64_t> {
      const int64_t address = valueOf(touch.address());
      if (valueOf(touch.guard()) == 0 || context.addresses.objectAt(address) != touch.access->object)
        return std::nullopt;
      active.insert(touch.access->op);
      return address;
    };
    Specializer specialized(terms, sample);
    findOverlaps(context.plan, trace, context.budget, accesses, addressOf, true, [&](const Overlap &overlap) {
      if (overlap.earlier.address().base == overlap.later.address().base)
        return;
      const auto values = overlap.ordered ? std::nullopt : valuesToCompare(overlap);
      if (!values || specialized(values->first) != specialized(values->second))
        propose(overlap, kCandidatesPerSample);
    });
    settleAll(sample);
  }

  void compareUnderSamples(llvm::ArrayRef<const Access *> accesses) {
    llvm::SetVector<Term> roots;
    for (const Access *access : accesses)
      for (const unsigned lane :
           {firstLane(access->lanes), kWarpSize - 1 - std::countl_zero(access->lanes)}) {
        roots.insert(access->address[lane]);
        roots.insert(access->guard[lane]);
      }
    llvm::DenseSet<OpId> active;
    uint64_t identity = 0;
    for (const Access *access : accesses)
      identity += active.insert(access->op).second ? smt::mix(access->op, 0) : 0;
    if (++context.memo.samplings[identity >> 1] > kSamplingsOfOneInterval) {
      compareUnder(accesses, path.assignment(), active);
      return;
    }
    active.clear();
    for (const smt::Assignment &sample : prover.samples(variablesOf(roots.getArrayRef())))
      compareUnder(accesses, sample, active);
    for (const Access *access : accesses) {
      if (!active.insert(access->op).second || context.budget.isExhausted())
        continue;
      smt::Assignment sample = path.assignment();
      if (path.solve(access->guard[firstLane(access->lanes)], sample, smt::Method::SearchOnly) ==
          smt::Answer::Sat)
        compareUnder(accesses, sample, active);
    }
  }

  /// Samples miss a collision that takes one particular value.
  void probe(llvm::ArrayRef<const Access *> accesses) {
    llvm::MapVector<OpId, std::vector<const Access *>> byOp;
    for (const Access *access : accesses)
      byOp[access->op].push_back(access);
    size_t probed = 0;
    for (const auto &[writer, writes] : byOp)
      for (const auto &[other, others] : byOp) {
        const Access &a = *writes.front();
        const Access &b = *others.front();
        if (a.writes && a.object == b.object && (!b.writes || writer <= other) &&
            mayRace(context.plan, writer, other) && probed < kMostProbedPairs &&
            context.memo.probes.lookup({writer, other}) < kProbesOfOnePair && probePair(writes, others)) {
          ++probed;
          ++context.memo.probes[{writer, other}];
        }
      }
  }

  bool probePair(llvm::ArrayRef<const Access *> writes, llvm::ArrayRef<const Access *> others) {
    const auto pick = [](llvm::ArrayRef<const Access *> from, uint64_t random, bool edge) {
      const Access *access =
          edge ? (random % 2 == 0 ? from.front() : from.back()) : from[(random >> 8) % from.size()];
      const unsigned skip = edge ? (random >> 1) % 2 : (random >> 32) % kWarpSize;
      LaneMask lanes = access->lanes;
      for (unsigned i = skip % std::popcount(lanes); i > 0; --i)
        lanes &= lanes - 1;
      return Touch{access, static_cast<uint8_t>(firstLane(lanes))};
    };
    bool any = false;
    for (uint64_t probe = 0; probe < kProbesPerPair; ++probe) {
      const bool edge = probe < 16;
      Touch a = pick(writes, edge ? probe : smt::mix(probe, 1), edge);
      Touch b = pick(others, edge ? probe >> 2 : smt::mix(probe, 2), edge);
      if (a.access > b.access)
        std::swap(a, b);
      if (a.address().base == b.address().base ||
          trace.isOver(*a.access, a.lane, b.thread(), *(*b.access->clocks)[b.lane], b.access->time))
        continue;
      propose({a, b, false, std::nullopt});
      any = true;
    }
    return any;
  }

  Term overlapOf(Touch a, Touch b) {
    const Term distance = terms.sub(a.address(), b.address());
    const Term inside = terms.inRange(distance, {1 - int64_t{a.access->size}, int64_t{b.access->size} - 1});
    if (distance.isConstant())
      return inside;
    const uint32_t object = a.access->object;
    const int64_t start = context.addresses.addressOf(object, AddressMap::rankOf(a.address().offset));
    const model::MemoryObject &memory = context.kernel.objects[object];
    const int64_t size = memory.dynamic || memory.reserved ? kLargestDynamicShared : memory.size;
    return terms.both(inside, terms.inRange(a.address(), {start, start + size - 1}));
  }

  /// Storing what is already there, or what the other thread stores, changes nothing.
  std::optional<std::pair<Term, Term>> valuesToCompare(const Overlap &overlap) {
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
      return op.kind == model::OpKind::Store && op.operands.size() > 1;
    };
    const bool comparable = (storesValue(a) && storesValue(b)) ||
                            (a.access->op == b.access->op &&
                             (a.access->value.has_value() || a.access->completion == Completion::CopyGroup));
    if (!comparable || a.access->size != b.access->size)
      return std::nullopt;
    const auto valueOf = [&](Touch touch) {
      if (touch.access->value)
        return (*touch.access->value)[touch.lane];
      return context.machine.data({Term::constant(touch.access->op), Term::constant(touch.thread())}, 32,
                                  smt::kUnevaluated);
    };
    return std::pair(valueOf(a), valueOf(b));
  }

  Term changesValue(const Overlap &overlap) {
    const auto values = valuesToCompare(overlap);
    if (!values)
      return smt::kTrue;
    const Term stored = overlap.ownWrite ? overlap.ownWrite->guard() : smt::kTrue;
    return terms.either(terms.ne(values->first, values->second), terms.negate(stored));
  }

  void propose(const Overlap &overlap, size_t limit = kMostCandidates) {
    const Access &a = *overlap.earlier.access;
    const Access &b = *overlap.later.access;
    if (overlap.ordered && (!a.writes || a.completion != Completion::Immediate ||
                            (*b.proxyFenced)[overlap.earlier.thread()] >= a.time))
      return;
    const auto [entry, isNew] = pending.try_emplace({opsOf(a, b), overlap.ordered});
    Candidates &candidates = entry->second;
    if (isNew) {
      const auto known = context.hazards.conflicts.find(opsOf(a, b));
      candidates.closed = known != context.hazards.conflicts.end() && known->second.jump == kNone;
    }
    sawOverlap |= candidates.closed;
    if (candidates.closed)
      return;
    if (candidates.byCondition.size() >= limit) {
      candidates.overflowed |= limit == kMostCandidates;
      return;
    }
    context.budget.spend(4);
    Term condition = terms.both(overlap.earlier.guard(), overlap.later.guard());
    sawOverlap |= !condition.isFalse();
    if (!condition.isFalse())
      condition = terms.all({condition, overlapOf(overlap.earlier, overlap.later),
                             overlap.ordered ? smt::kTrue : changesValue(overlap)});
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

  /// Candidates that are `speculative` count only if a quick search confirms them.
  void settleAll(const smt::Assignment &hint, bool speculative = false) {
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
      for (size_t first = 0; first < list.size() && !settled; first += kCandidatesPerQuery)
        settled =
            settle(llvm::ArrayRef(list).slice(first).take_front(kCandidatesPerQuery), hint, speculative);
      if (!settled && candidates.overflowed)
        context.gap("too many pairs of threads might race to examine them all", key.first.first);
    }
  }

  /// An argument that only spaces addresses out, with nothing to tie it to the threads, is large enough.
  Term stridesAreLarge(const Overlap &overlap) {
    const Touch a = overlap.earlier;
    const Touch b = overlap.later;
    const Term distance = terms.sub(a.address(), b.address());
    if (!distance.has(smt::kArgument))
      return smt::kTrue;
    std::vector<Term> tests{a.guard(), b.guard()};
    llvm::append_range(tests, path.conditions().drop_front(path.facts));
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
      if (smt::Assignment trial = path.assignment();
          path.solve(wider, trial, smt::Method::SearchOnly) == smt::Answer::Sat)
        large = wider;
    }
    const bool bothWrite = a.access->writes && b.access->writes;
    if (bothWrite && !large.isTrue())
      strided.insert(a.access->object);
    return strided.contains(a.access->object) || context.kernel.objects[a.access->object].dynamic
               ? large
               : smt::kTrue;
  }

  bool settle(llvm::ArrayRef<std::pair<Term, Overlap>> candidates, const smt::Assignment &hint,
              bool speculative) {
    const Overlap &sample = candidates.front().second;
    smt::Assignment assignment = hint;
    llvm::SmallVector<Term> conditions(llvm::make_first_range(candidates));
    Term any = terms.any(conditions);
    if (smt::Evaluator valueOf(hint); valueOf(any) != 0)
      any = *llvm::find_if(conditions, [&](Term condition) { return valueOf(condition) != 0; });
    const Term large = stridesAreLarge(sample);
    any = terms.both(any, large);
    if ((speculative || !large.isTrue()) &&
        (any.has(smt::kApproximate) ||
         path.solve(any, assignment, smt::Method::SearchOnly) != smt::Answer::Sat))
      return false;
    const size_t wanted = context.hazards.wantedStores.size();
    const OpId op = sample.later.access->op;
    if (!prover.prove(any, assignment, "race", op)) {
      if (!context.hazards.wantedStores.contains(op) || !any.has(smt::kUnevaluated))
        return context.hazards.wantedStores.size() != wanted;
      context.hazards.wantedStores.insert(sample.earlier.access->op);
      if (sample.ownWrite)
        context.hazards.wantedStores.insert(sample.ownWrite->access->op);
      return true;
    }
    smt::Evaluator valueOf(assignment);
    record(llvm::find_if(candidates, [&](const auto &entry) { return valueOf(entry.first) != 0; })->second,
           assignment);
    return true;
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

  static bool variablesDiffer(Term a, Term b) {
    const std::vector<const smt::Node *> others = variablesOf(b);
    return llvm::any_of(variablesOf(a), [&](const smt::Node *variable) {
      return (variable->traits & smt::kData) != 0 && !llvm::is_contained(others, variable);
    });
  }

  void record(const Overlap &overlap, const smt::Assignment &assignment) {
    smt::Evaluator valueOf(assignment);
    const int64_t address = std::max(valueOf(overlap.earlier.address()), valueOf(overlap.later.address()));
    const uint32_t object = overlap.earlier.access->object;
    const Element element{object, address - context.addresses.addressOf(object, AddressMap::rankOf(address))};
    if (overlap.ordered) {
      context.hazards.protocolErrors.push_back(
          {.fault = Fault::MissingProxyFence,
           .at = trace.endpointOf(*overlap.later.access, overlap.later.lane),
           .related = {trace.endpointOf(*overlap.earlier.access, overlap.earlier.lane)},
           .element = element,
           .witness = prover.witness(assignment)});
      return;
    }
    Conflict conflict = describeConflict(context, trace, overlap.earlier, overlap.later);
    conflict.element = element;
    conflict.needsEqualData = needsEqualData(overlap.earlier, overlap.later);
    conflict.witness = prover.witness(assignment);
    // A race that needs no jump is not the jump's fault.
    const auto [known, isNew] = context.hazards.conflicts.try_emplace(
        opsOf(*overlap.earlier.access, *overlap.later.access), conflict);
    if (!isNew && conflict.jump == kNone)
      known->second = std::move(conflict);
  }

  const Context &context;
  smt::Terms &terms;
  Path &path;
  const Trace &trace;
  Prover prover;
  llvm::MapVector<std::pair<OpPair, unsigned>, Candidates> pending;
  llvm::SmallDenseSet<uint32_t> strided;
  bool sawOverlap = false;
};

} // namespace

void findRaces(const Context &context, Path &path, const Trace &trace) {
  RaceFinder(context, path, trace).run();
}

} // namespace warpcheck::simt
