#pragma once

#include "analyzer/frontend/fixes/ValueFlow.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace warpcheck::frontend {

/// What has to be widened along with an offset because the two meet. A variable has values from all
/// instantiations, and each of those asks, so what lies behind one is given only the first time.
class Bounds {
public:
  using Variables = llvm::SmallPtrSet<Holder, 8>;

  explicit Bounds(const ValueFlow &flow) : flow(flow) {}

  /// The products in the other side of a comparison with an offset that wrap when the offset does: those of a
  /// row's number, as in `at < (row + 1) * cols`, and in a test for equality all. They reach no address, so
  /// no finding names them. Left out are those that may be meant to wrap.
  llvm::SmallVector<const clang::Expr *> productsThatFollow(const clang::Expr &bound);

  /// The other side of a difference with an offset, as in `end - at`, and the sums and variables that it is
  /// made of. None if a seed may go into it.
  llvm::SmallVector<Value> sumsThatFollow(const clang::Expr &end);

private:
  /// What one kind of meeting has learnt of variables.
  struct Memory {
    Variables given;
    llvm::DenseMap<Holder, bool> holdsSeed;
  };

  /// What `whole` is a sum of, less what was given before. None if one of its parts `isSeed`.
  llvm::SmallVector<const clang::Expr *> newPartsOf(const clang::Expr &whole, Memory &memory,
                                                    llvm::function_ref<bool(const clang::Expr *)> isSeed);
  bool numbersRows(const clang::Expr &expression);
  bool isMeantToFit(const clang::Expr &product);

  const ValueFlow &flow;
  llvm::DenseMap<Holder, bool> holdsRows;
  Memory ofOrder, ofEquality, ofDifference;
};

} // namespace warpcheck::frontend
