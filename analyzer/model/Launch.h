#pragma once

#include "analyzer/model/Hardware.h"
#include "analyzer/smt/Term.h"

#include "analyzer/model/Location.h"
#include <array>
#include <optional>
#include <string>
#include <vector>

namespace warpcheck::model {

/// What the host code says about one launch of a kernel. All terms share their symbols, so the facts are
/// correlated. A symbol stands for a host value that is not known; it has the trait smt::kArgument, a name
/// fit for a message, and the non-negative part of its type as its range. Host arithmetic is taken not to
/// overflow.
struct Launch {
  /// A host value that can pass this is a product or has 64 bits, and is no mere sum of ints.
  static constexpr int64_t kBeyondSumsOfInts = int64_t{1} << 40;

  /// One integer, truth value or pointer among the arguments. What is not listed is unknown.
  struct Argument {
    uint32_t parameter = 0;
    uint64_t offset = 0; ///< in bytes, within a struct passed by value
    uint8_t width = 0;
    /// The host's value before any narrowing to `width`. For a pointer, whether it is not null.
    smt::Term value;
    bool isPointer = false;
    bool narrowed = false;  ///< the launch itself converts a 64-bit value to `width`
    uint32_t buffer = 0;    ///< equal for equal pointers in all of a unit's launches; 0 if unknown
    bool isOwnSize = false; ///< it has the size of a container that the host itself made, and is no input
    uint8_t bitsKept = 0;   ///< 31 or 32 for a 64-bit argument that the host had in a 32-bit type
  };

  /// A tensor map that the host has encoded.
  struct TensorMap {
    uint32_t parameter = 0;
    uint64_t offset = 0;             ///< of the map, or of the pointer to it, within a struct passed by value
    std::optional<int64_t> distance; ///< from that pointer
    int64_t bytes = 0;               ///< of a box; 0 if unknown
    uint32_t buffer = 0;             ///< of the tensor
  };

  /// What the kernel launched just before, in the same stream, can still do to a buffer when this one starts.
  struct PendingUse {
    uint32_t buffer = 0;
    bool writes = false;
    std::string kernel;
    Location place;
  };

  /// A count that the host has multiplied out in 32 bits, or cut to them, on its way to the launch.
  struct NarrowCount {
    smt::Term value;
    Location place;
    bool isCut = false;
  };

  enum class Overlap : uint8_t {
    Never,
    WithUnknown, ///< it may have programmatic stream serialization, and the kernel before it is out of sight
    WithKnown,
  };

  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::array<smt::Term, 3> grid;
  std::array<smt::Term, 3> block;
  std::optional<Shape> cluster;
  smt::Term dynamicSharedBytes;
  std::vector<Argument> arguments;
  std::vector<smt::Term> conditions; ///< all hold when the launch is reached
  bool isByOtherCaller = false;      ///< the unit calls its launcher, and this stands for any other call
  bool isHypothetical = false;       ///< besides, the unit has `main`
  bool mayHaveCluster = false;       ///< by an attribute, whether or not `cluster` could be read from that
  std::vector<TensorMap> tensorMaps;
  Overlap overlap = Overlap::Never;
  std::vector<PendingUse> pendingUses;
  std::vector<smt::Term> sizesFit;     ///< that the products which the host has kept in 32 bits did not wrap
  std::vector<NarrowCount> gridCounts; ///< those of them that the grid is computed from
};

} // namespace warpcheck::model
