#pragma once

#include "analyzer/simt/judge/Hazards.h"

namespace warpcheck::simt {

struct Request {
  llvm::ArrayRef<model::Launch> launches;
  llvm::ArrayRef<model::Launch> hypothetical; ///< their faults are notes
  llvm::ArrayRef<Shape> shapes;               ///< the user's; they replace those of the launches
  llvm::ArrayRef<std::string> assumptions;
  double budget = 1;
  bool triesProofs = true;
  bool mayBeProved = true; ///< otherwise proofs are tried only for their leads, and briefly
  /// For a caller that asks whether these are gone from a changed kernel. The first to recur ends the
  /// exploration.
  llvm::ArrayRef<const Conflict *> earlier;
  /// If set, no proof stands in for a run, and this is told both results under each launch and shape.
  llvm::function_ref<void(const model::Claims &proved, const Hazards &found)> audit;
};

/// Runs a kernel under each launch and block shape, and down enough paths to cover every edge between
/// barriers.
Hazards explore(const model::Kernel &kernel, const Request &request, smt::Solver &solver);

} // namespace warpcheck::simt
