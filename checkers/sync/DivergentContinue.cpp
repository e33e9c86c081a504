#include "checkers/sync/Checks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers::sync {

using llvm::formatv;

namespace {

const char *keywordOf(const model::Op &jump) {
  return jump.as<model::Jump>() == model::Jump::Break ? "break" : "continue";
}

} // namespace

report::Finding describeSkippedBarrier(const Phrases &phrases, const Bug &bug) {
  const simt::Conflict &conflict = *bug.conflicts.front();
  const model::Op &jump = phrases.kernel.ops[conflict.jump];
  report::Finding finding = phrases.start("divergent-continue", jump.site,
                                          formatv("'{0}' skips the barrier that protects {1}",
                                                  keywordOf(jump), phrases.object(conflict.element)));
  phrases.addAccesses(finding, conflict);
  phrases.note(finding, conflict.skippedBarrier, "this barrier orders them on the other path");
  phrases.finish(finding, bug);
  return finding;
}

report::Finding describeDivergentJump(const Phrases &phrases, const simt::Divergence &divergence) {
  const model::Op &jump = phrases.kernel.ops[divergence.jump];
  report::Finding finding = describeDivergence(phrases, divergence);
  finding.rule = "divergent-continue";
  finding.location = phrases.place(jump.site);
  finding.message =
      formatv("'{0}' takes only some threads past a barrier that the others wait at", keywordOf(jump));
  return finding;
}

} // namespace warpcheck::checkers::sync
