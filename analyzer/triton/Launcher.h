#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/smt/Terms.h"
#include "analyzer/triton/Modules.h"
#include "analyzer/triton/Types.h"

namespace warpcheck::triton {

struct LaunchFacts {
  std::vector<model::Launch> launches;
  llvm::StringMap<Element> elements; ///< by parameter; where launches differ, the narrowest
};

/// Reads the Python functions that launch `kernel`: those of its own module, or else of the modules beside
/// it.
LaunchFacts findLaunches(const Function &kernel, Modules &modules, smt::Terms &terms);

} // namespace warpcheck::triton
