#pragma once

#include <llvm/ADT/StringRef.h>

namespace warpcheck::command {

/// Whether a build script at the top of this project names C++20, or a later standard, anywhere.
bool asksForCxx20(llvm::StringRef root);

} // namespace warpcheck::command
