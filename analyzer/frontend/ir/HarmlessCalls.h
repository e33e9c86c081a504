#pragma once

#include <llvm/ADT/StringRef.h>

namespace warpcheck::ir {

/// Whether this is a function of the C library or the device runtime that neither synchronizes a block nor
/// touches shared memory that others write. Each is listed by its full symbol: a name says nothing of a
/// user's function.
bool isHarmless(llvm::StringRef symbol);

} // namespace warpcheck::ir
