#include "analyzer/unwritten/Meetings.h"

#include "analyzer/model/Folding.h"

#include <llvm/Support/MathExtras.h>

namespace warpcheck::unwritten {
namespace {

using model::Op;
using model::OpKind;
using model::Role;

bool isMeeting(const Thread &thread) { return thread.state == Thread::State::Meeting; }

Value shuffle(const Op &op, llvm::ArrayRef<Thread> lanes, uint32_t present, unsigned lane) {
  const Thread &own = lanes[lane];
  const Value &selector = own[op[Role::Lane]];
  const unsigned source =
      model::sourceLane(op.as<model::ShuffleMode>(), lane, selector.bits, own[op[Role::Clamp]].bits);
  if ((present >> source & 1U) == 0)
    return data();
  Value result = lanes[source][op.value()];
  if (selector.isData)
    result.garbage = kNone;
  return result.absorb(selector);
}

Value collect(const Op &op, llvm::ArrayRef<Thread> lanes, uint32_t present, unsigned lane) {
  if (op.kind == OpKind::Shuffle)
    return shuffle(op, lanes, present, lane);
  const uint32_t members = present & static_cast<uint32_t>(lanes[lane][op[Role::Mask]].bits);
  if (op.kind == OpKind::Elect)
    return {std::cmp_equal(std::countr_zero(members), lane) ? 1 : 0};
  Value result;
  uint32_t ballot = 0;
  for (unsigned other = 0; other < lanes.size() && op.has(Role::Value); ++other)
    if ((members >> other & 1U) != 0) {
      result.absorb(lanes[other][op.value()]);
      ballot |= lanes[other][op.value()].bits != 0 ? 1U << other : 0;
    }
  if (op.kind != OpKind::Vote)
    return op.kind == OpKind::MatchAny ? data(llvm::SignExtend64(members, 32)) : result.absorb(data());
  switch (op.as<model::VoteMode>()) {
  case model::VoteMode::All: result.bits = ballot == members ? 1 : 0; break;
  case model::VoteMode::Any: result.bits = ballot != 0 ? 1 : 0; break;
  case model::VoteMode::Uniform: result.bits = ballot == 0 || ballot == members ? 1 : 0; break;
  // The bits of lanes with garbage can still be masked off.
  case model::VoteMode::Ballot:
    return {.bits = llvm::SignExtend64(ballot, 32), .isData = result.isData || result.isGarbage()};
  }
  return result;
}

} // namespace

bool meetInWarp(const model::Kernel &kernel, llvm::MutableArrayRef<Thread> lanes) {
  const Thread *hindmost = nullptr;
  for (const Thread &lane : llvm::make_filter_range(lanes, isMeeting))
    if (kernel.ops[lane.current()].kind != OpKind::Barrier &&
        (hindmost == nullptr || lane.place() < hindmost->place()))
      hindmost = &lane;
  if (hindmost == nullptr)
    return false;
  const OpId id = hindmost->current();
  uint32_t present = 0;
  for (const auto [number, lane] : llvm::enumerate(lanes))
    present |= isMeeting(lane) && lane.current() == id ? 1U << number : 0;
  for (const auto [number, lane] : llvm::enumerate(lanes))
    if ((present >> number & 1U) != 0)
      lane.resume(collect(kernel.ops[id], lanes, present, number));
  return true;
}

bool meetInBlock(const model::Kernel &kernel, llvm::MutableArrayRef<Thread> threads) {
  auto waiting = llvm::make_filter_range(threads, isMeeting);
  const OpId id = waiting.begin()->current();
  const Op &op = kernel.ops[id];
  const auto mode = op.as<model::BarrierMode>();
  Value result;
  int64_t count = 0;
  for (const Thread &thread : waiting) {
    if (thread.current() != id || thread[op[Role::Threads]].bits != 0 || mode == model::BarrierMode::Arrive)
      return false;
    ++count;
    if (op.has(Role::Value))
      result.absorb(thread[op.value()]).bits += thread[op.value()].bits != 0 ? 1 : 0;
  }
  if (mode != model::BarrierMode::Count)
    result.bits = (mode == model::BarrierMode::And ? result.bits == count : result.bits != 0) ? 1 : 0;
  for (Thread &thread : threads)
    if (isMeeting(thread))
      thread.resume(result);
  return true;
}

} // namespace warpcheck::unwritten
