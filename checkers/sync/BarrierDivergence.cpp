#include "checkers/sync/Checks.h"
#include "checkers/sync/Pictures.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers::sync {

using llvm::formatv;

using Kind = simt::Divergence::Kind;

namespace {

std::string headline(const Phrases &phrases, const simt::Divergence &divergence) {
  const std::string what = phrases.synchronization(divergence.waiting.op);
  if (divergence.kind == Kind::WrongCount)
    return formatv("this {0} counts {1} threads, but a different number use it at a time", what,
                   divergence.expected);
  if (divergence.kind == Kind::NotInOwnMask)
    return formatv("lane {0} is not in its own mask, {1:x8}, at this {2}",
                   divergence.waiting.thread % model::kWarpSize, divergence.expected, what);
  if (divergence.kind == Kind::NoSuchBarrier)
    return formatv("this barrier has the number {0}, but a block has only barriers 0 to 15",
                   divergence.expected);
  if (divergence.kind == Kind::UnevenCount)
    return formatv("this barrier counts {0} threads, which is no multiple of 32", divergence.expected);
  if (divergence.kind == Kind::PartOfWarp)
    return "only some lanes of the warp reach this instruction, which needs them all";
  if (divergence.kind == Kind::PartOfWarpgroup)
    return "this waits for a product that only some warps of the warpgroup issue";
  if (divergence.paired)
    return formatv("threads meet at different {0}s, one on each side of a branch", what);
  if (phrases.kernel.ops[divergence.waiting.op].kind == model::OpKind::Barrier)
    return formatv("only some threads of the block reach this {0}", what);
  return formatv("this {0} waits for threads that do not reach it", what);
}

} // namespace

report::Finding describeDivergence(const Phrases &phrases, const simt::Divergence &divergence) {
  const simt::Endpoint &waiting = divergence.waiting;
  const simt::Endpoint &other = divergence.other;
  report::Finding finding =
      phrases.start("barrier-divergence", phrases.kernel.ops[waiting.op].site, headline(phrases, divergence));
  phrases.note(finding, waiting.op,
               formatv("{0} arrives here{1}", Phrases::thread(waiting, divergence.witness),
                       phrases.iteration(waiting)));
  const std::string second = Phrases::thread(other, divergence.witness);
  if (divergence.kind == Kind::PartOfWarp)
    finding.notes.push_back({finding.location, "while " + second + " goes round it"});
  else if (other.op != kNone && divergence.kind < Kind::NotInOwnMask)
    phrases.note(finding, other.op,
                 formatv("while {0} is at this {1}{2}", second, phrases.synchronization(other.op),
                         phrases.iteration(other)));
  if (divergence.branch != kNone)
    finding.notes.push_back({phrases.place(phrases.kernel.blocks[divergence.branch].site),
                             divergence.kind == Kind::Skipped
                                 ? second + " goes the other way here, and works on"
                                 : "they part at this branch"});
  phrases.addLaunch(finding, divergence.witness);
  finding.picture = pictureOf(phrases, divergence);
  if (divergence.paired) {
    finding.rank -= 30;
    if (phrases.options.deliberateAsNotes)
      finding.level = report::Level::Note;
  }
  return finding;
}

} // namespace warpcheck::checkers::sync
