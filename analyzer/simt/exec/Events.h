#pragma once

#include "analyzer/simt/exec/Clock.h"

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <vector>

namespace warpcheck::simt {

class Warps;

/// Why a run is over. It cannot end without one of these.
enum class End : uint8_t {
  Finished,
  Trapped,
  AtFault, ///< the observer ruled that nothing after it can be believed
  OutOfBudget,
  EndlessLoop, ///< no input was found that leaves a loop
  EndlessPoll, ///< a loop waits for a flag that nothing changes
  LostThreads, ///< threads are alive, and neither ready nor waiting
};

/// Some lanes of one warp at a barrier.
struct Arrival {
  uint32_t warp;
  LaneMask lanes;
  Moment moment;
};

/// Two threads that should meet, and do not.
struct Mismatch {
  enum class Kind : uint8_t {
    OtherBarrier,    ///< `other` waits somewhere else
    Skipped,         ///< `other` went past and worked on
    OtherIteration,  ///< `other` is at the same barrier, having skipped it before
    WrongCount,      ///< a named barrier gets more or fewer threads than it counts
    NotInOwnMask,    ///< a lane calls a collective whose mask lacks it
    NoSuchBarrier,   ///< a barrier's number is past the last
    UnevenCount,     ///< its count is no multiple of the warp size
    PartOfWarp,      ///< `other` goes round an instruction that needs the whole warp
    PartOfWarpgroup, ///< a product that `waiting` waits for is not issued by all four warps
  };

  Kind kind;
  Moment waiting;
  Moment other;
  int64_t expected = 0; ///< the count or the number of a named barrier, or the mask
};

enum class Fault : uint8_t {
  NeverInitialized,
  InitNotVisible,
  UsedAfterInvalidation,
  BytesDiffer,
  ExcessBytes,
  MissingArrivals,
  ExcessArrivals,
  WaitNeverEnds,
  EarlyWait,
  MissedPhase,
  CountOutOfRange,
  MisalignedCopy,
  MissingProxyFence,
  PeerMayHaveExited,
  PeerMayNotHaveStarted,
  MbarrierOverwritten,
  MustNotComplete,
  RemoteWait,
  ForeignMbarrier,
  SecondClusterArrival,
  MisalignedTensorCopy,
  RefilledUnderLoad,
  BadAllocation,
  LateAllocation,
  TensorMemoryExhausted,
  NotAllocated,
  NeverFreed,
  // Breaches that libraries commit on purpose, and that hardware has not been seen to punish.
  UnfencedCopy,
  CarriedStore,
  ExitUnderCopy,
  MissingThreadSyncFence,
  IdleWaitMissesPhase,
};

inline bool isAdvisory(Fault fault) { return fault >= Fault::UnfencedCopy; }

/// The state of an mbarrier in one phase.
struct PhaseCounts {
  uint32_t phase = 0;
  int64_t expectedArrivals = 0;
  int64_t arrivals = 0;
  int64_t expectedBytes = 0;
  int64_t deliveredBytes = 0;
};

/// A broken rule of an mbarrier, a cluster, a bulk copy or tensor memory.
struct Violation {
  Fault fault;
  Moment at;
  std::vector<Moment> related;
  std::optional<PhaseCounts> counts;
};

enum class Ruling : uint8_t {
  GoOn,
  Regroup, ///< at a block barrier: only the threads that are furthest behind pass, until they catch up
  Stop,
};

/// Hears what happens in a run, beside what the trace records. The run draws no conclusion itself.
class Observer {
public:
  Observer() = default;
  Observer(const Observer &) = delete;
  Observer &operator=(const Observer &) = delete;
  virtual ~Observer() = default;

  /// All live threads of a block wait at barrier 0, though perhaps at different places.
  virtual Ruling blockMet(const Warps &warps, uint32_t rank, llvm::ArrayRef<Arrival> arrivals) = 0;
  virtual Ruling mismatched(const Mismatch &mismatch) = 0;
  virtual Ruling violated(const Violation &violation, int64_t address) = 0;
  /// The trace's accesses are about to be forgotten, since all that follows is ordered after them.
  virtual void intervalEnded() = 0;
  virtual Ruling allExited() = 0;
  virtual void runEnded(End end) = 0;
};

} // namespace warpcheck::simt
