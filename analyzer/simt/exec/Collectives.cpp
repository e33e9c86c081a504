#include "analyzer/simt/exec/Collectives.h"

#include "analyzer/model/Folding.h"

namespace warpcheck::simt {

LaneMask Collectives::membersOf(const Warp &warp, OpId id, unsigned lane) {
  return (static_cast<LaneMask>(choices.pin(warp, id, Role::Mask, lane)) & warp.live) | laneBit(lane);
}

/// A mask that the caller passes is taken to hold the lanes that use it.
void Collectives::checkMasks(const Warp &warp, const Strand &strand, OpId id) {
  const Lanes masks = warps.operand(warp, id, Role::Mask);
  if (masks.isUniform() && (strand.lanes & ~masks[firstLane(strand.lanes)].offset) == 0)
    return;
  for (const unsigned lane : EachLane{strand.lanes})
    if (const Term mask = masks[lane];
        mask.isConstant() && !hasLane(static_cast<LaneMask>(mask.offset), lane)) {
      const Moment moment{id, warp.thread(lane), trace.now};
      ending.obey(observer.mismatched(
          {Mismatch::Kind::NotInOwnMask, moment, moment, static_cast<LaneMask>(mask.offset)}));
      return;
    }
}

LaneMask Collectives::arrive(Warp &warp, const Strand &strand, OpId id) {
  checkMasks(warp, strand, id);
  if (!warps.operand(warp, id, Role::Mask).isUniform() ||
      membersOf(warp, id, firstLane(strand.lanes)) != strand.lanes)
    return 0;
  if (plan.needsResult[id] || kernel.ops[id].kind == OpKind::WarpSync) {
    LaneOps ops;
    ops.fill(id);
    completeCollective(warp, strand.lanes, ops);
  }
  return strand.lanes;
}

/// A lane that is ready further on, and has run no more of these, has gone round this one. One that waits
/// somewhere may yet come.
void Collectives::requireWholeWarp(Warp &warp, const Strand &strand, OpId id) {
  if (strand.lanes == warp.live || !strand.guard.isTrue())
    return;
  const unsigned own = firstLane(strand.lanes);
  const BlockId block = kernel.ops[id].block;
  for (const Strand &other : warp.ready)
    for (const unsigned lane : EachLane{other.lanes & ~strand.lanes})
      if (warp.wholeWarpOperations[lane] <= warp.wholeWarpOperations[own] &&
          warps.iterationsAt(warp, block, lane) == warps.iterationsAt(warp, block, own)) {
        ending.obey(observer.mismatched({Mismatch::Kind::PartOfWarp,
                                         {id, warp.thread(own), trace.now},
                                         {kNone, warp.thread(lane), trace.now}}));
        return;
      }
  for (const unsigned lane : EachLane{strand.lanes})
    ++warp.wholeWarpOperations[lane];
}

void Collectives::matchParked(Warp &warp) {
  LaneOps ops;
  LaneMask waiting = 0;
  for (const Parked &parked : warp.parked)
    if (parked.op != kNone && kernel.ops[parked.op].is(model::kWarpCollective))
      for (const unsigned lane : EachLane{parked.strand.lanes}) {
        ops[lane] = parked.op;
        waiting |= laneBit(lane);
      }
  for (const unsigned lane : EachLane{waiting}) {
    const LaneMask members = membersOf(warp, ops[lane], lane);
    const Op &op = kernel.ops[ops[lane]];
    bool meet = (members & ~waiting) == 0 && (members & warp.released) == 0;
    for (const unsigned other : EachLane{meet ? members : 0})
      meet &= kernel.ops[ops[other]].kind == op.kind && kernel.ops[ops[other]].mode == op.mode &&
              membersOf(warp, ops[other], other) == members;
    if (!meet)
      continue;
    ++trace.now;
    completeCollective(warp, members, ops);
    warp.released |= members;
  }
}

void Collectives::completeCollective(Warp &warp, LaneMask members, const LaneOps &ops) {
  const OpKind kind = kernel.ops[ops[firstLane(members)]].kind;
  if (kind == OpKind::WarpSync) {
    auto clock = std::make_shared<Clock>();
    order.publish(warp, members, *clock);
    order.setClocks(warp, members, clock);

    budget.spend(4);
    return;
  }
  const size_t before = terms.size();
  for (LaneMask left = members; left != 0;) {
    const OpId id = ops[firstLane(left)];
    LaneMask lanes = 0;
    for (const unsigned lane : EachLane{left})
      lanes |= ops[lane] == id ? laneBit(lane) : 0;
    left &= ~lanes;
    if (!plan.needsResult[id])
      continue;
    const auto result = [&](unsigned lane) {
      if (kind == OpKind::Elect)
        return lane == firstLane(members) ? smt::kTrue : smt::kFalse;
      return kind == OpKind::Shuffle ? shuffled(warp, members, ops, lane) : reduced(warp, members, ops, lane);
    };
    const bool sameForAll = kind == OpKind::Vote || kind == OpKind::WarpReduce;
    warps.write(warp, id, sameForAll ? Lanes(result(firstLane(lanes))) : Lanes::generate(lanes, result),
                lanes);
  }
  budget.spend(4 + terms.size() - before);
}

Term Collectives::shuffled(const Warp &warp, LaneMask members, const LaneOps &ops, unsigned lane) {
  const OpId id = ops[lane];
  const Op &op = kernel.ops[id];
  const int64_t control = choices.pin(warp, id, Role::Clamp, lane);
  const auto from = [&](int64_t selector) {
    const unsigned source = model::sourceLane(op.as<model::ShuffleMode>(), lane, selector, control);
    if (hasLane(members, source) && plan.needsResult[ops[source]])
      return warps.operand(warp, ops[source], Role::Value)[source];
    return machine.approximation(smt::kTrue, {Term::constant(id), Term::constant(warp.thread(source))},
                                 Machine::rangeOf(op.width));
  };
  const Term selector = terms.floorMod(warps.operand(warp, id, Role::Lane)[lane], Term::constant(kWarpSize));
  if (selector.isConstant())
    return from(selector.offset);
  Term value = from(firstLane(members));
  for (int64_t each = selector.range().lo; each <= selector.range().hi; ++each)
    if (op.as<model::ShuffleMode>() != model::ShuffleMode::Index ||
        hasLane(members, model::sourceLane(model::ShuffleMode::Index, lane, each, control)))
      value = terms.ite(terms.eq(selector, Term::constant(each)), from(each), value);
  return machine.bounded(value);
}

Term Collectives::reduced(const Warp &warp, LaneMask members, const LaneOps &ops, unsigned lane) {
  const Op &op = kernel.ops[ops[lane]];
  const Term own = warps.operand(warp, ops[lane], Role::Value)[lane];
  llvm::SmallVector<Term, kWarpSize> values;
  Term bits;
  for (const unsigned member : EachLane{members}) {
    values.push_back(warps.operand(warp, ops[member], Role::Value)[member]);
    // The top lane's bit is the sign.
    const auto weight = static_cast<int32_t>(laneBit(member));
    if (op.kind == OpKind::MatchAny ||
        (op.kind == OpKind::Vote && op.as<model::VoteMode>() == model::VoteMode::Ballot))
      bits = terms.add(
          bits, terms.scale(op.kind == OpKind::Vote ? values.back() : terms.eq(values.back(), own), weight));
  }
  if (op.kind == OpKind::WarpReduce) {
    Term total = values.front();
    for (const Term value : llvm::drop_begin(values))
      total = machine.combine(op.as<model::AtomicOp>(), total, value, {}, op.width);
    return machine.bounded(total);
  }
  if (op.kind == OpKind::MatchAny)
    return bits;
  switch (op.as<model::VoteMode>()) {
  case model::VoteMode::All: return terms.all(values);
  case model::VoteMode::Any: return terms.any(values);
  case model::VoteMode::Uniform: return terms.either(terms.all(values), terms.negate(terms.any(values)));
  case model::VoteMode::Ballot: break;
  }
  return bits;
}

} // namespace warpcheck::simt
