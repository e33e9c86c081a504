#pragma once

#include "analyzer/frontend/fixes/ValueFlow.h"

namespace warpcheck::frontend {

/// The products in the other side of a comparison with an offset that wrap when the offset does: those of a
/// row's number, as in `at < (row + 1) * cols`, and in a test for equality all. They reach no address, so no
/// finding names them. Left out are those that may be meant to wrap.
llvm::SmallVector<const clang::Expr *> productsThatFollow(const ValueFlow &flow, const clang::Expr &bound);

/// The other side of a difference with an offset, as in `end - at`, and the sums and variables that it is
/// made of. None if a seed may go into it.
llvm::SmallVector<Value> sumsThatFollow(const ValueFlow &flow, const clang::Expr &end);

} // namespace warpcheck::frontend
