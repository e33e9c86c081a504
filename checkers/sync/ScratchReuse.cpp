#include "checkers/sync/Checks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers::sync {

using llvm::formatv;

namespace {

std::string calleeAt(const model::Kernel &kernel, SiteId call, OpId access) {
  const llvm::SmallVector<SiteId> frames = framesOf(kernel, kernel.ops[access].site);
  return kernel.sites[*std::next(llvm::find(frames, call))].function;
}

/// The narrowest barrier that covers all the threads that race.
const char *missingBarrier(const Bug &bug) {
  if (isWithinWarp(bug))
    return "warp";
  return bug.conflicts.front()->usesGroupBarrier ? "group" : "block";
}

} // namespace

report::Finding describeScratchReuse(const Phrases &phrases, const Bug &bug) {
  const simt::Conflict &conflict = *bug.conflicts.front();
  const std::string earlier = calleeAt(phrases.kernel, bug.calls[0], conflict.first.op);
  const std::string later = calleeAt(phrases.kernel, bug.calls[1], conflict.second.op);
  report::Finding finding = phrases.start(
      "scratch-reuse", bug.calls[1],
      formatv("'{0}' reuses {1} with no {2} the {3} '{4}'", later, phrases.object(conflict.element),
              conflict.first.asynchronous ? "wait for the copies of"
                                          : std::string(missingBarrier(bug)) + " barrier after",
              bug.calls[0] == bug.calls[1] ? "previous iteration's" : "earlier", earlier));
  finding.notes.push_back({phrases.place(bug.calls[0]), formatv("'{0}' is called here first", earlier)});
  phrases.addAccesses(finding, conflict);
  phrases.finish(finding, bug);
  return finding;
}

} // namespace warpcheck::checkers::sync
