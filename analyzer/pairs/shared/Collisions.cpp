#include "analyzer/pairs/shared/Collisions.h"

#include "analyzer/pairs/shared/Census.h"
#include "analyzer/pairs/shared/Tickets.h"

namespace warpcheck::proof {
namespace {

using model::Op;
using model::OpKind;

bool isAtomic(const Op &op) { return op.kind == OpKind::Atomic || op.ordering != model::Ordering::Plain; }

/// Volatile is no synchronization, but it is how a flag that is updated atomically is read.
bool mayRace(const Op &a, const Op &b) {
  return !((isAtomic(a) && (isAtomic(b) || b.isStrong())) || (isAtomic(b) && a.isStrong()));
}

class Pair {
public:
  Pair(Team &team, Census &census, const Interval &interval, Site earlier, Site later)
      : team(team), terms(team.terms), first(team.first()), census(census), interval(interval),
        earlier(earlier), later(later) {
    for (const uint32_t object : objectsOf(team.outline, *earlier.event))
      if (llvm::is_contained(objectsOf(team.outline, *later.event), object))
        objects.push_back(object);
  }

  /// A condition for a race that could not be refuted; false if there is none.
  Term findRace() {
    if (objects.empty())
      return smt::kFalse;
    if (!team.kernel.ops[earlier.op()].is(model::kDirectAccess) &&
        (earlier.event != later.event || earlier.frame != later.frame))
      if (const Term own = unrefuted(first, first.exists()); !own.isFalse())
        return own;
    Thread &second = team.second();
    if (unrefuted(second, team.areTwo(first, second)).isFalse())
      return smt::kFalse;
    // What is the same throughout a warp shows only if the two threads have one term for it.
    const Term across =
        unrefuted(second, terms.both(team.areTwo(first, second), terms.ne(first.warp, second.warp)));
    return across.isFalse() ? unrefuted(team.neighbour(), team.areTwo(first, team.neighbour())) : across;
  }

  bool mayNeedEqualData() {
    Thread &second = team.second();
    const auto isOwnData = [&](Term a, Term b) { return a.has(smt::kData) && b.has(smt::kData) && a != b; };
    return isOwnData(Footprint(first, earlier).address, Footprint(second, later).address) ||
           (earlier.op() == later.op() && isOwnData(reaches(first, earlier), reaches(second, later)));
  }

private:
  Term overlap(const Footprint &a, const Footprint &b) {
    const Term distance = terms.sub(a.address, b.address);
    const Term meets = terms.both(terms.lt(distance, b.size), terms.lt(terms.scale(distance, -1), a.size));
    Term inside = smt::kFalse;
    for (const uint32_t number : meets.isFalse() ? llvm::ArrayRef<uint32_t>() : objects) {
      const model::MemoryObject &object = team.kernel.objects[number];
      const int64_t start = team.inputs.addressOf(number);
      const smt::Range extent{
          start,
          start + (object.dynamic ? model::kLargestDynamicShared : static_cast<int64_t>(object.size)) - 1};
      inside = terms.either(inside,
                            terms.both(terms.inRange(a.address, extent), terms.inRange(b.address, extent)));
    }
    return terms.both(meets, inside);
  }

  /// Two stores of one value to one place are no race.
  Term isHarmful(Thread &other, const Footprint &a, const Footprint &b) {
    const auto stored = [&](Thread &thread, Site site) -> std::optional<Term> {
      const Op &op = team.kernel.ops[site.op()];
      if (op.kind != OpKind::Store || !op.has(model::Role::Value) || op.size > sizeof(int64_t))
        return std::nullopt;
      return thread.valueOf(op.value(), *site.frame);
    };
    const std::optional<Term> own = stored(first, earlier);
    const std::optional<Term> theirs = own ? stored(other, later) : std::nullopt;
    if (!theirs)
      return smt::kTrue;
    return terms.any({terms.ne(*own, *theirs), terms.ne(a.address, b.address), terms.ne(a.size, b.size)});
  }

  /// The addresses alone settle most pairs, and make the same query for many.
  Term unrefuted(Thread &other, Term threads) {
    const Term unordered = interval.isUnordered(later, other);
    if (unordered.isFalse())
      return smt::kFalse;
    const Footprint a(first, earlier);
    const Footprint b(other, later);
    Term condition = terms.both(threads, overlap(a, b));
    if (&other != &first && a.address.has(smt::kData) && b.address.has(smt::kData))
      condition = terms.both(condition, ticketsDiffer(first, earlier, other, later));
    if (team.refuter.hasRefuted(condition) ||
        (&other == &team.second() && census.keepsApart(a, b, terms.both(condition, unordered))) ||
        team.refuter.refutes(condition))
      return smt::kFalse;
    condition = terms.both(condition, unordered);
    if (team.refuter.refutes(condition))
      return smt::kFalse;
    condition = terms.both(condition, isHarmful(other, a, b));
    return team.refuter.refutes(condition) ? smt::kFalse : condition;
  }

  Team &team;
  smt::Terms &terms;
  Thread &first;
  Census &census;
  const Interval &interval;
  Site earlier;
  Site later;
  llvm::SmallVector<uint32_t, 1> objects;
};

} // namespace

std::vector<Collision> findCollisions(Team &team, Meetings &meetings, llvm::ArrayRef<Site> sites) {
  std::vector<Collision> collisions;
  Census census(team);
  llvm::DenseSet<std::pair<OpId, OpId>> found;
  for (const Site earlier : sites) {
    if (earlier.event->kind != Event::Kind::Access)
      continue;
    Interval::walk(team, meetings, earlier, [&](const Interval &interval, Site later) {
      if ((!earlier.event->writes && !later.event->writes) || found.contains({earlier.op(), later.op()}) ||
          !mayRace(team.kernel.ops[earlier.op()], team.kernel.ops[later.op()]))
        return;
      Pair pair(team, census, interval, earlier, later);
      if (const Term condition = pair.findRace(); !condition.isFalse()) {
        found.insert({earlier.op(), later.op()});
        collisions.push_back({earlier, later, condition, pair.mayNeedEqualData()});
      }
    });
  }
  return collisions;
}

} // namespace warpcheck::proof
