#pragma once

#include "analyzer/ranges/Contents.h"

#include <set>

namespace warpcheck::ranges {

/// Something that an address moves with: an axis of the grid or the block, a range of lanes, a loop whose
/// length is chosen at run time, or a loaded index.
struct Dimension {
  enum class Kind : uint8_t { Block, Lane, Loop, Loaded };

  Kind kind = Kind::Block;
  uint32_t id = 0;

  auto operator<=>(const Dimension &) const = default;
};
using Dimensions = std::set<Dimension>;

/// What `value` is computed from, without the conditions that choose among values.
llvm::SmallVector<OpId, 3> inputsOf(const Dataflow &flow, OpId value);

/// The dimension that `value` is by itself, if it is one.
std::optional<Dimension> dimensionOf(const Dataflow &flow, OpId value);

/// A place at which the kernel reads or writes global memory.
struct TensorAccess {
  OpId access = kNone;
  OpId address = kNone;
  OpId tensor = kNone;                ///< the pointer that the address starts from
  int64_t elementSize = 1;            ///< what its growing index counts
  Contents contents = Contents::Data; ///< as any access to the tensor shows them
  Dimensions dimensions;
  Dimensions underlying; ///< the same, and what the loaded indices among them move with
};

std::vector<TensorAccess> findTensorAccesses(const Dataflow &flow);

} // namespace warpcheck::ranges
