#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/smt/Terms.h"
#include "analyzer/triton/Lower.h"

namespace warpcheck::triton {

struct LaunchFacts : HostFacts {
  struct Launch {
    model::Launch shape;                  ///< without its arguments
    llvm::StringMap<smt::Term> arguments; ///< by name, since the items of tuples have no fixed numbers
  };
  std::vector<Launch> launches;

  std::vector<model::Launch> launchesOf(const model::Kernel &kernel) const;
};

/// Reads the Python functions that launch `kernel`: those of its own module, or else of its package. `items`
/// are the parts of tuple arguments whose values are wanted.
LaunchFacts findLaunches(const Function &kernel, llvm::ArrayRef<ParameterItem> items, Modules &modules,
                         smt::Terms &terms);

/// Whether anything but a comment in its package could mean `kernel`. A string can, as in `__all__`.
bool isReferredTo(const Function &kernel, Modules &modules);

} // namespace warpcheck::triton
