#include "analyzer/frontend/ptx/Instructions.h"

namespace warpcheck::ptx {
namespace {

using model::BarrierMode;
using model::OpKind;
using model::ShuffleMode;

/// The forms without `.sync` take no mask.
Value memberMask(Step &step, size_t index) {
  return step.has("sync") ? step.in(index, 32) : step.emitter.emit({.kind = OpKind::ActiveMask, .width = 32});
}

/// Whether the source lane of a shuffle is within its segment.
Value shuffleInRange(Emitter &emitter, ShuffleMode mode, Value selector, Value clamp) {
  Value lane = emitter.special(model::Special::Lane);
  Value segment = emitter.binary(OpKind::And, emitter.binary(OpKind::LShr, clamp, 8), 31);
  Value within = emitter.binary(OpKind::Xor, segment, 31);
  Value first = emitter.binary(OpKind::And, lane, segment);
  Value bound = emitter.binary(OpKind::Or, first, emitter.binary(OpKind::And, clamp, within));
  selector = emitter.binary(OpKind::And, selector, 31);
  if (mode == ShuffleMode::Up)
    return emitter.binary(OpKind::SLe, bound, emitter.binary(OpKind::Sub, lane, selector));
  Value source = mode == ShuffleMode::Index
                     ? emitter.binary(OpKind::Or, first, emitter.binary(OpKind::And, selector, within))
                     : emitter.binary(mode == ShuffleMode::Down ? OpKind::Add : OpKind::Xor, lane, selector);
  return emitter.binary(OpKind::SLe, source, bound);
}

void lowerBlockBarrier(Step &step) {
  Emitter &emitter = step.emitter;
  // In the order of BarrierMode.
  const auto mode =
      static_cast<BarrierMode>(step.choice({"sync", "arrive", "and", "or", "popc"}).value_or(0));
  const bool reduces = mode >= BarrierMode::And;
  const size_t first = reduces ? 1 : 0;
  const bool counted = step.operandCount() > (reduces ? 3 : 1);
  llvm::SmallVector<Value, 3> operands{step.in(first, 32),
                                       counted ? step.in(first + 1, 32) : emitter.constant(32, 0)};
  model::Op op{.kind = OpKind::Barrier, .mode = modeOf(mode)};
  // No PTX has this modifier: it marks what __syncthreads() and its reductions become.
  if (step.has("syncthreads"))
    op.flags = model::kAligned;
  // Libraries use the intrinsic for a plain barrier of the block.
  if (step.opcode() == "barrier" && !step.has("aligned") && !step.has("intrinsic"))
    op.immediate = model::kMeetsAnywhere;
  if (reduces) {
    op.width = mode == BarrierMode::Count ? 32 : 1;
    operands.push_back(step.in(step.operandCount() - 1, 1));
  }
  Value result = emitter.emit(op, operands);
  if (reduces)
    step.out(result);
}

} // namespace

void lowerBarrier(Step &step) {
  if (step.has("warp")) {
    step.emitter.emit({.kind = OpKind::WarpSync}, step.in(0, 32));
  } else if (step.has("cluster")) {
    const bool waits = step.has("wait");
    step.emitter.emit({.kind = waits ? OpKind::ClusterWait : OpKind::ClusterArrive,
                       .ordering = step.ordering(waits ? model::Ordering::Acquire : model::Ordering::Release),
                       .scope = model::Scope::Cluster});
  } else {
    lowerBlockBarrier(step);
  }
}

void lowerShuffle(Step &step) {
  const auto mode = static_cast<ShuffleMode>(step.choice({"idx", "up", "down", "bfly"}).value_or(0));
  Value selector = step.in(2, 32);
  Value clamp = step.in(3, 32);
  Value value = step.emitter.emit({.kind = OpKind::Shuffle,
                                   .width = 32,
                                   .mode = modeOf(mode),
                                   .flags = static_cast<uint8_t>(step.type().isFloat ? model::kFloat : 0)},
                                  {memberMask(step, 4), step.in(1, 32), selector, clamp});
  step.out(value, [&] { return shuffleInRange(step.emitter, mode, selector, clamp); });
}

void lowerVote(Step &step) {
  // In the order of model::VoteMode.
  const uint8_t mode = step.choice({"all", "any", "uni", "ballot"}).value_or(0);
  const uint8_t width = step.has("ballot") ? 32 : 1;
  step.out(step.emitter.emit({.kind = OpKind::Vote, .width = width, .mode = mode},
                             {memberMask(step, 2), step.in(1, 1)}));
}

void lowerMatch(Step &step) {
  Emitter &emitter = step.emitter;
  Value mask = step.in(2, 32);
  Value peers = emitter.emit({.kind = OpKind::MatchAny, .width = 32},
                             {mask, step.in(1, std::min<unsigned>(step.type().width, 64))});
  if (step.has("any")) {
    step.out(peers);
    return;
  }
  Value live = emitter.emit({.kind = OpKind::Vote, .width = 32, .mode = modeOf(model::VoteMode::Ballot)},
                            {mask, emitter.constant(1, 1)});
  Value all = emitter.binary(OpKind::Eq, peers, live);
  step.out(emitter.select(all, live, emitter.constant(32, 0)), [&] { return all; });
}

void lowerWarpReduce(Step &step) {
  step.out(step.emitter.emit({.kind = OpKind::WarpReduce, .width = 32, .mode = modeOf(atomicOpOf(step))},
                             {step.in(2, 32), step.in(1, 32)}));
}

void lowerElect(Step &step) {
  Emitter &emitter = step.emitter;
  Value mask = step.in(1, 32);
  Value elected = emitter.emit({.kind = OpKind::Elect, .width = 1}, mask);
  Value reversed = emitter.emit({.kind = OpKind::BitReverse, .width = 32}, mask);
  step.out(emitter.emit({.kind = OpKind::LeadingZeros, .width = 32}, reversed), [&] { return elected; });
}

void lowerActiveMask(Step &step) { step.out(step.emitter.emit({.kind = OpKind::ActiveMask, .width = 32})); }

} // namespace warpcheck::ptx
