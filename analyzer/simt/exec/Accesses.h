#pragma once

#include "analyzer/simt/exec/Backing.h"
#include "analyzer/simt/exec/Choices.h"
#include "analyzer/simt/exec/Memory.h"
#include "analyzer/simt/exec/MemoryOrder.h"

namespace warpcheck::simt {

/// Loads, stores, atomics and copies. Each access to shared memory goes into the trace, and the contents of
/// the objects that the slice reads are kept.
///
/// A load gets what this run's order of warps has stored. Another order could differ only where two accesses
/// race, and that pair is in the trace to be reported.
class Accesses : RunPart {
public:
  Accesses(const RunPart &run, Choices &choices, MemoryOrder &order, Targets &targets);

  void load(Warp &warp, const Strand &strand, OpId id);
  void store(Warp &warp, const Strand &strand, OpId id);
  void atomic(Warp &warp, const Strand &strand, OpId id);
  void copyOrFill(Warp &warp, const Strand &strand, OpId id);

  /// Null unless the target is shared or tensor memory that is judged. Valid until the next call.
  Access *record(const Warp &warp, OpId id, const Target &target, uint32_t size, bool writes);
  /// Gives the target's bytes arbitrary contents.
  void overwrite(const Warp &warp, const Target &target, uint64_t size);
  void startInterval() { memory.startInterval(); }
  /// Counts the stores that a polling loop might be waiting for.
  uint64_t flagChanges() const { return changes; }

private:
  llvm::SmallVector<Target, 1> targetsOf(const Warp &warp, const Strand &strand, OpId pointer) {
    return targets.resolve(pointer, warps.read(warp, pointer), strand);
  }
  bool isTracked(const Target &target) const;
  void noteMbarrierWrites(const Warp &warp, OpId id, const Target &target, uint32_t size);
  static Memory::Place placeOf(const Warp &warp, const Target &target, unsigned lane);
  Lanes loadFrom(const Warp &warp, OpId id, const Target &target);
  void describeStoredValue(const Warp &warp, Access &access) const;
  void moveBytes(Warp &warp, OpId id, const Target &to, llvm::ArrayRef<Target> sources, uint64_t size);

  Choices &choices;
  MemoryOrder &order;
  Targets &targets;
  Backing backing;
  Memory memory;
  uint64_t changes = 0;
};

} // namespace warpcheck::simt
