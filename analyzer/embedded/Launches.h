#pragma once

#include "analyzer/embedded/Values.h"

namespace warpcheck::embedded {

/// Adds, as C++ host code, the module's launches of what the call `compilation` compiles. `kernel` is the
/// argument that names its one kernel, if it has one. A kernel gets none unless each of its launches has a
/// constant block, since the plain ones alone would hide the shapes of the others.
void appendLaunches(triton::Node compilation, triton::Node kernel, const Values &values, Text &text);

} // namespace warpcheck::embedded
