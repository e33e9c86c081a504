#pragma once

#include "analyzer/ranges/Dataflow.h"

namespace warpcheck::ranges {

/// What a tensor holds, by what the kernel does with its elements.
enum class Contents : uint8_t {
  Data,
  Indices,     ///< numbers that pick something else, such as rows, experts or slots
  PackedWords, ///< words of at least 32 bits, with a value in each few bits
};

/// Data, unless this access shows otherwise.
Contents contentsShownBy(const Dataflow &flow, OpId access);

} // namespace warpcheck::ranges
