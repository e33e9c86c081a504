#pragma once

#include "analyzer/model/Operands.h"
#include "analyzer/ranges/Routes.h"

namespace warpcheck::ranges {

/// With fewer planes, one alone is nearly too large for 32 bits, which is the matter of its own index.
inline constexpr int64_t kFewestPlanes = 8;
/// A constant factor alone shows an extent only if 2^25 rows are enough to wrap.
inline constexpr int64_t kSmallestEvidentConstant = 64;
/// The usual value of a factor that is the shape of a block.
inline constexpr int64_t kTileSize = 128;

/// A place where an offset that may need more than 32 bits has only 32.
struct Candidate {
  enum class Kind : uint8_t {
    Product,        ///< index * factor
    Accumulation,   ///< offset += factor, in a loop
    NarrowedOffset, ///< a 64-bit product is cut to 32 bits
    NarrowedStride, ///< a 64-bit stride is cut to 32 bits, in the kernel or by the launch
    NarrowedCount,  ///< the same for the bound of a flat index
    NarrowedStart,  ///< a 64-bit start of a range is loaded, or computed by the host, and cut to 32 bits
    Count,          ///< a product of extents bounds a flat index
    ShortProduct,   ///< index * factor in 8 or 16 bits, which Triton does not promote
    Counter,        ///< a 32-bit loop variable runs up to a 64-bit bound
  };
  /// What the factor is.
  enum class Factor : uint8_t {
    Extent,      ///< chosen at run time
    ElementSize, ///< the size of an element or a record, on a byte pointer
    Constant,
    Tile,
  };

  Kind kind = Kind::Product;
  Factor factorKind = Factor::Extent;
  OpId op = kNone;    ///< where it happens
  OpId value = kNone; ///< what does not fit
  OpId index = kNone;
  OpId factor = kNone; ///< kNone for a kind that is no product
  OpId root = kNone;
  int64_t coefficient = 1; ///< the constant part of all factors
  bool startsGridStrideLoop = false;
  bool picksWholeRow = false; ///< a loaded index picks a row that is one tile long
  std::vector<Route> routes;
  /// Where the index only picks one of a few planes: the extents of a plane.
  llvm::SmallVector<OpId, 3> plane;
  bool isPickedByArgument = false; ///< that index is no loop's, and the host gives it
  OpId bounded = kNone;            ///< the flat index that a count bounds
  std::optional<model::Slot> slot; ///< where it is the host that cuts: the argument or field
  bool isUsuallyNarrow = false; ///< a stride or a count of rows, which nearly every launcher keeps in an int
  /// Where the index is the outermost coordinate of a 32-bit flat index: what that was divided by.
  std::optional<Monomial> divisor;

  bool narrows() const { return kind >= Kind::NarrowedOffset && kind <= Kind::NarrowedStart; }
};

/// The operations that have the shape of an overflow, in program order. Whether they can wrap is left open.
std::vector<Candidate> findCandidates(const Dataflow &flow, Layout &layout, model::Recorder &ledger);

} // namespace warpcheck::ranges
