#pragma once

#include "analyzer/frontend/fixes/Culprits.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace warpcheck::frontend {

class Rewrite;

/// What has 64 bits once a fix is applied.
///
/// A value is widened only on its way from a culprit to an address, or to a comparison with such an offset.
/// The usual conversions then make more expressions wide. That is let be where it gives the same number;
/// everywhere else the widening stops, and a cast has to restore the old type. Each wide expression is the
/// number that its arithmetic means, so its low 32 bits are the ones that it had before.
struct Widening {
  llvm::SetVector<const clang::Expr *> expressions;
  /// The operands that get a cast, with whether that is to the unsigned type.
  llvm::MapVector<const clang::Expr *, bool> casts;
  llvm::SetVector<Holder> holders;
  /// Whatever is declared with one of these needs no edit of its own.
  llvm::SetVector<const clang::TypedefNameDecl *> aliases;
  llvm::DenseSet<Value> wanted; ///< see Seeds
};

/// With `viaAliases` it changes an index typedef in place of what is declared with it. It asks `rewrite` what
/// can be edited, and tells it why the fix is unsafe or impossible.
Widening widen(const ValueFlow &flow, OwnFiles &files, const Seeds &seeds, bool viaAliases, Rewrite &rewrite);

} // namespace warpcheck::frontend
