#pragma once

#include "analyzer/model/Kernel.h"

namespace warpcheck::report {

/// As in "tile[3][7]", or "byte 40 of storage" where the object is no array of scalars.
std::string spellElement(const model::MemoryObject &object, int64_t offset);

} // namespace warpcheck::report
