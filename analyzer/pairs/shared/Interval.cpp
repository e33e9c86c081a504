#include "analyzer/pairs/shared/Interval.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::proof {
namespace {

using model::Role;

constexpr int64_t kMostPendingGroups = 8;

/// Whether a thread that is in `place` has begun `frame`, which is no later.
bool hasBegun(const Frame *place, const Frame &frame) {
  for (; place != nullptr; place = place->parent)
    if (place->parent == frame.parent && place->loop == frame.loop)
      return true;
  return false;
}

} // namespace

Interval::Interval(Team &team, Meetings &meetings, Site start, Visit visit)
    : team(team), terms(team.terms), first(team.first()), meetings(meetings), visit(visit),
      known(reaches(first, start)),
      isOver(team.kernel.ops[start.op()].is(model::kDirectAccess) ? smt::kTrue : smt::kFalse) {}

void Interval::walk(Team &team, Meetings &meetings, Site start, Visit visit) {
  Interval interval(team, meetings, start, visit);
  BlockId passed = team.kernel.ops[start.op()].block;
  const llvm::ArrayRef<Event> events = team.outline.events[passed];
  interval.walkEvents(events.drop_front(start.event - events.data()), *start.frame, smt::kTrue);
  for (const Frame *frame = start.frame; !interval.isClosed; frame = frame->parent) {
    interval.walkLevel(*frame, passed + 1, smt::kTrue);
    if (frame->loop == kNone)
      break;
    interval.walkIterations(frame->loop, *frame->parent, frame->iteration.plus(1),
                            interval.first.control.goesOn(*frame));
    passed = team.kernel.loops[frame->loop].last;
  }
}

/// `present` implies that the first thread begins the frame.
void Interval::walkLevel(const Frame &frame, BlockId from, Term present) {
  for (const BlockId node : team.outline.nodesOf(frame.loop)) {
    isClosed = isClosed || team.refuter.isExhausted();
    const uint32_t inner = team.outline.loopWithin(frame.loop, node);
    if (isClosed || node < from ||
        (inner == kNone ? team.outline.events[node].empty() : !team.outline.hasEvents(inner)))
      continue;
    // The first thread is any thread, so no other comes here either.
    const Term comes = first.control.comesTo(node, frame);
    if (comes.isFalse())
      continue;
    if (inner == kNone)
      walkEvents(team.outline.events[node], frame, terms.both(present, comes));
    else
      walkIterations(inner, frame, {}, terms.both(present, comes));
  }
}

void Interval::walkEvents(llvm::ArrayRef<Event> events, const Frame &frame, Term present) {
  present = given(terms, known, present);
  for (const Event &event : events) {
    const Site site{&event, &frame};
    const model::Op &op = team.kernel.ops[event.op];
    if (isClosed)
      return;
    if (event.kind == Event::Kind::Access) {
      visit(*this, site);
    } else if (event.kind == Event::Kind::Meeting && meetings.orders(event.op) && !isOver.isFalse()) {
      passages.push_back({site, present, isOver});
      isClosed = present.isTrue() && isOver.isTrue() && meetings.waitsFor(site, team.second()).isTrue();
    } else if (!isOver.isTrue() && (event.kind == Event::Kind::Commit || event.kind == Event::Kind::Wait)) {
      if (event.kind == Event::Kind::Commit || op.has(model::kCommitsFirst))
        commits = terms.add(commits, present);
      if (event.kind == Event::Kind::Wait)
        isOver = terms.either(isOver,
                              terms.both(present, terms.lt(first.valueOf(op[Role::Count], frame), commits)));
    }
  }
}

/// One shows whether the next iteration begins with a barrier. A copy takes one more for each group that a
/// wait leaves pending.
unsigned Interval::iterationsToFollow(uint32_t loop) const {
  if (isOver.isTrue() ||
      (!team.outline.hasEvent(loop, Event::Kind::Commit) && !team.outline.hasEvent(loop, Event::Kind::Wait)))
    return team.outline.orders(loop) ? 1 : 0;
  int64_t pending = 0;
  for (const std::vector<Event> &events : team.outline.events)
    for (const Event &event : events)
      if (event.kind == Event::Kind::Wait)
        pending = std::max(pending, team.kernel.ops[team.kernel.ops[event.op][Role::Count]].immediate);
  return std::min(pending, kMostPendingGroups) + 2;
}

void Interval::walkIterations(uint32_t loop, const Frame &parent, Term from, Term present) {
  const BlockId header = team.kernel.loops[loop].header;
  const auto follow = [&](const Frame &frame) {
    if (isClosed)
      return;
    walkLevel(frame, header, present);
    present = terms.both(present, first.control.goesOn(frame));
  };
  if (const llvm::ArrayRef<const Frame *> all = first.counters.unrolled(loop, parent); !all.empty()) {
    for (const Frame *frame : all.drop_front(from.offset))
      follow(*frame);
    return;
  }
  const unsigned followed = iterationsToFollow(loop);
  for (const unsigned distance : llvm::seq(followed))
    follow(team.frames.at(loop, parent, from.plus(distance)));
  if (isClosed)
    return;
  const Frame &later = *first.counters.iterations(loop, parent, Frames::Use::Later).front();
  const llvm::SaveAndRestore order(isLater,
                                   terms.both(isLater, terms.le(from.plus(followed), later.iteration)));
  const size_t before = passages.size();
  if (!isLater.isFalse())
    walkLevel(later, header, smt::kFalse);
  passages.resize(before);
}

Term Interval::isUnordered(Site later, Thread &other) const {
  const Term there = terms.all({known, isLater, reaches(other, later)});
  if (&other == &first)
    return terms.both(there, terms.negate(isOver));
  llvm::SmallVector<Term> conditions{there};
  for (const Passage &passage : llvm::reverse(passages)) {
    const Site barrier = passage.barrier;
    // The first thread is at every barrier at which the other waits for it, unless it has returned.
    Term isPassed = given(terms, there, passage.byFirst);
    if (!isPassed.isTrue() && !meetings.mayLoseThreads(barrier.op()) &&
        hasBegun(later.frame, *barrier.frame) && meetings.isSymmetric(barrier))
      isPassed = terms.either(
          isPassed,
          given(terms, there, other.control.comesTo(team.kernel.ops[barrier.op()].block, *barrier.frame)));
    const Term orders = terms.all({isPassed, passage.isOver, meetings.waitsFor(barrier, other)});
    if (orders.isTrue())
      return smt::kFalse;
    conditions.push_back(terms.negate(orders));
  }
  return terms.all(conditions);
}

} // namespace warpcheck::proof
