#include "analyzer/unwritten/Search.h"

#include "analyzer/unwritten/Meetings.h"

namespace warpcheck::unwritten {
namespace {

using State = Thread::State;

/// Setting up a register or a private byte is that much cheaper than an operation.
constexpr uint64_t kSetUpsPerStep = 4;

} // namespace

bool Search::allows(uint64_t stepsOfRun, model::SiteId site) {
  const double used = static_cast<double>(steps + (stepsOfRun * shares)) / options.budget;
  return ledger.allows(model::limits::kTaintSteps, static_cast<uint64_t>(used), site);
}

Search::End Search::runInterval(Block &block, llvm::MutableArrayRef<Thread> threads) {
  for (size_t first = 0; first < threads.size(); first += model::kWarpSize) {
    const auto lanes = threads.slice(first).take_front(model::kWarpSize);
    do {
      for (Thread &lane : lanes) {
        while (lane.state == State::Running && allows(block.steps))
          lane.advance();
        if (lane.state == State::Unfollowed)
          ledger.record(model::Reason::WritesUnfollowed, kernel.ops[lane.current()].site);
        if (lane.state != State::Meeting && lane.state != State::Exited)
          return lane.state == State::Invalid ? End::Invalid : End::Stopped;
      }
    } while (meetInWarp(kernel, lanes));
  }
  return End::Interval;
}

std::optional<std::vector<Leak>> Search::run(const Inputs &inputs, size_t runsLeft) {
  shares = runsLeft;
  Block block{kernel, inputs, sides, ledger, Memory(kernel, inputs)};
  const uint32_t count = model::volumeOf(inputs.block);
  std::vector<Leak> leaks;
  block.steps = count * (kernel.ops.size() + block.memory.bytesPerThread()) / kSetUpsPerStep;
  if (!allows(block.steps))
    return leaks;
  std::vector<Thread> threads;
  threads.reserve(count);
  for (uint32_t index = 0; index < count; ++index)
    threads.emplace_back(block, index);
  End end = End::Interval;
  for (uint32_t exited = 0; exited != count && block.memory.canGiveGarbage() &&
                            (end = runInterval(block, threads)) == End::Interval;) {
    const uint32_t exitedBefore = std::exchange(
        exited, llvm::count_if(threads, [](const Thread &thread) { return thread.state == State::Exited; }));
    // Threads that wait at different barriers have not all done what comes before the read.
    if (exited != count && !meetInBlock(kernel, threads)) {
      ledger.record(model::Reason::WritesUnfollowed);
      break;
    }
    block.memory.endInterval();
    for (const Use &use : std::exchange(block.uses, {}))
      if (const UnwrittenRead &read = block.memory.reads[use.read];
          !read.isVoid &&
          llvm::none_of(leaks, [&](const Leak &leak) { return leak.read.object == read.object; }))
        leaks.push_back({read, use, inputs, block.memory.writeBefore(read), exitedBefore});
  }
  steps += block.steps;
  return end == End::Invalid ? std::nullopt : std::optional(leaks);
}

} // namespace warpcheck::unwritten
