#include "checkers/sync/Checks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers::sync {

using llvm::formatv;

namespace {

/// "warps 0-1", "warp 2" or "threads 16-31"
std::string spell(const llvm::BitVector &threads) {
  const unsigned first = threads.find_first();
  const unsigned end = threads.find_last() + 1;
  if (threads.count() != end - first)
    return formatv("{0} threads from {1} to {2}", threads.count(), first, end - 1);
  if (first % simt::kWarpSize != 0 || end % simt::kWarpSize != 0)
    return formatv("threads {0}-{1}", first, end - 1);
  if (end - first == simt::kWarpSize)
    return formatv("warp {0}", first / simt::kWarpSize);
  return formatv("warps {0}-{1}", first / simt::kWarpSize, (end / simt::kWarpSize) - 1);
}

} // namespace

report::Finding describeScratchAliasing(const Phrases &phrases, const Bug &bug) {
  const simt::Conflict &conflict = *bug.conflicts.front();
  std::array<simt::Group, 2> groups = *conflict.groups;
  if (groups[1].threads.find_first() < groups[0].threads.find_first())
    std::swap(groups[0], groups[1]);
  report::Finding finding = phrases.start(
      "scratch-aliasing", phrases.kernel.ops[conflict.second.op].site,
      formatv("{0} and {1} each wait on their own {2}, but both write {3}", spell(groups[0].threads),
              spell(groups[1].threads), phrases.synchronization(groups[0].synchronizer),
              phrases.element(conflict.element, conflict.second.op)));
  phrases.addAccesses(finding, conflict);
  phrases.note(finding, groups[0].synchronizer, "this orders only the threads of one group");
  if (groups[1].synchronizer != groups[0].synchronizer)
    phrases.note(finding, groups[1].synchronizer, "and this only those of the other");
  const SiteId declaration = phrases.kernel.objects[conflict.element.object].site;
  finding.notes.push_back({declaration == kNone ? finding.location : phrases.place(declaration),
                           formatv("give each group its own slot of {0}", phrases.object(conflict.element))});
  phrases.finish(finding, bug);
  return finding;
}

} // namespace warpcheck::checkers::sync
