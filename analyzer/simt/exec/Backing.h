#pragma once

#include "analyzer/simt/exec/RunPart.h"

namespace warpcheck::simt {

/// The bytes that a run has not stored itself: arguments, constant tables, global memory and leftovers.
class Backing : RunPart {
public:
  static constexpr unsigned kWidestValue = 8;

  explicit Backing(const RunPart &run) : RunPart(run) {}

  Term read(Term address, unsigned size);
  /// An address whose contents are arbitrary, and another at each time and in each lane.
  Term unknownOrigin(unsigned lane) const;
  /// The same for a value that was stored, but not computed.
  Term unevaluatedOrigin(unsigned lane) const;
};

} // namespace warpcheck::simt
