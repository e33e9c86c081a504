#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <vector>

namespace warpcheck::project {

/// A C++ file without its blank lines, and without the comments that end a line or fill one. Two files with
/// the same `hash` have the same tokens in the same columns, and differ only in the numbers of their lines.
struct CodeLines {
  uint64_t hash = 0;
  std::vector<uint32_t> numbers;
  std::vector<uint32_t> lengths; ///< of each of those lines, in bytes to the end of its last token
  /// It sets the number of a line, or reads one other than right after its file's name, as a message does.
  bool computesWithLineNumbers = false;
};

/// `text` must end ahead of a null character, as a string does.
CodeLines codeLinesOf(llvm::StringRef text);

} // namespace warpcheck::project
