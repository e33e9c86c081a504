#pragma once

#include <clang/Lex/Pragma.h>

namespace warpcheck::frontend {

/// Stands before each `asm`. nvcc reads "%laneid" in inline PTX as a register, where Clang wants "%%laneid",
/// so this rewrites the strings of the statement that follows, and adds missing commas. Locations stay.
class AsmPragma : public clang::PragmaHandler {
public:
  AsmPragma() : PragmaHandler("warpcheck_asm") {}
  void HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token &name) override;
};

/// Defines __NVCC__ in the project's files, where it may guard kernels, but not in system headers or in files
/// that test __CUDA__: those have their own way for Clang, and nvcc's way needs nvcc's builtins.
void defineNvccWhereSafe(clang::Preprocessor &preprocessor);

} // namespace warpcheck::frontend
