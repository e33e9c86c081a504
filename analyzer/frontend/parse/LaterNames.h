#pragma once

#include <string>

namespace clang {
class Diagnostic;
class Sema;
} // namespace clang

namespace warpcheck::frontend {

/// A line of advice if the error is about a name that the toolkit declares only for later architectures.
std::string adviceOnArchitecture(const clang::Diagnostic &error, const clang::Sema &sema);

} // namespace warpcheck::frontend
