#pragma once

#include "analyzer/publication/Order.h"

#include <llvm/ADT/DenseMap.h>

namespace warpcheck::publication {

using model::Shape;

/// The values that follow from the index of one thread alone.
class Thread {
public:
  Thread(const model::Kernel &kernel, Shape shape, uint32_t index, int64_t sample = 0)
      : kernel(kernel), shape(shape), index(index), sample(sample) {}

  /// Sign-extended, and 0 or 1 for a truth value.
  std::optional<int64_t> valueOf(model::OpId id) { return evaluate(id, false, 0); }
  /// The offset of a pointer in the first iteration, taking `sample` for every unknown number.
  int64_t sampleOffset(model::OpId pointer) { return evaluate(pointer, true, 0).value_or(0); }
  /// Whether no guard is known to keep this thread out.
  bool mayPass(llvm::ArrayRef<Guard> guards);

private:
  std::optional<int64_t> evaluate(model::OpId id, bool sampling, unsigned depth);
  std::optional<int64_t> compute(const model::Op &op, bool sampling, unsigned depth);
  std::optional<int64_t> special(model::Special which) const;

  const model::Kernel &kernel;
  Shape shape;
  uint32_t index;
  int64_t sample;
  std::array<llvm::DenseMap<model::OpId, std::optional<int64_t>>, 2> known;
};

} // namespace warpcheck::publication
