#pragma once

#include "analyzer/ranges/Candidates.h"
#include "analyzer/ranges/Tensors.h"

namespace warpcheck::ranges {

/// Estimates how much memory a kernel's tensors take by the time an offset wraps.
///
/// A witness alone cannot say: it sets every size that it does not need to 1, and strides are often unrelated
/// arguments. So the tensor that wraps is taken at its smallest, times a modest size for each dimension
/// outside the one that the offset walks. Every other tensor that moves with the same root index grows in
/// step with it: by the ratio of their strides where the launch or the kernel relates those, and else by the
/// dimensions that one has and the other lacks. The estimate ranks findings, and never removes one.
class Footprint {
public:
  Footprint(const Dataflow &flow, Layout &layout) : flow(flow), layout(layout) {}

  /// As a multiple of the bytes that the candidate's own offset spans along `route`. At least 1.
  double multipleFor(Thread &thread, const Candidate &candidate, const Route &route);
  /// The stride at which the candidate's index is as modest as real shapes have it.
  int64_t usualFactor(const Candidate &candidate, const Route &route);

private:
  double outerSize(Thread &thread, const Candidate &candidate, OpId address);
  bool isOuter(Thread &thread, const Monomial &other, const Monomial &own) const;
  const Monomial *stepOf(OpId address, const Dimension &root);

  bool isSideTable(const TensorAccess &own);

  const Dataflow &flow;
  Layout &layout;
  std::optional<std::vector<TensorAccess>> accesses;
};

} // namespace warpcheck::ranges
