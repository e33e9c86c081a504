#pragma once

#include "analyzer/frontend/launch/Launches.h"
#include "analyzer/smt/Terms.h"

namespace warpcheck::frontend::launch {

/// Turns the launches that the interpreter saw for one kernel into small tuples in `target`: conditions
/// that bear on nothing are dropped, simple ones become ranges, and launches that cannot happen or that
/// repeat another go. Every distinct block shape is kept.
KernelLaunches condense(llvm::ArrayRef<model::Launch> seen, smt::Terms &source, smt::Terms &target,
                        double budget);

} // namespace warpcheck::frontend::launch
