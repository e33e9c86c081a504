#pragma once

#include "analyzer/frontend/ast/Libraries.h"

namespace warpcheck::frontend {

/// Tells the files that a fix may edit from those of libraries, whether installed or copied into the project.
class OwnFiles {
public:
  explicit OwnFiles(const clang::Preprocessor &preprocessor);

  bool contain(clang::SourceLocation location);

private:
  std::string pathOf(clang::FileID file) const;
  bool isVendored(llvm::StringRef path) const;

  const clang::SourceManager &sources;
  Libraries libraries;
  std::string mainFile;
  llvm::DenseMap<clang::FileID, bool> known;
};

} // namespace warpcheck::frontend
