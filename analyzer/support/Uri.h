#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace warpcheck::support {

/// A path as it stands in a URI.
std::string percentEncoded(llvm::StringRef path);

/// Empty unless it is a `file:` URI.
std::string pathOfUri(llvm::StringRef uri);

} // namespace warpcheck::support
