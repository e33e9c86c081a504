#pragma once

#include "analyzer/simt/exec/Setup.h"
#include "analyzer/simt/exec/Warp.h"

namespace warpcheck::simt {

/// The warps of a block or a cluster, with their registers. Only values in the slice have a register.
class Warps {
public:
  /// Each warp is ready at the entry.
  explicit Warps(const Setup &setup);

  auto begin() { return warps.begin(); }
  auto end() { return warps.end(); }
  size_t size() const { return warps.size(); }
  Warp &operator[](size_t index) { return warps[index]; }
  const Warp &operator[](size_t index) const { return warps[index]; }
  llvm::MutableArrayRef<Warp> of(uint32_t rank) {
    return llvm::MutableArrayRef(warps).slice(rank * perBlock, perBlock);
  }
  llvm::ArrayRef<Warp> of(uint32_t rank) const {
    return llvm::ArrayRef(warps).slice(rank * perBlock, perBlock);
  }
  /// Rounded up to whole warps.
  uint32_t threadsPerBlock() const { return perBlock * kWarpSize; }

  const Lanes &read(const Warp &warp, OpId id) const { return warp.registers[slots[id]].value; }
  const Lanes &operand(const Warp &warp, OpId id, Role role) const {
    return read(warp, kernel.ops[id][role]);
  }
  void write(Warp &warp, OpId id, const Lanes &value, LaneMask lanes);
  static void assign(const Warp &warp, Register &target, const Lanes &value, LaneMask lanes);
  Iterations iterationsAt(const Warp &warp, BlockId block, unsigned lane) const;

private:
  void startWarp(Warp &warp);
  Lanes specialFor(const Warp &warp, OpId id);

  const Setup &setup;
  const Plan &plan;
  const model::Kernel &kernel;
  uint32_t perBlock;
  std::vector<uint32_t> slots; ///< the register of each operation
  std::vector<Warp> warps;
};

} // namespace warpcheck::simt
