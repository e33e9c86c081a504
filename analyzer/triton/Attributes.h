#pragma once

#include "analyzer/triton/Modules.h"

namespace warpcheck::triton {

/// The expressions that `self.name` can stand for within `type`: what its file assigns to an attribute of
/// that name or registers as a buffer, and what a property returns. Empty if it gets a value in another way
/// too.
std::vector<Node> valuesOfAttribute(Node type, llvm::StringRef name);

} // namespace warpcheck::triton
