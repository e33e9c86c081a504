#pragma once

#include "analyzer/triton/Builder.h"

namespace warpcheck::triton {

// A float has no operation in the model until it becomes an integer again, which few do.

/// The float that is computed from `parts`.
Value floatOf(llvm::ArrayRef<Value> parts);

/// An integer that can be as large as those that went into the float.
Value integerOf(Builder &build, const Value &number, unsigned width);

} // namespace warpcheck::triton
