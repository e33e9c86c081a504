#pragma once

#include "analyzer/triton/HostObject.h"
#include "analyzer/triton/Modules.h"

namespace warpcheck::triton {

struct Passed {
  Object *value;
  bool isUnpacked;
};

/// What a launch gives the first parameters of `kernel`. Null for what `*strides` of unknown length hides.
/// The arguments behind that are counted from the end, if it is known how many there have to be.
std::vector<Object *> positionsOf(Objects &objects, llvm::ArrayRef<Passed> arguments, const Function &kernel,
                                  const Object &keywords);

} // namespace warpcheck::triton
