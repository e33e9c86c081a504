#pragma once

#include "analyzer/triton/UseGraph.h"

namespace warpcheck::triton {

/// The operations outside addresses whose result may rest on having 32 bits, as those of a hash do.
/// Arithmetic on indices and sizes does not: it wraps only where the addresses do. A number counts as a size
/// or an index if the kernel uses it as one somewhere. Any other, such as a seed or a large constant, may be
/// of any size.
UseSet findIntendedWraps(const UseGraph &graph, const UseSet &inAddress);

} // namespace warpcheck::triton
