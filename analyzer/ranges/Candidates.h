#pragma once

#include "analyzer/ranges/Routes.h"

namespace warpcheck::ranges {

/// A place where an offset that may need more than 32 bits has only 32.
struct Candidate {
  enum class Kind : uint8_t {
    Product,        ///< index * factor
    Accumulation,   ///< offset += factor, in a loop
    NarrowedOffset, ///< a 64-bit product is cut to 32 bits
    NarrowedStride, ///< a 64-bit stride is cut to 32 bits, in the kernel or by the launch
  };
  /// What the factor is.
  enum class Factor : uint8_t {
    Extent,      ///< chosen at run time
    ElementSize, ///< a small constant on a byte pointer
    Constant,
    Tile,
  };

  Kind kind = Kind::Product;
  Factor factorKind = Factor::Extent;
  OpId op = kNone;    ///< where it happens
  OpId value = kNone; ///< what does not fit
  OpId index = kNone;
  OpId factor = kNone;
  OpId root = kNone;
  int64_t coefficient = 1; ///< the constant part of all factors
  bool startsGridStrideLoop = false;
  std::vector<Route> routes;
};

/// The operations that have the shape of an overflow, in program order. Whether they can wrap is left open.
std::vector<Candidate> findCandidates(const Dataflow &flow, Layout &layout, model::Recorder &ledger);

} // namespace warpcheck::ranges
