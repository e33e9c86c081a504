#pragma once

#include "tools/clangd/Transport.h"

namespace warpcheck::clangd {

/// Stands between the editor and clangd. It adds the findings and their quick fixes to what clangd says of
/// CUDA files, and answers for Python files, of which clangd hears nothing.
std::unique_ptr<clang::clangd::Transport> relayed(std::unique_ptr<clang::clangd::Transport> editor);

} // namespace warpcheck::clangd
