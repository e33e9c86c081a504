#include "analyzer/simt/exec/Deadlock.h"

#include "analyzer/model/Induction.h"

namespace warpcheck::simt {
namespace {

/// A lane that waits on an mbarrier would come once that wait ends, unless it has left the collective behind.
bool mayStillCome(const model::Kernel &kernel, const model::Op &wait, const model::Op &collective) {
  const auto loops = model::loopsAround(kernel, collective.block);
  return wait.is(model::kUsesMbarrier) &&
         (wait.block <= collective.block ||
          (!loops.empty() && kernel.loops[loops.front()].contains(wait.block)));
}

} // namespace

End Deadlock::explain() {
  std::vector<Stuck> stuck;
  for (Warp &warp : warps)
    for (const Parked &parked : warp.parked) {
      if (parked.op == kNone) {
        ledger.record(Reason::EndlessLoop, kernel.blocks[parked.strand.block].site,
                      "a loop polls a flag that the run never saw change");
        return End::EndlessPoll;
      }
      stuck.push_back({&warp, {parked.op, warp.thread(firstLane(parked.strand.lanes)), parked.since}});
    }
  if (stuck.empty()) {
    ledger.record(Reason::Unmodelled, kNone, "control flow in which threads are lost");
    return End::LostThreads;
  }
  // A warp that cannot meet holds up everything else, and an mbarrier holds up the barriers after it.
  if (const std::optional<Mismatch> mismatch = findStuckCollective(stuck))
    observer.mismatched(*mismatch);
  else if (const auto cause = findStuckMbarrier(stuck))
    observer.violated(cause->first, cause->second);
  else
    observer.mismatched(findStuckBarrier(stuck));
  return End::AtFault;
}

std::optional<Mismatch> Deadlock::findStuckCollective(llvm::ArrayRef<Stuck> stuck) {
  for (const auto &[warp, waiting] : stuck) {
    if (!kernel.ops[waiting.op].is(model::kWarpCollective))
      continue;
    const LaneMask members = collectives.membersOf(*warp, waiting.op, waiting.thread % kWarpSize);
    for (const Parked &parked : warp->parked)
      for (const unsigned lane : EachLane{parked.strand.lanes & members})
        if (!mayStillCome(kernel, kernel.ops[parked.op], kernel.ops[waiting.op]) &&
            (parked.op != waiting.op || collectives.membersOf(*warp, parked.op, lane) != members))
          return Mismatch{
              Mismatch::Kind::OtherBarrier, waiting, {parked.op, warp->thread(lane), parked.since}};
  }
  return std::nullopt;
}

std::optional<std::pair<Violation, int64_t>> Deadlock::findStuckMbarrier(llvm::ArrayRef<Stuck> stuck) {
  std::optional<std::pair<Violation, int64_t>> cause;
  for (const auto &[warp, moment] : stuck) {
    const Op &op = kernel.ops[moment.op];
    if (!op.is(model::kUsesMbarrier))
      continue;
    const int64_t address = choices.pin(*warp, moment.op, Role::Mbarrier, moment.thread % kWarpSize);
    const Mbarrier *barrier = mbarriers.at(address);
    Violation violation = barrier && op.kind == OpKind::MbarrierWait
                              ? barrier->diagnose(moment)
                              : Violation{Fault::NeverInitialized, moment};
    // Faults are listed with causes before their effects.
    if (!cause || violation.fault < cause->first.fault)
      cause.emplace(std::move(violation), address);
  }
  return cause;
}

Mismatch Deadlock::findStuckBarrier(llvm::ArrayRef<Stuck> stuck) {
  for (const Stuck &each : stuck)
    if (kernel.ops[each.moment.op].kind == OpKind::AsyncWait)
      return {Mismatch::Kind::PartOfWarpgroup, each.moment, each.moment};
  const auto &[warp, first] = stuck.front();
  for (const Stuck &other : stuck)
    if (other.moment.op != first.op)
      return {Mismatch::Kind::OtherBarrier, first, other.moment};
  const bool counts = kernel.ops[first.op].has(Role::Threads);
  return {Mismatch::Kind::WrongCount, first, stuck.back().moment,
          counts ? choices.pin(*warp, first.op, Role::Threads, first.thread % kWarpSize) : 0};
}

} // namespace warpcheck::simt
