#include "analyzer/frontend/ptx/Instructions.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::ptx {
namespace {

using model::BulkMode;
using model::CopyGroup;
using model::OpKind;
using model::Ordering;

void lowerArrive(Step &step) {
  Emitter &emitter = step.emitter;
  const bool expects = step.has("expect_tx");
  Value count = !expects && step.operandCount() > 2 ? step.in(2, 32) : emitter.constant(32, 1);
  step.out(emitter.emit({.kind = OpKind::MbarrierArrive,
                         .width = 64,
                         .mode = modeOf(step.has("arrive_drop")),
                         .ordering = step.ordering(Ordering::Release),
                         .scope = step.scope(model::Scope::Block),
                         .immediate = step.has("noComplete") ? model::kMustNotComplete : 0},
                        {step.address(1), count, expects ? step.in(2, 32) : emitter.constant(32, 0)}));
}

void lowerWait(Step &step) {
  const bool byParity = step.has("parity");
  step.out(step.emitter.emit({.kind = OpKind::MbarrierWait,
                              .width = 1,
                              .mode = modeOf(byParity),
                              .ordering = step.ordering(Ordering::Acquire),
                              .scope = step.scope(model::Scope::Block)},
                             {step.address(1), step.in(2, byParity ? 32 : 64)}));
}

/// Zeros fill what a shorter source leaves, or all of it under the predicate that ignores the source.
void lowerOrdinaryCopy(Step &step) {
  Emitter &emitter = step.emitter;
  llvm::SmallVector<Value, 4> operands{step.address(0), step.address(1), step.in(2, 32)};
  if (step.operandCount() > (step.has("L2::cache_hint") ? 4U : 3U)) {
    Value given = step.in(3, 0);
    operands.push_back(Emitter::widthOf(given) == 1
                           ? emitter.select(given, emitter.constant(32, 0), operands[2])
                           : emitter.resize(given, 32));
  }
  emitter.emit({.kind = OpKind::AsyncCopy, .flags = model::kSharedSpace}, operands);
}

void lowerBulkCopy(Step &step) {
  Emitter &emitter = step.emitter;
  const bool isTensor = step.has("tensor");
  size_t next = 2;
  Value bytes = isTensor ? emitter.constant(32, step.choice({"tile::gather4", "tile::scatter4"}) ? -4 : -1)
                         : step.in(next++, 32);
  const bool signals = step.operand(next).kind == Operand::Kind::Address;
  Value mbarrier = signals ? step.address(next++) : emitter.constant(32, 0);
  if (step.operand(next).kind == Operand::Kind::Vector) // the offsets of im2col
    ++next;
  Value mask =
      step.has("multicast::cluster") ? emitter.resize(step.in(next, 16), 32) : emitter.constant(32, 0);
  emitter.emit({.kind = OpKind::BulkCopy,
                .mode = modeOf(!isTensor ? BulkMode::Linear
                               : signals ? BulkMode::TensorLoad
                                         : BulkMode::TensorStore),
                .ordering = step.has("reduce") ? Ordering::Relaxed : Ordering::Plain,
                .immediate = pairVariant(step)},
               {step.address(0), step.address(1), bytes, mbarrier, mask});
}

} // namespace

void lowerMbarrier(Step &step) {
  Emitter &emitter = step.emitter;
  if (step.has("init")) {
    emitter.emit({.kind = OpKind::MbarrierInit}, {step.address(0), step.in(1, 32)});
  } else if (step.has("inval")) {
    emitter.emit({.kind = OpKind::MbarrierInvalidate}, step.address(0));
  } else if (step.choice({"arrive", "arrive_drop"})) {
    lowerArrive(step);
  } else if (step.choice({"test_wait", "try_wait"})) {
    lowerWait(step);
  } else if (step.choice({"expect_tx", "complete_tx"})) {
    Value bytes = emitter.binary(OpKind::Mul, step.in(1, 32), step.has("expect_tx") ? 1 : -1);
    emitter.emit({.kind = OpKind::MbarrierExpect}, {step.address(0), bytes});
  } else if (step.has("pending_count")) {
    lowerOpaque(step);
  } else {
    lowerUnmodelled(step);
  }
}

void lowerAsyncCopy(Step &step) {
  Emitter &emitter = step.emitter;
  const uint8_t group = modeOf(step.has("bulk") ? CopyGroup::Bulk : CopyGroup::Ordinary);
  if (step.has("prefetch"))
    return;
  if (step.has("commit_group"))
    emitter.emit({.kind = OpKind::AsyncCommit, .mode = group});
  else if (step.has("wait_group"))
    emitter.emit(
        {.kind = OpKind::AsyncWait, .mode = group, .immediate = step.has("read") ? model::kSourceOnly : 0},
        step.in(0, 32));
  else if (step.has("wait_all"))
    emitter.emit({.kind = OpKind::AsyncWait, .mode = group, .immediate = model::kCommitsFirst},
                 emitter.constant(32, 0));
  else if (step.has("mbarrier"))
    emitter.emit({.kind = OpKind::AsyncArrive, .mode = modeOf(step.has("noinc"))}, step.address(0));
  else if (step.has("bulk"))
    lowerBulkCopy(step);
  else
    lowerOrdinaryCopy(step);
}

/// The answer to a request for more work arrives as a bulk copy does.
void lowerLaunchControl(Step &step) {
  constexpr int64_t kAnswerBytes = 16;
  Emitter &emitter = step.emitter;
  if (step.has("try_cancel"))
    emitter.emit({.kind = OpKind::BulkCopy},
                 {step.address(0), emitter.constant(64, 0), emitter.constant(32, kAnswerBytes),
                  step.address(1), emitter.constant(32, step.has("multicast::cluster::all") ? -1 : 0)});
  else
    lowerOpaque(step);
}

void lowerGridDependency(Step &step) {
  step.emitter.emit({.kind = step.has("wait") ? OpKind::GridWait : OpKind::GridTrigger});
}

void lowerAsyncStore(Step &step) {
  const auto bytes = static_cast<uint32_t>(step.elements(1).size() * step.type().width / 8);
  step.emitter.emit({.kind = OpKind::AsyncStore,
                     .ordering = step.opcode() == "red" ? Ordering::Relaxed : Ordering::Plain,
                     .size = bytes},
                    {step.address(0), step.address(2)});
}

} // namespace warpcheck::ptx
