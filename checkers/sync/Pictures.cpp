#include "checkers/sync/Pictures.h"

namespace warpcheck::checkers::sync {
namespace {

using Event = report::Picture::Event;
using Kind = Event::Kind;

constexpr size_t kMostBarriersShown = 3;

bool isOfWholeBlock(const model::Kernel &kernel, OpId id) {
  const model::Op &op = kernel.ops[id];
  return op.kind == model::OpKind::Barrier &&
         kernel.ops[op[model::Role::Threads]].kind == model::OpKind::Constant &&
         kernel.ops[op[model::Role::Threads]].immediate == 0;
}

/// The barriers that lie on every way to `access`, the latest first, as far back as one of the whole block.
llvm::SmallVector<OpId> barriersBefore(const model::Kernel &kernel, OpId access) {
  llvm::SmallVector<OpId> barriers;
  for (model::BlockId block = kernel.ops[access].block; block != kNone;
       block = kernel.blocks[block].dominator) {
    const llvm::ArrayRef<OpId> ops = kernel.blocks[block].ops;
    for (const OpId id : llvm::reverse(ops.take_until([&](OpId each) { return each == access; }))) {
      if (kernel.ops[id].is(model::kOrders))
        barriers.push_back(id);
      if (isOfWholeBlock(kernel, id))
        return barriers;
    }
  }
  return barriers;
}

void addAccess(const Phrases &phrases, int thread, const simt::Endpoint &access, const simt::Element &element,
               report::Picture &picture) {
  const model::Kernel &kernel = phrases.kernel;
  const llvm::SmallVector<OpId> barriers = barriersBefore(kernel, access.op);
  for (const OpId id : llvm::reverse(llvm::ArrayRef(barriers).take_front(kMostBarriersShown)))
    if (!isOfWholeBlock(kernel, id))
      picture.events.push_back(
          {Kind::Barrier, thread, phrases.placeOfOp(id), "passes this " + phrases.synchronization(id)});
  std::string text = access.asynchronous ? "starts a " + phrases.unit(access.op) + " that " : "";
  text += kernel.ops[access.op].kind == model::OpKind::Atomic ? "updates "
          : access.writes                                     ? "writes "
                                                              : "reads ";
  picture.events.push_back({Kind::Access, thread, phrases.placeOfOp(access.op),
                            text + phrases.element(element, access.op) + phrases.iteration(access)});
}

} // namespace

report::Picture pictureOf(const Phrases &phrases, const Bug &bug) {
  const simt::Conflict &conflict = *bug.conflicts.front();
  report::Picture picture{.threads = {Phrases::thread(conflict.first, conflict.witness),
                                      Phrases::thread(conflict.second, conflict.witness)},
                          .element = phrases.element(conflict.element, conflict.second.op)};
  if (const auto barriers = barriersBefore(phrases.kernel, conflict.first.op);
      !barriers.empty() && isOfWholeBlock(phrases.kernel, barriers.back()))
    picture.events.push_back({Kind::Barrier, Event::kAllThreads, phrases.placeOfOp(barriers.back()),
                              "both pass this block barrier"});
  addAccess(phrases, 0, conflict.first, conflict.element, picture);
  if (bug.rule == Rule::DivergentContinue) {
    picture.events.push_back(
        {Kind::Jump, Event::kAllThreads, phrases.placeOfOp(conflict.jump), "the jump is taken"});
    picture.events.push_back({Kind::SkippedBarrier, Event::kAllThreads,
                              phrases.placeOfOp(conflict.skippedBarrier), "this barrier is skipped"});
  } else if (bug.repair && bug.repair->before != kNone) {
    picture.events.push_back({Kind::MissingBarrier, Event::kAllThreads, phrases.place(bug.repair->before),
                              "a barrier is missing here"});
  } else {
    picture.events.push_back({Kind::MissingBarrier, Event::kAllThreads, {}, "nothing orders the two"});
  }
  addAccess(phrases, 1, conflict.second, conflict.element, picture);
  return picture;
}

report::Picture pictureOf(const Phrases &phrases, const simt::Divergence &divergence) {
  if (divergence.branch == kNone)
    return {};
  const simt::Endpoint &waiting = divergence.waiting;
  return {
      .threads = {Phrases::thread(waiting, divergence.witness),
                  Phrases::thread(divergence.other, divergence.witness)},
      .events = {{Kind::Jump, Event::kAllThreads,
                  phrases.place(phrases.kernel.blocks[divergence.branch].site), "they part at this branch"},
                 {Kind::Barrier, 0, phrases.placeOfOp(waiting.op),
                  "waits at this " + phrases.synchronization(waiting.op) + phrases.iteration(waiting)},
                 {Kind::SkippedBarrier, 1, phrases.placeOfOp(waiting.op), "does not come to it"}}};
}

} // namespace warpcheck::checkers::sync
