#include "analyzer/pairs/shared/Thread.h"

#include "analyzer/model/Folding.h"
#include "analyzer/model/Induction.h"
#include "analyzer/model/Operands.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::proof {
namespace {

using model::Op;
using model::OpKind;
using model::Role;
using model::Space;
using model::Special;

// Past these a value becomes an unknown, which keeps the stack and the queries small.
constexpr unsigned kDeepestEvaluation = 600;
constexpr unsigned kDeepestTerm = 120;
constexpr unsigned kWidestValue = 8;

/// In a probe, one term stands for each thread's own value of a variable. It says nothing of another lane's.
bool isProbed(Term term) {
  bool found = false;
  smt::walk(term, [&](const smt::Node &node) {
    return !(found |= node.kind == smt::Kind::Opaque && node.value == kProbed);
  });
  return found;
}

} // namespace

Thread::Thread(Team &team, Term warp, Term lane)
    : team(team), warp(warp), lane(lane),
      index(team.terms.add(team.terms.scale(warp, model::kWarpSize), lane)), control(*this), counters(*this) {
}

Term Thread::unknown(OpId id, const Frame &frame, llvm::ArrayRef<Term> causes, unsigned traits,
                     std::optional<smt::Range> range) {
  llvm::SmallVector<Term, 8> identity{Term::constant(id), frame.key};
  llvm::append_range(identity, causes);
  return team.terms.opaque(kUnknown, identity,
                           range.value_or(model::SignedArithmetic::rangeOf(team.kernel.ops[id].width)),
                           traits);
}

Term Thread::valueOf(OpId id, const Frame &frame) {
  const Op &op = team.kernel.ops[id];
  if (op.kind == OpKind::Constant)
    return Term::constant(op.immediate);
  const uint32_t loop = op.block == kNone ? kNone : team.kernel.blocks[op.block].loop;
  const Frame *home = &frame;
  while (home != nullptr && home->loop != loop)
    home = home->parent;
  support::assertThat(home != nullptr, "a value leaves its loop through a phi");
  if (const auto known = values.find({id, home}); known != values.end())
    return known->second;
  const llvm::SaveAndRestore deeper(team.depth, team.depth + 1);
  Term value = team.depth > kDeepestEvaluation || team.refuter.isExhausted()
                   ? ownUnknown(id, *home, smt::kApproximate)
                   : compute(id, *home);
  if (!value.isConstant() && value.base->depth > kDeepestTerm)
    value = unknown(id, *home, value, smt::kApproximate, value.range());
  return values[{id, home}] = value;
}

Term Thread::compute(OpId id, const Frame &frame) {
  const Op &op = team.kernel.ops[id];
  switch (op.kind) {
  case OpKind::Argument: return input(id, team.inputs.argument(op.immediate, op.width));
  case OpKind::ObjectAddress: return Term::constant(team.inputs.addressOf(op.immediate));
  case OpKind::Special: return special(id, frame);
  case OpKind::Undefined: return ownUnknown(id, frame, smt::kApproximate);
  case OpKind::Phi:
    return model::loopCarrying(team.kernel, id) != kNone ? counters.valueOf(id, frame)
                                                         : control.choose(id, frame);
  case OpKind::InSpace: return inSpace(id, frame);
  case OpKind::Load: return load(id, frame);
  case OpKind::Shuffle:
  case OpKind::Vote:
  case OpKind::WarpReduce: return collective(id, frame);
  case OpKind::Barrier:
    // Block barriers are proved to be met by all threads in one frame.
    return valueOf(op[Role::Threads], frame).is(0) ? unknown(id, frame, {}, smt::kData)
                                                   : ownUnknown(id, frame, smt::kData);
  default: return op.is(model::kPure) ? function(id, frame) : ownUnknown(id, frame, smt::kData);
  }
}

Term Thread::function(OpId id, const Frame &frame) {
  const Op &op = team.kernel.ops[id];
  if (op.kind == OpKind::Select)
    if (const Term test = valueOf(op.condition(), frame); test.isConstant())
      return valueOf(op[test.isFalse() ? Role::Otherwise : Role::Then], frame);
  llvm::SmallVector<Term, 6> operands;
  for (const OpId operand : op.operands)
    operands.push_back(valueOf(operand, frame));
  if (op.kind == OpKind::Select)
    return team.terms.ite(operands[0], operands[1], operands[2]);
  if (op.is(model::kInteger) || op.kind == OpKind::PointerAdd || op.kind == OpKind::Float) {
    const Term a = operands.front();
    const Term b = operands.back();
    const unsigned from = team.kernel.ops[op.operands.front()].width;
    if (a.isConstant() && b.isConstant())
      if (const auto folded = op.kind == OpKind::Float ? foldFloat(op, from, a.offset, b.offset)
                                                       : foldInteger(op, from, a.offset, b.offset, 0))
        return Term::constant(*folded);
    const unsigned guesses = team.arithmetic.guesses();
    if (const std::optional<Term> result = team.arithmetic.compute(op, a, b);
        result && team.arithmetic.guesses() == guesses)
      return *result;
  }
  llvm::append_values(operands, Term::constant(op.immediate),
                      Term::constant((static_cast<int64_t>(op.kind) << 8) | op.mode));
  return team.terms.opaque(kFunction, operands, model::SignedArithmetic::rangeOf(op.width), smt::kData);
}

Term Thread::special(OpId id, const Frame &frame) {
  const auto which = team.kernel.ops[id].as<Special>();
  const model::Shape &block = team.inputs.block;
  const unsigned axis = model::axisOf(which);
  switch (model::xOf(which)) {
  case Special::ThreadX: {
    const int64_t pitch = axis == 0 ? 1 : axis == 1 ? block[0] : int64_t{block[0]} * block[1];
    const Term rest = team.terms.floorDiv(index, Term::constant(pitch));
    return block[axis] > 1 && pitch * block[axis] == team.size
               ? rest
               : team.terms.floorMod(rest, Term::constant(block[axis]));
  }
  case Special::Lane: return lane;
  case Special::BlockDimX:
  case Special::BlockX:
  case Special::GridDimX:
  case Special::DynamicSharedSize: return team.inputs.ofLaunch(which);
  case Special::Warp:
  case Special::Clock: return ownUnknown(id, frame, smt::kData);
  default: return unknown(id, team.frames.body(), {}, smt::kData, smt::Range::ofUnsigned(31));
  }
}

/// The run puts each buffer at an aligned address of its own, which is only a sample.
Term Thread::input(OpId id, Term value) {
  if (!team.kernel.ops[id].has(model::kPointer))
    return value;
  const Term slack = team.terms.opaque(kFunction, value, smt::Range::ofUnsigned(50));
  return team.terms.ite(team.terms.eq(value, {}), {}, team.terms.add(value, slack));
}

/// Up to the first race, threads that read one address in one frame get one value: every write to it is
/// ordered before both reads or after both. So a proof may take that for granted.
Term Thread::load(OpId id, const Frame &frame) {
  const Op &op = team.kernel.ops[id];
  const model::PointsTo &pointsTo = team.outline.pointsTo;
  const llvm::SmallBitVector &objects = pointsTo.objects(op.address());
  const auto isOwn = [&](unsigned number) {
    const model::MemoryObject &object = team.kernel.objects[number];
    return object.space == Space::Private || object.reserved ||
           (object.space == Space::Parameter && team.outline.isWritten(number));
  };
  if (op.isStrong())
    return ownUnknown(id, frame, smt::kData);
  if (op.size > kWidestValue || llvm::any_of(objects.set_bits(), isOwn))
    return ownUnknown(id, frame, smt::kApproximate);
  const auto narrowed = [&](Term bytes) {
    return op.width == 1 ? team.terms.ne(bytes, {}) : team.terms.toSigned(bytes, op.width);
  };
  if (const std::optional<model::Slot> slot = model::slotOf(team.kernel, id)) {
    const Term bytes = team.inputs.bytesOfStruct(slot->first, slot->second, op.size);
    return input(id, op.width < 8 * op.size ? narrowed(bytes) : bytes);
  }
  const Term address = valueOf(op.address(), frame);
  if (objects.count() == 1 && address.isConstant()) {
    const std::vector<uint8_t> &table = team.kernel.objects[objects.find_first()].contents;
    const int64_t offset = address.offset - team.inputs.addressOf(objects.find_first());
    if (int64_t bytes = 0; offset >= 0 && std::cmp_less_equal(offset + op.size, table.size())) {
      std::memcpy(&bytes, &table[offset], op.size);
      return narrowed(Term::constant(bytes));
    }
  }
  team.readsGlobalMemory |= pointsTo.mayBeGlobal(op.address());
  const bool isState = pointsTo.mayBeIn(op.address(), Space::Shared);
  return unknown(id, frame, address, smt::kData | (isState ? smt::kApproximate : 0));
}

Term Thread::collective(OpId id, const Frame &frame) {
  const Op &op = team.kernel.ops[id];
  const auto isGiven = [&](Role role, int64_t value) { return valueOf(op[role], frame).is(value); };
  if (team.size % model::kWarpSize != 0 || !isGiven(Role::Mask, -1))
    return ownUnknown(id, frame, smt::kData);
  Thread &all = team.warpOf(*this);
  const bool shuffles = op.kind == OpKind::Shuffle;
  const Term source = shuffles ? all.valueOf(op[Role::Lane], frame) : Term{};
  if (shuffles && (op.as<model::ShuffleMode>() != model::ShuffleMode::Index || dependsOn(source, all.lane) ||
                   isProbed(source) || !isGiven(Role::Clamp, model::kWarpSize - 1)))
    return ownUnknown(id, frame, smt::kData);
  team.trustedCollectives.insert(id);
  const Term value = all.valueOf(op.value(), frame);
  if (isProbed(value))
    return unknown(id, frame, warp, smt::kData);
  if (!shuffles)
    return unknown(id, frame, value, smt::kData);
  return team.thread(warp, team.terms.floorMod(source, Term::constant(model::kWarpSize)))
      .valueOf(op.value(), frame);
}

Term Thread::inSpace(OpId id, const Frame &frame) {
  const Op &op = team.kernel.ops[id];
  const model::PointsTo &pointsTo = team.outline.pointsTo;
  const llvm::SmallBitVector &objects = pointsTo.objects(op.input());
  if (objects.none() && op.as<Space>() == Space::Shared)
    return smt::kFalse;
  if (objects.count() == 1 && !pointsTo.mayBeGlobal(op.input()))
    return Term::constant(team.kernel.objects[objects.find_first()].space == op.as<Space>() ? 1 : 0);
  return function(id, frame);
}

} // namespace warpcheck::proof
