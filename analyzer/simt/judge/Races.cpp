#include "analyzer/simt/judge/Races.h"

#include "analyzer/simt/judge/Suspects.h"
#include "analyzer/smt/Integers.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace warpcheck::simt {
namespace {

smt::Range spanOf(const Access &access) { return access.address.range() + smt::Range{0, access.size - 1}; }

class RaceFinder {
public:
  RaceFinder(const Context &context, Path &path, const Trace &trace)
      : context(context), terms(context.terms), path(path), trace(trace), suspects(context, path, trace) {}

  void run() {
    compare();
    if (context.budget.isExhausted())
      return;
    for (const Access &access : trace.accesses)
      context.hazards.obligations.close(access.op, sampled.contains(access.op) ? model::Closure::Sampled
                                                                               : model::Closure::Exact);
  }

private:
  model::SiteId siteOf(const Access &access) const { return context.kernel.ops[access.op].site; }

  void compare() {
    const std::vector<const Access *> accesses = nearWrites();
    if (accesses.empty())
      return;
    // Loops and further runs repeat most intervals exactly.
    const std::optional<uint64_t> identity = identityOf(accesses);
    const unsigned repeats = identity ? context.memo.samplings.lookup(*identity) : 0;
    if (repeats == 0) {
      compareExactly(accesses);
      suspects.settleAll(path.assignment());
    }
    if (identity && !suspects.sawOverlap() && trace.unmodelled.empty())
      context.memo.samplings[*identity] = repeats + 1;
    std::vector<const Access *> unrelated = withUnrelatedAddresses(accesses);
    if (unrelated.empty())
      return;
    context.ledger.record(Reason::AddressesSampled, siteOf(*unrelated.front()));
    for (const Access *access : unrelated)
      sampled.insert(access->op);
    if (context.budget.startOfRunForOverruns)
      return;
    if (!context.budget.isCheapSoFar() &&
        !context.ledger.allows(limits::kSamplingsOfOneInterval, repeats, siteOf(*unrelated.front())))
      return;
    // These could only bring up again what the kernel is partial for already.
    if (context.memo.approximatedAddressesCollide)
      std::erase_if(unrelated, [](const Access *access) {
        return access->address[firstLane(access->lanes)].has(smt::kApproximate);
      });
    if (unrelated.empty())
      return;
    for (const Access *access : unrelated)
      for (const unsigned lane : EachLane{access->lanes})
        for (const Term term : {access->address[lane], access->guard[lane]})
          if (term.has(smt::kApproximate))
            approximated.push_back(term);
    compareUnderSamples(unrelated);
    probe(unrelated);
    suspects.settleAll(path.assignment(), true);
  }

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
      if (access->completion != Completion::Immediate || access->isWide)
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
                 [&](const Overlap &overlap) { suspects.propose(overlap); });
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

  void compareUnder(llvm::ArrayRef<const Access *> accesses, smt::Assignment sample,
                    llvm::DenseSet<OpId> &active) {
    if (context.budget.isExhausted())
      return;
    Machine::evaluateStandIns(approximated, sample);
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
      if (overlap.earlier.address().base != overlap.later.address().base &&
          !suspects.isHarmless(overlap, specialized))
        suspects.propose(overlap, /*fromSample=*/true);
    });
    suspects.settleAll(sample);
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
    if (context.excursion.iterations > 0)
      compareUnder(accesses, path.assignment(), active);
    active.clear();
    uint64_t identity = 0;
    for (const Access *access : accesses)
      identity += active.insert(access->op).second ? smt::mix(access->op, 0) : 0;
    if (context.budget.isCheapSoFar())
      for (const smt::Assignment &sample : smallSamples(context, path, variablesOf(roots.getArrayRef())))
        compareUnder(accesses, sample, active);
    if (!context.ledger.allows(limits::kSamplingsOfOneInterval, context.memo.samplings[identity >> 1]++,
                               siteOf(*accesses.front()))) {
      compareUnder(accesses, path.assignment(), active);
      return;
    }
    active.clear();
    for (const smt::Assignment &sample : samples(context, path, variablesOf(roots.getArrayRef())))
      compareUnder(accesses, sample, active);
    for (const Access *access : accesses) {
      if (!active.insert(access->op).second || context.budget.isExhausted())
        continue;
      smt::Assignment sample = path.assignment();
      if (path.search(access->guard[firstLane(access->lanes)], sample))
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
        if (a.writes && a.object == b.object && !a.footprint && !b.footprint &&
            (!b.writes || writer <= other) && mayRace(context.plan, writer, other) &&
            context.ledger.allows(limits::kProbedPairs, probed, siteOf(a)) &&
            context.ledger.allows(limits::kProbesOfOnePair, context.memo.probes.lookup({writer, other}),
                                  siteOf(a)) &&
            probePair(writes, others)) {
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
    for (uint64_t probe = 0; context.ledger.allows(limits::kThreadsPerProbe, probe, siteOf(*writes.front()));
         ++probe) {
      const bool edge = probe < 16;
      Touch a = pick(writes, edge ? probe : smt::mix(probe, 1), edge);
      Touch b = pick(others, edge ? probe >> 2 : smt::mix(probe, 2), edge);
      if (a.access > b.access)
        std::swap(a, b);
      if (a.address().base == b.address().base ||
          trace.isOver(*a.access, a.lane, b.thread(), *(*b.access->clocks)[b.lane], b.access->time))
        continue;
      suspects.propose({a, b});
      any = true;
    }
    return any;
  }

  const Context &context;
  smt::Terms &terms;
  Path &path;
  const Trace &trace;

  Suspects suspects;
  llvm::DenseSet<OpId> sampled;
  std::vector<Term> approximated; ///< among the addresses and guards that are sampled
};

} // namespace

void findRaces(const Context &context, Path &path, const Trace &trace) {
  RaceFinder(context, path, trace).run();
}

} // namespace warpcheck::simt
