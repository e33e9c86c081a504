#pragma once

#include "analyzer/model/Operands.h"
#include "analyzer/model/PointsTo.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <map>

namespace warpcheck::simt {

using model::BlockId;
using model::kNone;
using model::OpId;
using model::Role;
using model::Shape;
using model::volumeOf;

enum class BranchKind : uint8_t {
  Skipped,    ///< nothing that matters depends on it, so the run goes on at its post-dominator
  Predicated, ///< both sides run under guards, and merge
  Deciding,   ///< synchronization depends on it, so each thread takes one side
};

struct BlockPlan {
  std::vector<OpId> phis;
  std::vector<OpId> ops;
  BranchKind branch = BranchKind::Skipped;
  bool unguarded = false;      ///< only deciding branches control it
  BlockId sameGuardAs = kNone; ///< a dominator that always runs together with it
  bool keepsGuard = false;     ///< it is some block's `sameGuardAs`
  bool onlyExits = false;      ///< from here on a thread does nothing but leave
};

struct LoopPlan {
  unsigned depth = 0;
  unsigned period = 0; ///< see periodOf()
  unsigned prefix =
      2; ///< iterations to run if its trip count is unknown: enough to reuse every stage of a ring
  uint32_t nest = kNone;         ///< the outermost loop around it, itself included, that does not synchronize
  bool counted = false;          ///< some exit depends on constants and thread ids alone
  bool open = false;             ///< some exit depends on more than that
  bool synchronizes = false;     ///< its exits are deciding
  bool iterationsDiffer = false; ///< its counters decide which shared bytes it touches
  bool polls = false;            ///< it waits for a shared flag to change
  std::vector<std::pair<BlockId, BlockId>> exits;
};

struct ArgumentUsage {
  int64_t lowest = 1;
  bool isInSlice = false;
  bool isFloat = false;
  bool isPointer = false;
  bool testsAlignment = false;
  bool boundsLoop = false;
  bool signPicksBarriers = false; ///< as in `if (shift > 0) __syncthreads();`
  int64_t multipleOf = 1;         ///< or else a vector access in global memory would be misaligned
  bool masksBelow = false;        ///< as in `i & (size - 1)`, which is meant for powers of two
};

/// What a run needs to know of a kernel beforehand: the slice of operations that bear on shared addresses,
/// branches and synchronization, and how each branch and loop is treated.
struct Plan {
  /// The values of `exactStores` are computed, and if there are any, so are all floating-point values in the
  /// slice.
  Plan(const model::Kernel &kernel, const llvm::DenseSet<OpId> &exactStores);

  const model::Kernel &kernel;
  model::PointsTo pointsTo;
  std::vector<llvm::SmallVector<BlockId, 2>> controllers;
  std::vector<BlockPlan> blocks;
  std::vector<LoopPlan> loops;
  llvm::BitVector needsResult;
  llvm::BitVector needsStoredValue;
  /// For some stores whose value is not computed: cheaper values that determine it.
  llvm::DenseMap<OpId, std::vector<OpId>> determinants;
  std::map<model::Slot, ArgumentUsage> usage;
  llvm::BitVector trackedObjects;   ///< their contents are read by the slice
  llvm::BitVector spins;            ///< waits and loads that a loop repeats, or confirms, until they succeed
  llvm::DenseSet<OpId> steadyReads; ///< atomics that only read global memory, which nobody changes meanwhile

  llvm::DenseMap<OpId, OpId> skippedBarriers; ///< for each JumpMark that skips one

  unsigned stages = 1;
  bool hasWork = false;   ///< any shared access or synchronization
  bool hasPhases = false; ///< mbarriers, named barriers or clusters: state that counts iterations

  bool usesAsyncProxy = false; ///< bulk copies, wgmma or tcgen05
  bool hasTensorCopies = false;
  bool hasWeakEdges = false; ///< some synchronization may order threads without publishing their stores
  bool readsDescriptors = false;
  llvm::BitVector
      followsSharedAddress;  ///< values that are computed from one, or from what the kernel has stored
  llvm::BitVector lateLoads; ///< their results can be first needed after the thread has let others go on
  bool spansCluster = false;
  llvm::BitVector writtenArguments; ///< pointer parameters that the kernel stores through
  bool writesOtherGlobals = false;

  /// The branches that lead straight to `block`.
  llvm::SmallVector<BlockId> branchesBefore(BlockId block) const;
  bool controls(BlockId branch, BlockId block) const;
};

/// Adds `wanted` to `exactStores`. The other stores to the same objects come too: they are likely to be
/// wanted next, and each widening starts over.
void addWantedStores(const Plan &plan, const llvm::DenseSet<OpId> &wanted, llvm::DenseSet<OpId> &exactStores);

/// The passes that fill in a Plan.
void slice(Plan &plan, const llvm::DenseSet<OpId> &exactStores);
void planLoops(Plan &plan);
void surveyArguments(Plan &plan);
void findSteadyReads(Plan &plan);

} // namespace warpcheck::simt
