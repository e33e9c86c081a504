#pragma once

#include "tools/clangd/Protocol.h"
#include "tools/clangd/Wishes.h"

namespace warpcheck::clangd {

/// A diagnostic with its quick fixes, as the protocol has them.
struct Diagnostic {
  llvm::json::Object shown;
  llvm::json::Array actions;
};

struct OpenFile {
  std::string uri;
  std::string path; ///< canonical
  std::string text;
  Wishes wishes;
};

/// What the editor shows of a result. All of it lies in the open file.
std::vector<Diagnostic> diagnosticsOf(const report::UnitResult &result, const OpenFile &file,
                                      const Dialect &dialect);

/// The diagnostics of an earlier text, moved with their lines. They lose their related places.
std::vector<llvm::json::Object> carriedOver(llvm::ArrayRef<Diagnostic> diagnostics, llvm::StringRef earlier,
                                            llvm::StringRef text);

/// Says that the file's silence means nothing yet.
llvm::json::Object pendingDiagnostic();

} // namespace warpcheck::clangd
