#include "checkers/sync/Checks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers::sync {

using llvm::formatv;

std::vector<report::Finding> describeOutOfBounds(const Phrases &phrases, const simt::Hazards &hazards) {
  std::vector<report::Finding> findings;
  // An object that is too small is one bug, wherever it is overrun.
  std::map<std::pair<uint32_t, bool>, size_t> findingOfObject;
  for (const auto &[op, error] : hazards.outOfBounds) {
    const auto [entry, isNew] =
        findingOfObject.try_emplace({error.element.object, error.witness.isDoubtful}, findings.size());
    const std::string access =
        formatv("{0} {1} {2}{3}: {4} bytes at offset {5}", Phrases::thread(error.access, error.witness),
                error.access.writes ? "writes" : "reads", phrases.element(error.element, op),
                phrases.iteration(error.access), error.size, error.element.offset);
    if (!isNew) {
      phrases.note(findings[entry->second], op, "and " + access);
      continue;
    }
    const bool dynamic = phrases.kernel.objects[error.element.object].dynamic;
    report::Finding finding =
        phrases.start("shared-bounds", phrases.kernel.ops[op].site,
                      formatv("{0} outside {1}, {2} {3} bytes", error.access.writes ? "write" : "read",
                              phrases.object(error.element),
                              dynamic ? "for which the launch reserves" : "which has", error.capacity));
    phrases.note(finding, op, access);
    phrases.addLaunch(finding, error.witness);
    findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace warpcheck::checkers::sync
