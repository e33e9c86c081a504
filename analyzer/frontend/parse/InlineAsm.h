#pragma once

#include <clang/Lex/Pragma.h>

namespace warpcheck::frontend {

/// Stands before each `asm`, and rewrites that statement as Clang wants it: "%%laneid" for "%laneid", commas
/// between operands, and "X" for the constraint "C". One that names an operand which it lacks is an error to
/// nvcc only where it is instantiated, so it becomes such an error. Locations stay.
class AsmPragma : public clang::PragmaHandler {
public:
  AsmPragma() : PragmaHandler("warpcheck_asm") {}
  void HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token &name) override;
};

} // namespace warpcheck::frontend
