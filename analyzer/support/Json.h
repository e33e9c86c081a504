#pragma once

#include <llvm/Support/JSON.h>

namespace warpcheck::support {

/// The text with each byte that is not UTF-8, as in a Latin-1 comment, replaced by U+FFFD.
inline std::string asUtf8(const std::string &text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

/// Reads a file as readText() and asUtf8() do, and parses it.
llvm::Expected<llvm::json::Value> readJson(llvm::StringRef path);

} // namespace warpcheck::support
