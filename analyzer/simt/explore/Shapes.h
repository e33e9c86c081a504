#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/simt/plan/Plan.h"
#include "analyzer/smt/Solver.h"

namespace warpcheck::simt {

struct ShapeChoice {
  std::vector<Shape> shapes; ///< those that differ most come first
  /// The shapes are guesses, best first: a warning must hold in each one that the kernel fits.
  bool assumed = false;
};

/// The block shapes to run for a launch, or for a kernel with no launch in sight. Unless they are guesses,
/// they are all that the launch allows, or `ledger` says why not.
ShapeChoice chooseShapes(const Plan &plan, const model::Launch *launch, smt::Solver &solver,
                         model::Ledger &ledger);

} // namespace warpcheck::simt
