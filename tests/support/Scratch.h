#pragma once

#include "analyzer/support/Files.h"

#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace warpcheck::tests {

/// A temporary folder for one test.
class Scratch {
public:
  Scratch() {
    llvm::SmallString<128> folder;
    llvm::cantFail(llvm::errorCodeToError(llvm::sys::fs::createUniqueDirectory("warpcheck-test", folder)));
    root = support::canonicalPath(folder);
  }
  ~Scratch() { std::filesystem::remove_all(root); }
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  /// Returns the file's path.
  std::string write(const std::string &name, llvm::StringRef contents) const {
    std::filesystem::path path = root + "/" + name;
    std::filesystem::create_directories(path.parent_path());
    llvm::cantFail(support::writeAtomically(path.native(), contents));
    return path;
  }

  std::string read(const std::string &name) const {
    return llvm::cantFail(support::readSource(root + "/" + name));
  }

  std::string root;
};

} // namespace warpcheck::tests
