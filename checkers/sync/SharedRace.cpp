#include "checkers/sync/Checks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers::sync {

using llvm::formatv;

report::Finding describeSharedRace(const Phrases &phrases, const Bug &bug) {
  const simt::Conflict &conflict = *bug.conflicts.front();
  const std::string object = phrases.object(conflict.element, conflict.second.op);
  const char *verb = conflict.second.writes ? "written" : "read";
  std::string message;
  if (conflict.needsEqualData)
    message = formatv("two threads {0} the same element of {1} if their data selects it for both",
                      conflict.first.writes && conflict.second.writes ? "write" : "update", object);
  else if (conflict.first.asynchronous)
    message = formatv("{0} is {1} before the asynchronous {2} {3} it has been waited for", object, verb,
                      phrases.unit(conflict.first.op), conflict.first.writes ? "into" : "from");
  else if (conflict.first.op == conflict.second.op && conflict.first.iterations == conflict.second.iterations)
    message = formatv("several threads write different values to the same element of {0}", object);
  else
    message = formatv("{0} is {1} while another thread can still be {2} it", object, verb,
                      conflict.first.writes ? "writing" : "reading");
  report::Finding finding = phrases.start(
      phrases.kernel.objects[conflict.element.object].space == model::Space::Tensor ? "async-protocol"
                                                                                    : "shared-race",
      placeInCommonFunction(phrases.kernel, conflict, conflict.second), message);
  if (conflict.needsEqualData)
    finding.level = report::Level::Note;
  phrases.addAccesses(finding, conflict);
  phrases.finish(finding, bug);
  return finding;
}

} // namespace warpcheck::checkers::sync
