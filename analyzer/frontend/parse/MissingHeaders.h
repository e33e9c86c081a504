#pragma once

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// Lets the parse go on past an include that the flags do not resolve. The header is sought in the project's
/// tree, and then among the stand-ins in the data folder, which are named after the first part of its path.
/// Otherwise it is left out. Call this before the main file is entered.
void supplyMissingHeaders(clang::Preprocessor &preprocessor);

struct MissingHeaders {
  std::vector<std::string> absent;   ///< as their includes spell them
  std::vector<std::string> standIns; ///< the libraries that have one

  bool empty() const { return absent.empty() && standIns.empty(); }
};

/// Those so far, also of a precompiled header or an editor's preamble.
MissingHeaders missingHeadersOf(const clang::Preprocessor &preprocessor);

} // namespace warpcheck::frontend
