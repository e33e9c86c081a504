#pragma once

#include "analyzer/frontend/ast/Reach.h"
#include "analyzer/model/Kernel.h"

namespace clang {
class Expr;
} // namespace clang

namespace warpcheck::frontend {

/// The memory that `expression` reads, writes or hands to a function, if that is plain from its syntax.
const clang::Expr *subjectOf(const clang::Expr &expression);

/// Fills in Site::subject for products, and for accesses if the kernel has shared memory whose parts its
/// object's name does not tell apart.
void spellSubjects(const clang::ASTContext &context, llvm::ArrayRef<const Summary *> needs,
                   model::Kernel &kernel);

} // namespace warpcheck::frontend
