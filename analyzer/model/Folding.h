#pragma once

#include "analyzer/model/Operation.h"

#include <optional>

namespace warpcheck::model {

/// An integer operation on constants; nothing for the other kinds. `from` is the width of the first operand.
std::optional<int64_t> foldInteger(const Op &op, unsigned from, int64_t a, int64_t b, int64_t c);
/// The same for single and double precision, given as bits.
std::optional<int64_t> foldFloat(const Op &op, unsigned from, int64_t a, int64_t b);

/// The lane that `lane` reads from, as the PTX ISA defines it for shfl.
unsigned sourceLane(ShuffleMode mode, unsigned lane, int64_t operand, int64_t control);

} // namespace warpcheck::model
