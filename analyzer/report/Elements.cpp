#include "analyzer/report/Elements.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace warpcheck::report {

using llvm::formatv;

std::string spellElement(const model::MemoryObject &object, int64_t offset) {
  const int64_t size = std::max<int64_t>(object.elementSize, 1);
  constexpr int64_t kLargestScalar = 16;
  if (size > kLargestScalar || (object.extents.empty() && !object.dynamic && offset != 0))
    return formatv("byte {0} of {1}", offset, object.name);
  if (object.extents.empty() && !object.dynamic)
    return object.name;
  int64_t index = llvm::divideFloorSigned(offset, size);
  std::string subscripts;
  for (size_t axis = object.extents.size(); axis > 1 && index >= 0; --axis) {
    const auto extent = std::max<int64_t>(object.extents[axis - 1], 1);
    subscripts.insert(0, formatv("[{0}]", index % extent));
    index /= extent;
  }
  return formatv("{0}[{1}]{2}", object.name, index, subscripts);
}

} // namespace warpcheck::report
