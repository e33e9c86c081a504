#pragma once

#include "analyzer/frontend/fixes/ValueFlow.h"

namespace warpcheck::frontend {

/// Walks the functions in `files`, and records how each integer in them is used.
void readUnitInto(ValueFlow &flow, OwnFiles &files);

} // namespace warpcheck::frontend
