#pragma once

#include "analyzer/simt/exec/Accesses.h"

#include <map>

namespace warpcheck::simt {

/// The tensor memory of each block: who has allocated which columns, and the accesses to them. These go into
/// the trace as accesses to one object, which has a byte for each column of each band of lanes, block after
/// block.
class TensorMemory : RunPart {
public:
  TensorMemory(const RunPart &run, Choices &choices, MemoryOrder &order, Accesses &accesses);

  void access(Warp &warp, const Strand &strand, OpId id);
  void changeAllocation(Warp &warp, const Strand &strand, OpId id);
  /// Ends the warp's loads or its stores.
  void wait(const Warp &warp, LaneMask lanes, model::CopyGroup group);
  /// Once all threads have exited.
  void requireAllFreed();

private:
  struct Columns {
    int64_t first = 0;
    int64_t count = 0;
    unsigned bands = 0xff;
  };
  struct Allocation {
    int64_t count = 0;
    Moment moment;
  };
  struct Block {
    /// The first column from `column` on that is not allocated.
    int64_t endOfAllocated(int64_t column) const;

    std::map<int64_t, Allocation> allocations; ///< by first column
    int64_t lastCount = model::kTensorColumns;
    Moment relinquished;
  };
  struct Queue {
    uint32_t slot = 0;
    uint32_t waits = 0;
  };

  Columns columnsOf(const Warp &warp, OpId id, unsigned lane);
  Access *record(const Warp &warp, OpId id, unsigned lane, const Columns &columns, unsigned rank,
                 bool writes);
  int64_t allocate(Block &block, int64_t count, Moment moment);
  Queue &queueOf(const Warp &warp, model::CopyGroup group);
  void report(Fault fault, Moment at, int64_t column, std::vector<Moment> related = {});

  Choices &choices;
  MemoryOrder &order;
  Accesses &accesses;
  uint32_t object = kNone;
  std::vector<Block> blocks;
  std::map<std::pair<uint32_t, model::CopyGroup>, Queue> queues; ///< by warp
};

} // namespace warpcheck::simt
