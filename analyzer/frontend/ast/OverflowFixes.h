#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/ArrayRef.h>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace warpcheck::frontend {

/// Adds to a stride-overflow finding the fix that widens its culprits, and whatever would narrow them again.
/// `functions` are the definitions that `kernel` is made of. Where there can be no fix, a note says why.
void addOverflowFix(const clang::FunctionDecl &kernel, llvm::ArrayRef<const clang::FunctionDecl *> functions,
                    report::Finding &finding);

/// Whether the kernel's template is also instantiated with a 64-bit integer type where this has a 32-bit one,
/// which shows that the host chooses the index type by the size.
bool hasWideTwin(const clang::FunctionDecl &kernel);

} // namespace warpcheck::frontend
