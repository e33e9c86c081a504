#pragma once

#include "analyzer/frontend/ir/SourceFacts.h"

namespace llvm {
class Function;
} // namespace llvm

namespace warpcheck::ir {

/// Adds the body of a flattened `function` to `kernel`, which has its parameters already, and normalizes it.
/// Fails on control flow that the model cannot hold.
[[nodiscard]] bool translate(llvm::Function &function, const report::Location &definition,
                             const SourceFacts &facts, model::Kernel &kernel);

} // namespace warpcheck::ir
