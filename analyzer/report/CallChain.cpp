#include "analyzer/report/CallChain.h"

#include "analyzer/model/Source.h"

#include <algorithm>

namespace warpcheck::report {

std::vector<Note> callChain(const model::Kernel &kernel, model::SiteId site) {
  if (site == model::kNone || kernel.sites[site].caller == model::kNone)
    return {};
  std::vector<Note> chain{{locationOf(kernel, site), "in '" + kernel.sites[site].function + "'"}};
  for (const model::Site *callee = &kernel.sites[site]; callee->caller != model::kNone;) {
    const model::Site &call = kernel.sites[callee->caller];
    chain.push_back(
        {locationOf(kernel, callee->caller), "'" + call.function + "' calls '" + callee->function + "'"});
    callee = &call;
  }
  std::ranges::reverse(chain);
  return chain;
}

} // namespace warpcheck::report
