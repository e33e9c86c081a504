#pragma once

#include <llvm/ADT/StringRef.h>

namespace clang {
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// Makes the unit see the macros that it sees under nvcc. Call this before the main file is entered.
///
/// - __NVCC__ is defined in the project's files, where it may guard kernels, but not in system headers or in
///   files that test __CUDA__: those have their own way for Clang, and nvcc's way needs nvcc's builtins.
/// - A macro by which a library turns code off for Clang stays undefined.
/// - The prelude reads more headers than nvcc does, so a flag such as -DN=4 takes effect only after it.
void defineMacrosAsNvcc(clang::Preprocessor &preprocessor);

/// Includes one of warpcheck's headers before the main file, out of reach of the project's -D flags.
void includeOwnHeader(clang::Preprocessor &preprocessor, llvm::StringRef path);

} // namespace warpcheck::frontend
