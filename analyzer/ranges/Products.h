#pragma once

#include "analyzer/ranges/Dataflow.h"

namespace warpcheck::ranges {

inline bool isProduct(const model::Op &op) {
  return op.kind == model::OpKind::Mul || op.kind == model::OpKind::Shl;
}

std::optional<int64_t> constantOf(const model::Kernel &kernel, OpId id);
OpId withoutConstantAddend(const model::Kernel &kernel, OpId value);

/// The index and the factor of a product: one operand grows, and the other is independent of the thread, is
/// loaded, or is the same index once more, as in `i * (i - 1)` and `i * (2 * n - i)`.
std::optional<std::pair<OpId, OpId>> factorsOf(const Dataflow &flow, OpId product);

/// The addend of a loop's step that is chosen at run time and the same in all threads, or kNone.
OpId extentAddedBy(const Dataflow &flow, const Induction &induction);

/// The 64-bit product among the addends of `value`, or kNone.
OpId wideProductIn(const Dataflow &flow, OpId value, unsigned depth = 0);

/// Whether it is the 64-bit stride in an accessor of one dimension: a pointer, and arrays of one size and one
/// stride. That is 1 in most tensors, so what it multiplies counts elements and not rows.
bool isStrideOfFlatView(const model::Kernel &kernel, OpId factor);

bool isComputedFrom(const model::Kernel &kernel, OpId value, OpId source);

} // namespace warpcheck::ranges
