#pragma once

#include "analyzer/ranges/Tensors.h"
#include "analyzer/ranges/Thread.h"

#include <llvm/ADT/DenseSet.h>

#include <map>

namespace warpcheck::ranges {

/// One addend of an offset that was multiplied out, such as `batch * heads * dim`.
struct Monomial {
  int64_t coefficient = 1;
  OpId index = kNone;                 ///< the factor that grows with the problem
  bool lane = false;                  ///< has a factor that varies within the block
  unsigned tile = 0;                  ///< how many factors are the shape of the block or the grid
  llvm::SmallVector<OpId, 3> extents; ///< run-time factors, sorted; equal values have the same id

  bool grows() const { return index != kNone; }
};
using Polynomial = llvm::SmallVector<Monomial, 2>;

/// Reads the layout of tensors off the shape of their offsets. Launches only tell which stride is the
/// innermost.
class Layout {
public:
  explicit Layout(const Dataflow &flow, llvm::ArrayRef<model::Launch> launches = {});

  const Polynomial &expand(OpId value, unsigned depth = 0);
  /// Equal for operations that compute the same number.
  Term valueOf(OpId value) { return anyThread.value(value); }
  /// The growing addend with the most extents, if there is one.
  const Monomial *leading(OpId value);
  /// The block id, load or loop that makes `index` grow.
  OpId rootOf(OpId index) const;
  /// The position of the last argument among the extents, or -1.
  int64_t lastArgumentIn(const Monomial &term) const;
  /// Whether the kernel compares something with this extent or divides by it, so that it is no mere stride.
  bool isBound(OpId extent);
  /// Whether the other addends of `address` show that `term` only moves within a row or an innermost matrix.
  bool isInner(const Monomial &term, OpId value, OpId address);
  llvm::ArrayRef<TensorAccess> accesses();
  const TensorAccess &accessAt(OpId access, OpId address);

private:
  Polynomial compute(OpId value, unsigned depth);
  OpId representativeOf(OpId value);
  Polynomial leaf(OpId value);
  Polynomial expandLoopVariable(OpId phi, unsigned depth);
  bool isGivenAsOne(const model::Op &argument) const;
  bool stepsOverPages(const Monomial &other, const Monomial &term) const;
  bool isUnitStride(OpId stride, const Polynomial &address) const;

  const Dataflow &flow;
  const model::Kernel &kernel;
  llvm::ArrayRef<model::Launch> launches;
  Thread anyThread;
  std::map<OpId, Polynomial> expansions;
  llvm::DenseMap<Term, OpId> representatives;
  std::optional<llvm::DenseSet<OpId>> bounds;
  std::optional<std::vector<TensorAccess>> tensorAccesses;
};

} // namespace warpcheck::ranges
