#pragma once

#include "analyzer/frontend/fixes/ValueFlow.h"
#include "analyzer/report/Finding.h"

namespace warpcheck::frontend {

/// Where a fix starts from.
struct Seeds {
  /// 32-bit operators and casts that must become 64-bit ones, and 64-bit values that must stay so.
  std::vector<const clang::Expr *> expressions;
  std::vector<Holder> parameters;
  /// What has to carry all of their bits, beside the values that are on their way to an address.
  llvm::DenseSet<Value> wanted;
  bool isDoubtful = false; ///< some may be hashes, or change what a library deduces

  void add(const Seeds &other);
};

/// Finds the syntax of `culprits`, in every instantiation. Nothing if the first has no way to an address
/// there. Another may lie in a library, and whether that matters shows when the fix is checked.
std::optional<Seeds> seedsOf(const ValueFlow &flow, llvm::ArrayRef<report::Culprit> culprits);

} // namespace warpcheck::frontend
