#pragma once

#include "analyzer/smt/Terms.h"

namespace warpcheck::triton {

bool isComparison(llvm::StringRef symbol);

/// A Python operator, "min", "max" or "cdiv" on Python's integers. Nothing for what gives no integer.
std::optional<smt::Term> applyOperator(smt::Terms &terms, llvm::StringRef symbol, smt::Term a, smt::Term b);

} // namespace warpcheck::triton
