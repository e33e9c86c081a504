#include "analyzer/pairs/global/GlobalRaces.h"

#include "analyzer/pairs/global/Handovers.h"
#include "analyzer/pairs/global/Intervals.h"
#include "analyzer/pairs/global/StoredValues.h"
#include "analyzer/support/Sorting.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <set>

namespace warpcheck::pairs {
namespace {

using model::Reason;
using smt::Answer;
using Kind = Access::Kind;

constexpr double kSolverEffort = 0.5;
constexpr uint64_t kWorkPerPair = 1000; // for building its terms

class Search {
public:
  Search(const model::Kernel &kernel, const Options &options, model::Recorder &ledger)
      : kernel(kernel), options(options), ledger(ledger), flow(kernel), order(kernel),
        handovers(kernel, order), solver(kSolverEffort * options.budget) {}

  void run(const model::Launch *launch) {
    TwoThreads threads(flow, launch, options);
    Buffers buffers(threads);
    const std::vector<Access> accesses = findGlobalAccesses(threads, buffers, ledger);
    Samples samples(threads, solver);
    Intervals intervals(threads, order);
    for (const auto &[a, b] : pairsToCompare(accesses, buffers)) {
      if (racing.contains(a->origin) || racing.contains(b->origin))
        continue;
      const double used =
          static_cast<double>(solver.stats().work + (kWorkPerPair * pairsCompared++)) / options.budget;
      if (!ledger.allows(model::limits::kGlobalPairWork, static_cast<uint64_t>(used), kernel.ops[b->op].site))
        return;
      Collision collision(threads, buffers, samples, solver, *a, *b);
      std::vector<std::pair<bool, Term>> ways;
      for (const bool inOneBlock : {false, true})
        if (const Term unordered = leftUnordered(threads, intervals, collision, {a, b}, inOneBlock);
            !unordered.isFalse())
          ways.emplace_back(inOneBlock, unordered);
      if (ways.size() > 1 && collision.isRuledOut())
        continue;
      for (const auto &[inOneBlock, unordered] : ways)
        if (!racing.contains(a->origin))
          compare(threads, collision, unordered, {{sideOf(*a), sideOf(*b)}, inOneBlock, launch});
    }
  }

  std::vector<GlobalRace> races;
  double solverSeconds() const { return solver.stats().seconds; }

private:
  using Pair = std::pair<const Access *, const Access *>;

  static GlobalRace::Side sideOf(const Access &access) { return {access.op, access.kind, access.origin}; }

  /// A volatile store is meant to be seen at any time, but not to be undone by another. A read that comes
  /// before an atomic only tests whether that is needed, or starts its loop.
  bool canConflict(const Access &earlier, const Access &later) const {
    if (llvm::any_of(std::array{&earlier, &later}, [&](const Access *access) {
          return access->kind == Kind::Write && kernel.ops[access->op].isStrong();
        }))
      return earlier.kind == later.kind;
    return earlier.kind == Kind::Write || later.kind == Kind::Write ||
           (earlier.kind == Kind::Atomic && later.kind == Kind::Read && order.precedes(earlier.op, later.op));
  }

  /// Unrolled code repeats its lines, so each pair of lines gets its turn before any gets another.
  std::vector<Pair> pairsToCompare(llvm::ArrayRef<Access> accesses, const Buffers &buffers) {
    const auto lineOf = [&](const Access &access) {
      const model::Location place =
          model::locationOf(kernel, model::userSite(kernel, kernel.ops[access.op].site));
      return std::tuple(place.line, place.column, access.kind);
    };
    using Line = std::tuple<uint32_t, uint32_t, Kind>;
    std::map<std::pair<Line, Line>, unsigned> turns;
    std::vector<std::pair<unsigned, Pair>> ranked;
    const auto lines = llvm::map_to_vector(accesses, lineOf);
    for (const auto [index, later] : llvm::enumerate(accesses))
      for (const auto [other, earlier] : llvm::enumerate(accesses.take_front(index + 1)))
        if (canConflict(earlier, later) && buffers.overlap(earlier, later))
          if (const unsigned turn = turns[{lines[other], lines[index]}]++;
              ledger.allows(model::limits::kGlobalPairsOfLines, turn, kernel.ops[later.op].site))
            ranked.push_back({turn, {&earlier, &later}});
    sortBy(ranked, [](const auto &pair) { return pair.first; });
    return {llvm::make_second_range(ranked).begin(), llvm::make_second_range(ranked).end()};
  }

  /// Which two threads, of one block or of two, nothing is meant to order.
  Term leftUnordered(TwoThreads &threads, Intervals &intervals, const Collision &collision, Pair pair,
                     bool inOneBlock) {
    const auto [a, b] = std::pair(pair.first->op, pair.second->op);
    const model::SiteId site = kernel.ops[b].site;
    if (handovers.mayOrder(a, b, inOneBlock)) {
      ledger.record(Reason::HandedOver, site);
      return smt::kFalse;
    }
    if (collision.restsOnLoadedIndices() || !collision.isComparable(inOneBlock))
      ledger.record(Reason::DistinctIndices, site);
    if (!collision.isComparable(inOneBlock))
      return smt::kFalse;
    ledger.record(Reason::SizesSampled);
    return inOneBlock ? threads.terms.both(threads.inSameBlock(), intervals.leaveUnordered(a, b))
                      : threads.terms.negate(threads.inSameBlock());
  }

  void compare(TwoThreads &threads, Collision &collision, Term unordered, GlobalRace race) {
    const GlobalRace::Side a = race.sides[0];
    const GlobalRace::Side b = race.sides[1];
    const model::SiteId site = kernel.ops[b.op].site;
    const auto harmful = [&] {
      return a.kind == Kind::Write && b.kind == Kind::Write ? storeDifferentValues(threads, a.op, b.op)
                                                            : smt::kTrue;
    };
    const Answer answer = collision.find(unordered, harmful, race.witness);
    if (answer == Answer::Unknown)
      ledger.record(Reason::Undecided, site, "a race in global memory");
    if (answer != Answer::Sat)
      return;
    racing.insert({a.origin, b.origin});
    races.push_back(std::move(race));
  }

  const model::Kernel &kernel;
  const Options &options;
  model::Recorder &ledger;
  const ranges::Dataflow flow;
  const publication::Order order;
  const Handovers handovers;
  smt::Solver solver;
  uint64_t pairsCompared = 0;
  std::set<OpId> racing; ///< the origins of buffers that have their race
};

} // namespace

std::vector<GlobalRace> findGlobalRaces(const model::Kernel &kernel, llvm::ArrayRef<model::Launch> launches,
                                        const Options &options, model::Recorder &ledger,
                                        double &solverSeconds) {
  Search search(kernel, options, ledger);
  if (launches.empty())
    search.run(nullptr);
  for (const auto [index, launch] : llvm::enumerate(launches))
    if (ledger.allows(model::limits::kSampledLaunches, index))
      search.run(&launch);
  solverSeconds += search.solverSeconds();
  return std::move(search.races);
}

} // namespace warpcheck::pairs
