#pragma once

#include "analyzer/ranges/Dataflow.h"

namespace warpcheck::ranges {

/// Spells a value for a message, by its name in the source if it has one. Empty if nothing short will do.
std::string spell(const Dataflow &flow, OpId value);

} // namespace warpcheck::ranges
