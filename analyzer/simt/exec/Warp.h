#pragma once

#include "analyzer/simt/exec/Trace.h"

namespace warpcheck::simt {

/// Lanes of a warp that are at the same place. Under a predicated branch a lane is in several strands, with
/// guards that exclude each other; at a deciding branch or a synchronization its guard is true.
struct Strand {
  BlockId block = 0;
  uint32_t next = 0; ///< index into the block's planned operations
  LaneMask lanes = 0;
  Lanes guard;
  uint64_t order = 0; ///< the lowest runs first, which makes lanes reconverge
};

struct Parked {
  Strand strand;
  OpId op = kNone; ///< what it waits at; kNone between two rounds of a polling loop
  Time since = 0;
};

struct Register {
  Lanes value;
  LaneMask defined = 0;
};

struct LoopState {
  std::array<uint16_t, kWarpSize> iteration{};
  unsigned guardedIterations = 0; ///< those that not every input reaches
  unsigned nestIterations = 0;    ///< its own and those of the loops inside, since it was entered
  Lanes guard;
  uint64_t flagsSeen = 0;
  std::vector<Lanes> earlierPhis;
};

struct Warp {
  uint32_t index = 0; ///< through the cluster
  uint32_t rank = 0;
  LaneMask live = 0;
  LaneMask released = 0; ///< parked lanes whose barrier or collective has completed
  std::vector<Register> registers;
  std::vector<Strand> ready; ///< by descending order
  std::vector<Parked> parked;
  std::vector<LoopState> loops;
  llvm::DenseMap<BlockId, Register> guards;
  std::array<OpId, kWarpSize> lastBarrier{};
  std::array<uint32_t, kWarpSize> wholeWarpOperations{}; ///< how many each lane has run
  uint64_t lastFork = 0;
  LaneMask exitedSinceBarrier = 0;

  uint32_t thread(unsigned lane) const { return (index * kWarpSize) + lane; }
};

} // namespace warpcheck::simt
