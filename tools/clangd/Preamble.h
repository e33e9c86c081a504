#pragma once

namespace clang {
class Preprocessor;
} // namespace clang

namespace warpcheck::clangd {

/// Whether one of the project's headers has changed since the preamble of this parse was built. clangd goes
/// on with the old one at first, and parses the file again once it has a new one.
bool hasStalePreamble(const clang::Preprocessor &preprocessor);

} // namespace warpcheck::clangd
