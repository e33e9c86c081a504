#pragma once

#include "analyzer/frontend/fixes/Widening.h"

namespace warpcheck::frontend {

/// The 64-bit types of fixes. Unlike `uint64_t`, they need no include in a CUDA file.
inline llvm::StringRef wideType(bool isUnsigned) { return isUnsigned ? "size_t" : "int64_t"; }

/// Gives the widened declarations their new types, and doubts the fix if one is seen by code that is not.
void retypeDeclarations(const ValueFlow &flow, OwnFiles &files, const Widening &widening, Rewrite &rewrite);

/// Whether `type` gets its width from a typedef that the widening changes.
bool followsAlias(const ValueFlow &flow, OwnFiles &files, const Widening &widening, clang::QualType type);

} // namespace warpcheck::frontend
