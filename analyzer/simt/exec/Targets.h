#pragma once

#include "analyzer/simt/exec/RunPart.h"

namespace warpcheck::simt {

/// The lanes whose pointer lies in one object; kNone stands for global memory.
struct Target {
  uint32_t object;
  model::Space space;
  LaneMask lanes;
  Lanes address;
  Lanes guard;
};

/// Finds the objects that a pointer names. Every object has a concrete address, so the constant part of a
/// term tells which; a pointer that is chosen between objects gives one target for each, under its condition.
class Targets : RunPart {
public:
  explicit Targets(const RunPart &run) : RunPart(run) {}

  llvm::SmallVector<Target, 1> resolve(OpId pointer, const Lanes &address, const Strand &strand);
  /// Executes an InSpace.
  void inSpace(Warp &warp, const Strand &strand, OpId id);

private:
  Target targetIn(uint32_t object, LaneMask lanes, Lanes address, Lanes guard) const {
    return {object, object == kNone ? model::Space::Global : kernel.objects[object].space, lanes,
            std::move(address), std::move(guard)};
  }
};

} // namespace warpcheck::simt
