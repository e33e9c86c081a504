#pragma once

#include "analyzer/simt/exec/Clock.h"
#include "analyzer/simt/plan/Plan.h"

#include <llvm/ADT/MapVector.h>
#include <map>

namespace warpcheck::simt {

/// The iteration numbers of the enclosing loops, outermost first.
using Iterations = std::array<uint16_t, 4>;

enum class Completion : uint8_t {
  Immediate,
  CopyGroup, ///< cp.async
  BulkGroup,
  Transaction, ///< with a phase of an mbarrier, a warpgroup's group of products, or a warp's wait for tensor
               ///< memory
  Commit,      ///< tcgen05: with the arrival of the thread's next commit
};

/// The bytes that an access touches, as sorted and disjoint half-open ranges from its address.
using Footprint = std::vector<std::pair<int32_t, int32_t>>;

/// One warp's access to one shared object.
struct Access {
  OpId op = kNone;
  uint32_t firstThread = 0; ///< threads are numbered through the cluster, in whole warps
  LaneMask lanes = 0;
  Time time = 0;
  uint32_t object = 0;
  uint32_t size = 0;
  bool writes = false;
  Completion completion = Completion::Immediate;
  Iterations iterations{};
  uint32_t slot = 0; ///< of the mbarrier, and
  uint32_t phase = 0;
  Lanes address;
  Lanes guard;
  std::optional<Lanes> value;
  std::optional<std::vector<Lanes>> determinants; ///< of a value that is not computed
  std::shared_ptr<const WarpClocks> clocks;
  /// One lane stands for a unit that works on its own: a bulk copy, a product, or anything in tensor memory.
  bool isWide = false;
  std::shared_ptr<const Footprint> footprint; ///< null if it touches all of its `size`
  std::optional<Term> unsizedMap; ///< of a tensor copy whose size is inferred once the run is over
};

/// A fence that matters only between two accesses that are ordered already.
struct FenceMark {
  model::FenceMode mode;
  LaneMask lanes;
  Time time;
  std::shared_ptr<const WarpClocks> clocks;
};

/// A deciding branch, a jump or a synchronization that some lanes of a warp went through.
struct Step {
  OpId op = kNone;
  BlockId branch = kNone;
  LaneMask lanes = 0;
  LaneMask taken = 0;
  Time time = 0;
  Iterations iterations{};
};

/// A thread's copies that were issued before `issuedBefore` are done once `slot` of a clock reaches `time`.
struct Landing {
  Completion completion;
  Time issuedBefore;
  uint32_t slot;
  Time time;
};

/// What a block has left behind, as far as its threads have exited.
struct Departure {
  Clock seen;
  Clock outlasts; ///< what the block has waited for without acquiring it
  model::SiteId site = kNone;
};

/// The events of a run that verdicts are drawn from.
struct Trace {
  Time now = 1;
  uint32_t threadsPerBlock = 0;         ///< rounded up to whole warps
  std::vector<Access> accesses;         ///< since the last time that they were all checked and ordered
  std::vector<std::vector<Step>> steps; ///< by warp
  std::vector<std::shared_ptr<const WarpClocks>> clocks; ///< by warp, now
  std::vector<std::vector<Landing>> landings;            ///< by thread
  std::vector<std::vector<FenceMark>> fences;            ///< by warp
  std::vector<Time> lastAccesses;                        ///< by warp
  std::vector<Time> blockBarriers;
  std::map<int64_t, Moment>
      mbarrierWrites; ///< by the address of each valid mbarrier, any other write to its bytes
  llvm::MapVector<uint32_t, Time> unmodelled; ///< by thread, when it first did something that the model lacks
  llvm::DenseSet<OpId> elsewhere;    ///< accesses that turned out to touch no shared memory that is judged
  std::vector<Departure> departures; ///< by rank
  std::vector<std::pair<Moment, int64_t>> remoteUses; ///< of other blocks' mbarriers

  const ClockRef &clockOf(uint32_t thread) const { return (*clocks[thread / kWarpSize])[thread % kWarpSize]; }

  /// Such an operation could have ordered the access, or changed what its address was read from.
  bool followsUnmodelled(const Access &access, unsigned lane) const {
    return llvm::any_of(unmodelled, [&](const auto &first) {
      return first.second < access.time && Moment{kNone, first.first, first.second}.isVisibleTo(
                                               access.firstThread + lane, *(*access.clocks)[lane]);
    });
  }

  /// Whether a lane's access is over for `observer`, who has `clock` at time `at`.
  bool isOver(const Access &access, unsigned lane, uint32_t observer, const Clock &clock, Time at) const {
    const uint32_t thread = access.firstThread + lane;
    if (access.completion == Completion::Immediate)
      return observer == thread || clock[thread] >= access.time;
    if (access.completion == Completion::Transaction)
      return clock[access.slot] > access.phase;
    for (const Landing &landing : llvm::reverse(landings[thread])) {
      if (landing.completion != access.completion)
        continue;
      // Only an arrival can land cp.async out of turn.
      if (landing.issuedBefore <= access.time && access.completion != Completion::CopyGroup)
        break;
      if (landing.issuedBefore > access.time &&
          (landing.slot == observer ? landing.time <= at : clock[landing.slot] >= landing.time))
        return true;
    }
    return false;
  }
};

} // namespace warpcheck::simt
