#pragma once

#include "checkers/Check.h"

namespace warpcheck::checkers {

/// The block shapes that the settings give in place of those of the kernel's launches; mostly none.
inline llvm::ArrayRef<Shape> shapesGivenFor(const KernelInput &input) {
  const llvm::StringRef qualified = llvm::StringRef(input.kernel.name).split('<').first;
  for (const auto &[name, shapes] : input.options.kernelBlocks)
    if (name == input.kernel.name || qualified == name || qualified.ends_with("::" + name))
      return shapes;
  return input.options.block ? llvm::ArrayRef<Shape>(*input.options.block) : llvm::ArrayRef<Shape>();
}

} // namespace warpcheck::checkers
