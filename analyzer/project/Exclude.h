#pragma once

#include "analyzer/project/Settings.h"
#include "analyzer/report/Finding.h"

namespace warpcheck::project {

/// Drops the findings and kernels in excluded files.
inline void dropExcluded(report::UnitResult &result, const Settings &settings) {
  auto excluded = [&](const auto &item) { return settings.excludes(item.location.file); };
  std::erase_if(result.findings, excluded);
  for (report::Finding &finding : result.findings)
    std::erase_if(finding.products, excluded);
  std::erase_if(result.kernels, excluded);
}

} // namespace warpcheck::project
