#pragma once

#include "analyzer/frontend/ir/Passes.h"

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class CallBase;
} // namespace llvm

namespace warpcheck::ir {

/// Inlines from the leaves up, so that a helper is simplified once however many kernels call it.
class Inliner {
public:
  Inliner(const SourceFacts &facts, double budget);

  /// Inlines all that it can, and shapes the kernel for translate().
  void flatten(llvm::Function &kernel);

private:
  void prepare(llvm::Function &function);
  bool inlineCalls(llvm::Function &function);

  const SourceFacts &facts;
  Simplifier simplifier;
  size_t maxInstructions;
  size_t copied = 0; ///< instructions, for the kernel at hand and its callees
  llvm::DenseMap<const llvm::Function *, size_t> sizes; ///< 0 while the function is being prepared
};

/// Why a call is still there after flatten(), as in "the recursive call to 'f'".
std::string describeCall(const llvm::CallBase &call);

} // namespace warpcheck::ir
