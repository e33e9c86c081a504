#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/simt/explore/Candidates.h"
#include "analyzer/smt/Solver.h"

namespace warpcheck::simt {

struct ShapeChoice {
  std::vector<Shape> shapes;         ///< that the launch gives; those that differ most come first
  std::optional<Candidates> guesses; ///< where it gives none
  bool isSample = false;             ///< the launch gives more than `shapes`
};

/// The block shapes to run for a launch, or for a kernel with no launch in sight. Unless they are guesses,
/// they are all that the launch allows, or `ledger` says why not.
ShapeChoice chooseShapes(const model::Kernel &kernel, const ShapeEvidence &evidence,
                         const model::Launch *launch, smt::Solver &solver, model::Ledger &ledger);

/// Every shape that the launch allows. Nothing, and an entry in `ledger`, if they are too many.
std::optional<std::vector<Shape>> allShapes(const model::Kernel &kernel, const model::Launch &launch,
                                            smt::Solver &solver, model::Ledger &ledger);

} // namespace warpcheck::simt
