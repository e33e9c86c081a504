#pragma once

#include "analyzer/simt/exec/Accesses.h"
#include "analyzer/simt/exec/Mbarriers.h"
#include "analyzer/simt/exec/TensorMaps.h"

namespace warpcheck::simt {

/// Asynchronous copies.
///
/// A copy can land at any time between its issue and the wait that covers it. So its accesses are logged at
/// the issue, and count as in flight for each thread until that thread's clock holds the covering group or
/// phase. Its bytes are counted at the issue too: no wait can end sooner for that, since the phase's clock is
/// all that a waiter gains.
class AsyncOperations : RunPart {
public:
  AsyncOperations(const RunPart &run, Choices &choices, Targets &targets, Accesses &accesses,
                  Mbarriers &mbarriers, const TensorMaps &maps)
      : RunPart(run), choices(choices), targets(targets), accesses(accesses), mbarriers(mbarriers),
        maps(maps), commitsOf(warps.size() * kWarpSize) {}

  /// Gives the lanes that go on. With `forcing`, nothing else can move, so tests that need not succeed fail.
  LaneMask useMbarrier(Warp &warp, const Strand &strand, OpId id, bool forcing);
  void copyAsync(Warp &warp, const Strand &strand, OpId id);
  void closeCopyGroups(const Warp &warp, const Strand &strand, OpId id);

  /// Counts the operations on mbarriers that went through unforced.
  uint64_t completions() const { return completed; }

private:
  struct Transfer {
    int64_t size = 0;
    std::optional<Term> unsizedMap;
    const Mbarrier *barrier = nullptr;
    uint32_t phase = 0;
  };

  bool transfer(const Warp &warp, OpId id, unsigned lane);
  Transfer measure(const Warp &warp, OpId id, unsigned lane);
  void recordTransfer(const Warp &warp, OpId id, unsigned lane, Role side, Term address,
                      const Transfer &moved);

  Choices &choices;
  Targets &targets;
  Accesses &accesses;
  Mbarriers &mbarriers;
  const TensorMaps &maps;
  std::vector<std::array<std::vector<Time>, 2>> commitsOf; ///< by thread and model::CopyGroup
  uint64_t completed = 0;
};

} // namespace warpcheck::simt
