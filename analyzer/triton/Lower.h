#pragma once

#include "analyzer/triton/Lowered.h"
#include "analyzer/triton/Modules.h"
#include "analyzer/triton/Types.h"

#include <llvm/ADT/StringSet.h>

namespace warpcheck::triton {

/// What the launches say of the parameters, by name.
struct HostFacts {
  llvm::StringMap<Element> elements; ///< where launches differ, the narrowest
  llvm::StringSet<> floats;          ///< scalars that some launch gives as floats
  llvm::StringSet<> sizeSwitches;    ///< flags that are off, or follow from the sizes of another tensor
};

/// One kernel, or one for each setting of the constexpr flags that decide an index's width.
std::vector<Lowered> lower(const Function &function, Modules &modules, const HostFacts &host);

} // namespace warpcheck::triton
