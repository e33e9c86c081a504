#pragma once

#include "analyzer/frontend/ast/Reach.h"
#include "analyzer/model/Kernel.h"

#include <map>

namespace clang {
class Expr;
} // namespace clang

namespace warpcheck::frontend {

/// The memory that `expression` reads, writes or hands to a function, if that is plain from its syntax.
const clang::Expr *subjectOf(const clang::Expr &expression);

/// The source text at the sites of a module's kernels.
class Subjects {
public:
  Subjects(const clang::ASTContext &context, llvm::ArrayRef<const Summary *> needs)
      : context(context), needs(needs) {}

  /// Fills in Site::subject for products, and for accesses if the kernel has shared memory whose parts its
  /// object's name does not tell apart.
  void spell(model::Kernel &kernel);

private:
  using ByPlace = std::map<model::Location, const clang::Expr *>;

  ByPlace gather(bool namesElements) const;

  const clang::ASTContext &context;
  llvm::ArrayRef<const Summary *> needs;
  std::optional<ByPlace> products, productsAndElements;
};

} // namespace warpcheck::frontend
