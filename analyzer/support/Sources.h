#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

#include <string>
#include <vector>

namespace warpcheck::support {

/// The lines of source files, each read once. A file that cannot be read has no lines.
class Sources {
public:
  /// Without their endings. A byte order mark stays in the first, since Clang's columns count it.
  llvm::ArrayRef<llvm::StringRef> lines(llvm::StringRef path);

  /// Counts from 1; empty if there is no such line.
  llvm::StringRef line(llvm::StringRef path, uint32_t number);

  /// All the bytes of the file. The lines point into them.
  llvm::StringRef text(llvm::StringRef path) { return load(path).text; }

  /// Takes this for the file's text, as for an editor's unsaved changes.
  void set(llvm::StringRef path, std::string text);

private:
  struct File {
    std::string text;
    std::vector<llvm::StringRef> lines;
  };
  const File &load(llvm::StringRef path);

  llvm::StringMap<File> files;
};

/// The bytes of the word, or of the single character, that starts at this byte column.
uint32_t tokenLength(llvm::StringRef line, uint32_t column);

/// Text that is safe on a terminal: control characters and bytes that are not UTF-8 are spelled out.
std::string printable(llvm::StringRef text);

/// Visits each run of the characters that names and numbers are made of.
void forEachWord(llvm::StringRef text, llvm::function_ref<void(llvm::StringRef)> visit);

/// "; did you mean 'x'?" for the candidate that is nearest to a mistyped word; empty if none is near.
std::string suggestion(llvm::StringRef word, llvm::ArrayRef<std::string> candidates);

} // namespace warpcheck::support
