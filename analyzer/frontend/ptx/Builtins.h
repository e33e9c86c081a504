#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace warpcheck::ptx {

struct Signature {
  size_t results = 0;
  size_t arguments = 0;
  unsigned width = 0; ///< of the first argument
  unsigned resultWidth = 0;
};

/// Whether `name` belongs to LLVM or to the device library.
bool mayBeBuiltin(llvm::StringRef name);

/// What an intrinsic or a library function does, as PTX over its results r0, r1... and arguments a0, a1...
std::optional<std::string> ptxOfBuiltin(llvm::StringRef name, Signature signature);

} // namespace warpcheck::ptx
