#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/model/Launch.h"
#include "analyzer/model/Options.h"
#include "analyzer/report/Finding.h"

#include <llvm/ADT/ArrayRef.h>

namespace warpcheck::checkers {

struct KernelInput {
  const model::Kernel &kernel;
  llvm::ArrayRef<model::Launch> launches; ///< empty when no launch is in sight
  const Options &options;
};

struct KernelOutput {
  std::vector<report::Finding> findings;
  std::vector<std::string> gaps; ///< what was not modelled or not explored; any makes the kernel partial
  std::string dump;              ///< what Options::mutateBarriers asks for
  bool onlyTraps = false;
  double solverSeconds = 0;
};

} // namespace warpcheck::checkers
