#pragma once

namespace clang {
class FunctionDecl;
} // namespace clang

namespace warpcheck::frontend {

/// Whether the kernel's template is also instantiated with a 64-bit integer type where this has a 32-bit one,
/// which shows that the host chooses the index type by the size.
bool hasWideTwin(const clang::FunctionDecl &kernel);

} // namespace warpcheck::frontend
