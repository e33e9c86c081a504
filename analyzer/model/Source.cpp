#include "analyzer/model/Source.h"

#include <algorithm>

namespace warpcheck::model {

report::Location locationOf(const Kernel &kernel, SiteId site) {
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

std::vector<report::Note> callChain(const Kernel &kernel, SiteId site) {
  if (site == kNone || kernel.sites[site].caller == kNone)
    return {};
  std::vector<report::Note> chain{{locationOf(kernel, site), "in '" + kernel.sites[site].function + "'"}};
  for (const Site *callee = &kernel.sites[site]; callee->caller != kNone;) {
    const Site &call = kernel.sites[callee->caller];
    chain.push_back(
        {locationOf(kernel, callee->caller), "'" + call.function + "' calls '" + callee->function + "'"});
    callee = &call;
  }
  std::ranges::reverse(chain);
  return chain;
}

} // namespace warpcheck::model
