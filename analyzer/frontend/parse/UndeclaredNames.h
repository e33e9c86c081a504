#pragma once

#include "analyzer/frontend/parse/Placeholder.h"

#include <optional>

namespace clang {
class Diagnostic;
class Sema;
} // namespace clang

namespace warpcheck::frontend {

/// The placeholder that may remove this error, read off the text around it. None unless a header is missing.
std::optional<Placeholder> placeholderFor(const clang::Diagnostic &error, const clang::Sema &sema);

} // namespace warpcheck::frontend
