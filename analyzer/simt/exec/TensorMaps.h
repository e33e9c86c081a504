#pragma once

#include "analyzer/simt/exec/Mbarriers.h"

namespace warpcheck::simt {

/// The sizes of tensor copies: from the host's maps, or else from what the run shows.
class TensorMaps : RunPart {
public:
  explicit TensorMaps(const RunPart &run);

  /// 0 if it is not known.
  int64_t bytesOfBox(Term map) const { return boxes.lookup(map); }
  /// Once the run is over, lets each copy of unknown size fill the room up to the next buffer. All copies of
  /// one instruction through one map have one size, so the least room counts.
  void inferSizes(const Mbarriers &mbarriers);

private:
  llvm::DenseMap<Term, int64_t> boxes;
};

} // namespace warpcheck::simt
