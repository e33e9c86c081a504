#include "analyzer/pairs/shared/Meetings.h"

#include <bit>

namespace warpcheck::proof {
namespace {

using model::kWarpSize;
using model::Op;
using model::OpKind;
using model::Role;

Term isAmong(smt::Terms &terms, Term number, uint32_t bits) {
  Term any = smt::kFalse;
  for (uint64_t left = bits; left != 0;) {
    const int first = std::countr_zero(left);
    const int end = first + std::countr_one(left >> first);
    any = terms.either(any, terms.inRange(number, {first, end - 1}));
    left = left >> end << end;
  }
  return any;
}

Term operand(Thread &thread, Site site, Role role) {
  const Op &op = thread.team.kernel.ops[site.op()];
  return op.has(role) ? thread.valueOf(op[role], *site.frame) : Term::constant(-1);
}

} // namespace

Meetings::Meetings(Team &team, llvm::ArrayRef<Site> sites) : team(team), terms(team.terms) {
  const auto meetings =
      llvm::make_filter_range(sites, [](Site site) { return site.event->kind == Event::Kind::Meeting; });
  for (const Site site : meetings)
    if (team.kernel.ops[site.op()].kind == OpKind::Barrier && !enrol(site))
      ofBarriers.push_back({site, smt::kTrue});
  if (ofBarriers.empty())
    for (const Site site : meetings)
      check(site);
}

bool Meetings::isOfWholeBlock(Site site) {
  return team.kernel.ops[site.op()].kind == OpKind::Barrier &&
         operand(team.first(), site, Role::Threads).is(0);
}

/// Notes the warps that may come to a barrier. Fails unless each names one, by a constant.
bool Meetings::enrol(Site barrier) {
  const Term name = operand(team.first(), barrier, Role::Id);
  const Term reached = reaches(team.first(), barrier);
  for (int64_t warp = 0; warp * kWarpSize < team.size; ++warp) {
    if (!isOfWholeBlock(barrier) && team.refuter.refutes(team.inWarp(reached, warp)))
      continue;
    const Term own = team.inWarp(name, warp);
    if (!own.isConstant() || own.offset < 0 || own.offset >= model::kBarriersPerBlock)
      return false;
    warpsByName[own.offset] |= 1U << warp;
  }
  return !isOfWholeBlock(barrier) || name.isConstant();
}

/// For the mask of the first thread. Nothing unless its lane alone decides that mask.
std::optional<Term> Meetings::isInMask(Site site, Term lane) {
  const Term mask = operand(team.first(), site, Role::Mask);
  std::map<uint32_t, uint32_t> lanesByMask;
  for (unsigned each = 0; each < kWarpSize; ++each) {
    const Term own = mask.isConstant() ? mask : team.inLane(mask, each);
    if (!own.isConstant())
      return std::nullopt;
    lanesByMask[static_cast<uint32_t>(own.offset)] |= 1U << each;
  }
  Term any = smt::kFalse;
  for (const auto &[members, lanes] : lanesByMask)
    any = terms.either(any,
                       terms.both(isAmong(terms, team.first().lane, lanes), isAmong(terms, lane, members)));
  return any;
}

Term Meetings::waitsFor(Site site, Thread &other) {
  Thread &first = team.first();
  if (isOfWholeBlock(site))
    return smt::kTrue;
  if (team.kernel.ops[site.op()].kind != OpKind::Barrier)
    return terms.both(terms.eq(first.warp, other.warp), isInMask(site, other.lane).value_or(smt::kFalse));
  Term any = smt::kFalse;
  for (const auto &[name, warps] : warpsByName)
    any = terms.either(any, terms.both(terms.eq(operand(first, site, Role::Id), Term::constant(name)),
                                       isAmong(terms, other.warp, warps)));
  return any;
}

bool Meetings::isSymmetric(Site site) {
  Thread &first = team.first();
  if (team.kernel.ops[site.op()].kind == OpKind::Barrier)
    return isOfWholeBlock(site);
  // It does if the masks part the warp into groups.
  const Term mask = operand(first, site, Role::Mask);
  if (mask.isConstant())
    return mask.is(-1);
  const Term waits = waitsFor(site, team.neighbour());
  return team.refuter.refutes(
      terms.either(terms.negate(isInMask(site, first.lane).value_or(smt::kFalse)),
                   terms.both(waits, terms.ne(mask, operand(team.neighbour(), site, Role::Mask)))));
}

/// That the first thread gives a wrong count or mask, or another than `other`.
std::optional<Term> Meetings::isMisused(Site site, Thread &other) {
  Thread &first = team.first();
  const auto differs = [&](Role role) {
    return terms.ne(operand(first, site, role), operand(other, site, role));
  };
  if (team.kernel.ops[site.op()].kind != OpKind::Barrier) {
    const std::optional<Term> isOwn = isInMask(site, first.lane);
    if (!isOwn)
      return std::nullopt;
    return terms.either(terms.negate(*isOwn), terms.both(waitsFor(site, other), differs(Role::Mask)));
  }
  if (isOfWholeBlock(site))
    return smt::kFalse;
  if (team.size % kWarpSize != 0)
    return std::nullopt;
  Term any = terms.both(waitsFor(site, other), differs(Role::Id));
  for (const auto &[name, warps] : warpsByName)
    any = terms.either(any, terms.both(terms.eq(operand(first, site, Role::Id), Term::constant(name)),
                                       terms.ne(operand(first, site, Role::Threads),
                                                Term::constant(int64_t{kWarpSize} * std::popcount(warps)))));
  return any;
}

/// That `other` does not come to a site which the first thread comes to. There is then an outermost level at
/// which it goes round the next node, or leaves a loop in an earlier iteration.
Term Meetings::misses(Site site, Thread &other, bool excusesDepartures) {
  Thread &first = team.first();
  const Term known = reaches(first, site);
  const auto stays = [&](BlockId end, const Frame &frame) {
    return excusesDepartures ? terms.negate(other.control.departs(end, frame)) : smt::kTrue;
  };
  Term missed = smt::kFalse;
  BlockId node = team.kernel.ops[site.op()].block;
  for (const Frame *frame = site.frame; frame != nullptr; frame = frame->parent) {
    const Term comes = given(terms, known, other.control.comesTo(node, *frame));
    missed = comes.isTrue() ? missed : terms.ite(comes, missed, stays(node, *frame));
    if (frame->loop == kNone)
      break;
    for (const Frame *earlier :
         first.counters.iterations(frame->loop, *frame->parent, Frames::Use::Earlier)) {
      const Term goesOn = first.control.goesOn(*earlier);
      const Term parts = terms.all({terms.lt(earlier->iteration, frame->iteration), goesOn,
                                    terms.negate(given(terms, goesOn, other.control.goesOn(*earlier)))});
      if (!parts.isFalse())
        missed = terms.either(missed, terms.both(parts, stays(kNone, *earlier)));
    }
    node = team.kernel.loops[frame->loop].header;
  }
  return missed;
}

void Meetings::check(Site site) {
  const Op &op = team.kernel.ops[site.op()];
  const bool isBarrier = op.kind == OpKind::Barrier;
  Thread &other = isBarrier ? team.second() : team.neighbour();
  const Term present = terms.all({team.first().exists(), other.exists(), reaches(team.first(), site)});
  const std::optional<Term> misused = isMisused(site, other);
  const auto breaks = [&](bool excusesDepartures) {
    return terms.both(present, terms.either(*misused, terms.both(waitsFor(site, other),
                                                                 misses(site, other, excusesDepartures))));
  };
  // A barrier with a count does wait for those that have returned.
  if (misused && team.refuter.refutes(breaks(isOfWholeBlock(site))))
    return;
  if (misused && !isBarrier && team.refuter.refutes(breaks(true))) {
    shortHanded.insert(site.op());
    return;
  }
  warpSyncsAreSure &= op.kind != OpKind::WarpSync;
  (isBarrier ? ofBarriers : ofWarps)
      .push_back({site, misused ? breaks(!isBarrier || isOfWholeBlock(site)) : smt::kTrue});
}

/// A warp barrier that is in doubt could pair with any other.
bool Meetings::orders(OpId id) const {
  const OpKind kind = team.kernel.ops[id].kind;
  return kind == OpKind::Barrier || (kind == OpKind::WarpSync && warpSyncsAreSure);
}

} // namespace warpcheck::proof
