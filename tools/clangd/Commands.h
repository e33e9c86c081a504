#pragma once

#include <clang/Tooling/CompilationDatabase.h>

namespace warpcheck::clangd {

/// Turns a command that compiles CUDA, nvcc's or Clang's, into the device pass that warpcheck reads. Leaves
/// other commands, and those already translated, as they are.
void translate(clang::tooling::CompileCommand &command);

/// A database whose commands have been through translate().
std::unique_ptr<clang::tooling::CompilationDatabase>
translated(std::unique_ptr<clang::tooling::CompilationDatabase> database);

} // namespace warpcheck::clangd
