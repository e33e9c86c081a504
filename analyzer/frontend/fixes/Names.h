#pragma once

#include "analyzer/frontend/fixes/ValueFlow.h"

namespace warpcheck::frontend {

/// The project's own typedef that gives `type` its 32 bits, if that is one for offsets: no pointer points to
/// it, and its name does not just spell a built-in type. Otherwise null.
const clang::TypedefNameDecl *indexAliasOf(const ValueFlow &flow, OwnFiles &files, clang::QualType type);

/// Where `name` is written within `range`, in code that is compiled or not. Members of that name are left
/// out.
std::vector<clang::SourceLocation> spellingsOf(const clang::ASTContext &context, llvm::StringRef name,
                                               clang::SourceRange range);

} // namespace warpcheck::frontend
