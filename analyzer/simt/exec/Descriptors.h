#pragma once

#include "analyzer/simt/exec/Trace.h"

namespace warpcheck::simt {

/// What tcgen05's instruction descriptor says of a product.
struct Dimensions {
  /// One that is not known is taken for the smallest product.
  static Dimensions of(Term descriptor) {
    if (!descriptor.isConstant())
      return {64, 8, false, false};
    const int64_t bits = descriptor.offset;
    return {16 * (bits >> 24 & 31), 8 * (bits >> 17 & 63), (bits >> 15 & 1) != 0, (bits >> 16 & 1) != 0};
  }

  int64_t m, n;
  bool transposesA, transposesB;
};

/// Some rows of a matrix in shared memory. A row runs along K.
struct MatrixPart {
  uint64_t descriptor = 0;
  bool isForWarpgroup = false; ///< wgmma and tcgen05 number the swizzles differently
  bool isTransposed = false;
  int64_t firstRow = 0;
  int64_t rows = 0;
  int64_t rowBytes = 0;
  int64_t elementBytes = 0;

  auto operator<=>(const MatrixPart &) const = default;
};

struct MatrixBytes {
  int64_t address = 0; ///< in the own block
  std::shared_ptr<const Footprint> footprint;
};

/// Follows the canonical layouts of PTX 9.7.15.5.1.2, swizzle included.
MatrixBytes bytesOf(const MatrixPart &part);

} // namespace warpcheck::simt
