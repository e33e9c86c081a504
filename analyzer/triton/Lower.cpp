#include "analyzer/triton/Lower.h"

#include "analyzer/model/ControlFlow.h"
#include "analyzer/model/Limits.h"
#include "analyzer/triton/Lowering.h"

namespace warpcheck::triton {

std::vector<Lowered> lower(const Function &function, Modules &modules, const HostFacts &host) {
  std::vector<Lowered> variants;
  std::vector<Premises> pending(1);
  while (!pending.empty()) {
    Premises premises = std::move(pending.back());
    pending.pop_back();
    Lowering lowering(modules, host, premises);
    lowering.run(function);
    const size_t known = premises.pointers.size();
    premises.pointers.merge(lowering.signature.pointersFound);
    if (premises.pointers.size() > known) {
      pending.push_back(std::move(premises));
    } else if (!lowering.joiner.flagFound.empty() &&
               lowering.result.kernel.ledger.allows(model::limits::kConstexprFlags,
                                                    static_cast<double>(premises.flags.size()))) {
      for (const bool setting : {false, true})
        pending.emplace_back(premises).flags[lowering.joiner.flagFound] = setting;
    } else {
      // Python's loops have one entry, so this cannot fail.
      std::ignore = model::normalize(lowering.result.kernel);
      variants.push_back(std::move(lowering.result));
    }
  }
  return variants;
}

} // namespace warpcheck::triton
