#pragma once

#include "analyzer/simt/exec/Accesses.h"
#include "analyzer/simt/exec/Mbarrier.h"

#include <map>

namespace warpcheck::simt {

/// Mbarriers and asynchronous copies.
///
/// A copy can land at any time between its issue and the wait that covers it. So its accesses are logged at
/// the issue, and count as in flight for each thread until that thread's clock holds the covering group or
/// phase. Its bytes are counted at the issue too: no wait can end sooner for that, since the phase's clock is
/// all that a waiter gains.
class AsyncOperations : RunPart {
public:
  /// With `peeksFail`, an mbarrier test that no loop repeats finds the phase still open.
  AsyncOperations(const RunPart &run, Choices &choices, MemoryOrder &order, Targets &targets,
                  Accesses &accesses, bool peeksFail)
      : RunPart(run), choices(choices), order(order), targets(targets), accesses(accesses),
        peeksFail(peeksFail), commitsOf(warps.size() * kWarpSize) {}

  /// Gives the lanes that go on. With `forcing`, nothing else can move, so tests that need not succeed fail.
  LaneMask useMbarrier(Warp &warp, const Strand &strand, OpId id, bool forcing);
  void copyAsync(Warp &warp, const Strand &strand, OpId id);
  void closeCopyGroups(const Warp &warp, const Strand &strand, OpId id);
  /// Null if none has been initialized there.
  Mbarrier *mbarrierAt(int64_t address);
  /// Counts the operations on mbarriers that went through unforced.
  uint64_t completions() const { return completed; }

private:
  std::optional<Term> operateMbarrier(Warp &warp, OpId id, unsigned lane, int64_t address, bool forcing);
  std::optional<Term> waitOnMbarrier(Warp &warp, OpId id, Mbarrier &barrier, const Mbarrier::Actor &actor,
                                     bool forcing);
  bool transfer(Warp &warp, OpId id, unsigned lane, int64_t mbarrier);
  void recordTransfer(Warp &warp, OpId id, unsigned lane, Role side, Term address, int64_t size,
                      const Mbarrier *barrier, uint32_t phase);
  void noteRemoteUse(Moment moment, int64_t address);

  Choices &choices;
  MemoryOrder &order;
  Targets &targets;
  Accesses &accesses;
  bool peeksFail;
  std::map<int64_t, std::unique_ptr<Mbarrier>> mbarriers;
  std::vector<std::array<std::vector<Time>, 2>> commitsOf; ///< by thread and model::CopyGroup
  uint64_t completed = 0;
};

} // namespace warpcheck::simt
