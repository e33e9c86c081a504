#pragma once

#include <functional>

namespace clang {
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// Call before the main file, which has only directives, is entered. After the parse, the result says whether
/// those directives would change nothing if they came again.
std::function<bool()> watchRepeatability(clang::Preprocessor &preprocessor);

} // namespace warpcheck::frontend
