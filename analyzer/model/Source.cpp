#include "analyzer/model/Source.h"

namespace warpcheck::model {

Location locationOf(const Kernel &kernel, SiteId site) {
  if (site == kNone)
    site = kernel.site;
  if (site == kNone)
    return {};
  const Site &place = kernel.sites[site];
  return {kernel.files[place.file].path, place.line, place.column};
}

SiteId userSite(const Kernel &kernel, SiteId site) {
  if (site == kNone)
    return kernel.site;
  while (kernel.files[kernel.sites[site].file].library && kernel.sites[site].caller != kNone)
    site = kernel.sites[site].caller;
  return site;
}

} // namespace warpcheck::model
