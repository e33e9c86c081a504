#pragma once

#include "analyzer/ranges/Candidates.h"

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

  /// In Triton, whether the launcher gives the route's tensor a wide type, beside one of the caller's type
  /// that is not plainly far smaller.
  bool isScratch(Thread &thread, const Candidate &candidate, const Route &route);
  /// For a candidate with a divisor: how many times as fast as the flat index it grows. Nothing if neither
  /// the kernel nor the launch relates their sizes.
  std::optional<double> growthOverFlatIndex(Thread &thread, const Candidate &candidate);

private:
  /// The dimensions of a tensor that lie outside the one that an offset walks.
  struct Outside {
    std::set<OpId> indices;
    bool isTiled = false;
  };

  /// The bytes of each tensor for each byte of `own`, which takes `step` along `root`; 0 if nothing tells.
  std::map<OpId, double> ratiosAlong(Thread &thread, const Dimension &root, const TensorAccess &own,
                                     const Monomial *step);
  /// With the dimensions of all accesses to its tensor that move along `root`.
  TensorAccess wholeAlong(const Dimension &root, TensorAccess own);
  double sumAlong(Thread &thread, const Dimension &root, const TensorAccess &part, const Monomial *step);
  Outside outsideOf(Thread &thread, const Candidate &candidate, OpId address);
  bool isOuter(Thread &thread, const Monomial &other, const Monomial &own) const;
  const Monomial *stepOf(OpId address, const Dimension &root);

  bool isSideTable(const TensorAccess &own);

  const Dataflow &flow;
  Layout &layout;
};

} // namespace warpcheck::ranges
