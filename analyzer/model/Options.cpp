#include "analyzer/model/Options.h"

namespace warpcheck {

llvm::ArrayRef<Shape> Options::shapesGivenFor(llvm::StringRef instantiation) const {
  const llvm::StringRef qualified = instantiation.split('<').first;
  for (const auto &[name, shapes] : kernelBlocks)
    if (name == instantiation || qualified == name || qualified.ends_with("::" + name))
      return shapes;
  return block ? llvm::ArrayRef<Shape>(*block) : llvm::ArrayRef<Shape>();
}

} // namespace warpcheck
