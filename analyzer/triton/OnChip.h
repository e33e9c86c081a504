#pragma once

#include "analyzer/triton/Builder.h"

namespace warpcheck::triton {

/// Gluon's shared and tensor memory. Only integers are followed through it, and all of a buffer's slices and
/// stages are one place.
Value allocateOnChip(Builder &build, std::optional<Element> element, const Value &initial);
/// Does nothing unless `buffer` is one that holds integers.
void storeOnChip(Builder &build, const Value &buffer, const Value &value);
Value loadOnChip(Builder &build, const Value &buffer);

} // namespace warpcheck::triton
