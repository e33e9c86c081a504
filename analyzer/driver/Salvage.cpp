#include "analyzer/driver/Salvage.h"

#include "analyzer/report/Merge.h"
#include "analyzer/report/Serialize.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::driver {

void Salvage::add(llvm::StringRef checkpoint) {
  if (auto part = llvm::expectedToOptional(report::deserialize(checkpoint));
      part && part->kernels.size() == 1) {
    // They are checked only at the end of the unit.
    for (report::Finding &finding : part->findings)
      if (!finding.culprits.empty())
        finding.fixes.clear();
    const std::pair key(part->kernels.front().location, part->kernels.front().name);
    latest[key] = *std::move(part);
  }
}

report::UnitResult Salvage::resultWith(report::Error error) const {
  std::vector<report::UnitResult> parts{{.errors = {std::move(error)}}};
  llvm::append_range(parts, llvm::make_second_range(latest));
  return report::merge(parts);
}

} // namespace warpcheck::driver
