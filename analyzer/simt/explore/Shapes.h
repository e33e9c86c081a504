#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/simt/plan/Plan.h"
#include "analyzer/smt/Solver.h"

namespace warpcheck::simt {

struct ShapeChoice {
  std::vector<Shape> shapes;
  /// The shapes are guesses, best first: a warning must hold in each one that the kernel fits.
  bool assumed = false;
};

/// The block shapes to run for a launch, or for a kernel with no launch in sight. None if it cannot happen.
ShapeChoice chooseShapes(const Plan &plan, const model::Launch *launch, smt::Solver &solver);

} // namespace warpcheck::simt
