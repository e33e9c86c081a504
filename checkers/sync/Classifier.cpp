#include "checkers/sync/Classifier.h"

#include "analyzer/model/Induction.h"
#include "analyzer/model/Source.h"
#include "analyzer/support/Sorting.h"

namespace warpcheck::checkers::sync {
namespace {

using simt::Conflict;

model::Location userPlace(const model::Kernel &kernel, SiteId site) {
  return model::locationOf(kernel, model::userSite(kernel, site));
}

bool synchronizes(const model::Kernel &kernel, SiteId call) {
  return llvm::any_of(kernel.ops, [&](const model::Op &op) {
    if (op.block == kNone || !op.is(model::kMeets))
      return false;
    return llvm::is_contained(llvm::ArrayRef(framesOf(kernel, op.site)).drop_back(), call);
  });
}

/// The two calls of collectives or synchronizing helpers that the accesses lie in.
std::optional<std::array<SiteId, 2>> collectiveCalls(const model::Kernel &kernel, const Conflict &conflict) {
  const size_t depth = commonDepth(kernel, conflict);
  std::array<SiteId, 2> calls{};
  for (const auto [call, op] : llvm::zip(calls, std::array{conflict.first.op, conflict.second.op})) {
    const llvm::SmallVector<SiteId> frames = framesOf(kernel, kernel.ops[op].site);
    if (depth + 1 >= frames.size() || !synchronizes(kernel, frames[depth]))
      return std::nullopt;
    call = frames[depth];
  }
  return calls;
}

bool isOneStore(const Conflict &conflict) {
  return conflict.first.op == conflict.second.op && conflict.first.iterations == conflict.second.iterations;
}

/// A bulk copy or a product runs beside the threads, so no barrier or group of theirs is what it lacks.
bool involvesUnit(const model::Kernel &kernel, const Conflict &conflict) {
  return llvm::any_of(std::array{conflict.first, conflict.second}, [&](const simt::Endpoint &access) {
    return access.asynchronous && kernel.ops[access.op].kind != model::OpKind::AsyncCopy;
  });
}

/// Both groups use the bytes as their own: the same store of each writes them, and no other rule explains it.
bool isAliasing(const model::Kernel &kernel, const Conflict &conflict) {
  return conflict.groups && conflict.first.op == conflict.second.op && !conflict.needsEqualData &&
         conflict.jump == kNone && !involvesUnit(kernel, conflict);
}

Bug nameConflict(const model::Kernel &kernel, const Conflict &conflict,
                 const llvm::DenseSet<uint32_t> &aliased) {
  if (conflict.needsEqualData || involvesUnit(kernel, conflict))
    return {Rule::SharedRace, {&conflict}};
  if (conflict.jump != kNone)
    return {Rule::DivergentContinue, {&conflict}};
  if (aliased.contains(conflict.element.object))
    return {Rule::ScratchAliasing, {&conflict}};
  if (const auto calls = collectiveCalls(kernel, conflict))
    return {Rule::ScratchReuse, {&conflict}, *calls};
  return {Rule::SharedRace, {&conflict}};
}

bool haveOneCause(const model::Kernel &kernel, const Bug &a, const Bug &b) {
  const Conflict &x = *a.conflicts.front();
  const Conflict &y = *b.conflicts.front();
  const auto samePlace = [&](SiteId one, SiteId other) {
    const model::Location first = userPlace(kernel, one);
    const model::Location second = userPlace(kernel, other);
    return first.file == second.file && first.line == second.line;
  };
  const auto siteOf = [&](OpId op) { return kernel.ops[op].site; };
  if (a.rule != b.rule || x.needsEqualData != y.needsEqualData)
    return false;
  switch (a.rule) {
  case Rule::DivergentContinue: return samePlace(siteOf(x.jump), siteOf(y.jump));
  case Rule::ScratchAliasing: return x.element.object == y.element.object;
  case Rule::ScratchReuse: return samePlace(a.calls[1], b.calls[1]);
  case Rule::SharedRace: break;
  }
  // A copy that is waited for too late meets whatever comes next, the next copy included.
  if (x.first.asynchronous && x.first.op == y.first.op)
    return true;
  // A product reads both its operands for as long as it runs.
  if (x.first.asynchronous && involvesUnit(kernel, x) &&
      llvm::any_of(b.conflicts,
                   [&](const Conflict *known) { return siteOf(x.first.op) == siteOf(known->first.op); }))
    return true;
  // Threads that share an index, or all do what one should, collide in each store of the function.
  const auto functionOf = [&](const Conflict &each) {
    return kernel.sites[framesOf(kernel, model::userSite(kernel, siteOf(each.first.op))).back()].caller;
  };
  if (isOneStore(x) && isOneStore(y) && functionOf(x) == functionOf(y))
    return true;
  // Code that relies on lockstep does so throughout; one finding for each object says it.
  if (isWithinWarp(x) && isWithinWarp(y) && x.element.object == y.element.object)
    return true;
  const auto first = [&](const Conflict &each) { return placeInCommonFunction(kernel, each, each.first); };
  const auto second = [&](const Conflict &each) { return placeInCommonFunction(kernel, each, each.second); };
  return samePlace(second(x), second(y)) ||
         (samePlace(first(x), second(y)) && samePlace(second(x), first(y)));
}

std::vector<Bug> groupConflicts(const model::Kernel &kernel, const simt::Hazards &hazards) {
  std::vector<const Conflict *> conflicts;
  llvm::DenseSet<uint32_t> aliased;
  for (const auto &[ops, conflict] : hazards.conflicts) {
    conflicts.push_back(&conflict);
    if (isAliasing(kernel, conflict) && !conflict.witness.isDoubtful)
      aliased.insert(conflict.element.object);
  }
  // The clearest witness first: it comes early in the program, and spans warps.
  sortBy(conflicts, [&](const Conflict *conflict) {
    return std::tuple(conflict->witness.isDoubtful, conflict->needsEqualData, !isAliasing(kernel, *conflict),
                      isWithinWarp(*conflict), conflict->second.iterations,
                      kernel.ops[conflict->second.op].block, conflict->second.op);
  });
  std::vector<Bug> bugs;
  for (const Conflict *conflict : conflicts) {
    Bug bug = nameConflict(kernel, *conflict, aliased);
    const auto same = llvm::find_if(bugs, [&](const Bug &other) { return haveOneCause(kernel, bug, other); });
    if (same == bugs.end())
      bugs.push_back(std::move(bug));
    else
      same->conflicts.push_back(conflict);
  }
  // A barrier in front of the earliest access mends the most.
  sortBy(bugs, [&](const Bug &bug) {
    const simt::Endpoint &second = bug.conflicts.front()->second;
    const model::Op &op = kernel.ops[second.op];
    const std::vector<OpId> &ops = kernel.blocks[op.block].ops;
    return std::tuple(bug.conflicts.front()->witness.isDoubtful, bug.rule, op.block,
                      llvm::find(ops, second.op) - ops.begin());
  });
  return bugs;
}

} // namespace

bool Repair::removes(const Bug &bug) const {
  return llvm::none_of(bug.conflicts, [&](const Conflict *conflict) {
    return remaining.contains(std::minmax(conflict->first.op, conflict->second.op));
  });
}

llvm::SmallVector<SiteId> framesOf(const model::Kernel &kernel, SiteId site) {
  llvm::SmallVector<SiteId> frames;
  for (; site != kNone; site = kernel.sites[site].caller)
    frames.push_back(site);
  if (frames.empty())
    frames.push_back(kernel.site);
  std::ranges::reverse(frames);
  return frames;
}

size_t commonDepth(const model::Kernel &kernel, const Conflict &conflict) {
  const model::Op &a = kernel.ops[conflict.first.op];
  const model::Op &b = kernel.ops[conflict.second.op];
  const llvm::SmallVector<SiteId> first = framesOf(kernel, a.site);
  const llvm::SmallVector<SiteId> second = framesOf(kernel, b.site);
  const auto sharedWith = [&](llvm::ArrayRef<SiteId> frames) {
    return static_cast<size_t>(
        std::mismatch(first.begin(), first.end() - 1, frames.begin(), frames.end() - 1).first -
        first.begin());
  };
  size_t depth = sharedWith(second);
  // A call inside a loop is another call in each iteration.
  for (const auto [loopA, loopB, iterationA, iterationB] :
       llvm::zip(model::loopsAround(kernel, a.block), model::loopsAround(kernel, b.block),
                 conflict.first.iterations, conflict.second.iterations))
    if (loopA == loopB && iterationA != iterationB)
      return std::min(depth, sharedWith(framesOf(kernel, kernel.blocks[kernel.loops[loopA].last].site)));
  return depth;
}

SiteId placeInCommonFunction(const model::Kernel &kernel, const Conflict &conflict,
                             const simt::Endpoint &access) {
  const SiteId site = kernel.ops[access.op].site;
  const llvm::SmallVector<SiteId> frames = framesOf(kernel, site);
  size_t depth = std::min(commonDepth(kernel, conflict), frames.size() - 1);
  while (depth + 1 < frames.size() && synchronizes(kernel, frames[depth]))
    ++depth;
  return frames[depth];
}

Verdicts classify(const model::Kernel &kernel, const simt::Hazards &hazards) {
  Verdicts verdicts;
  verdicts.bugs = groupConflicts(kernel, hazards);
  for (const simt::ProtocolError &error : hazards.protocolErrors) {
    // A thread that nothing holds back can miss a phase, and it races too; the race says more.
    const bool follows = error.fault == simt::Fault::MissedPhase && !verdicts.bugs.empty();
    if (!follows && llvm::none_of(verdicts.protocolErrors, [&](const simt::ProtocolError *known) {
          if (simt::isAdvisory(known->fault) || simt::isAdvisory(error.fault))
            return known->fault == error.fault;
          return known->element.object == error.element.object &&
                 (known->fault == error.fault || known->at.op == error.at.op);
        }))
      verdicts.protocolErrors.push_back(&error);
  }
  for (const auto &[op, divergence] : hazards.divergences) {
    const bool repeats = llvm::any_of(verdicts.divergences, [&](const simt::Divergence *known) {
      if (known->kind == simt::Divergence::Kind::NotInOwnMask && divergence.kind == known->kind)
        return known->expected == divergence.expected;
      return known->branch == divergence.branch &&
             (!known->witness.isDoubtful || divergence.witness.isDoubtful) && divergence.branch != kNone;
    });
    const bool raceSaysIt =
        divergence.jump != kNone && llvm::any_of(verdicts.bugs, [&](const Bug &bug) {
          return bug.conflicts.front()->jump == divergence.jump && !bug.conflicts.front()->witness.isDoubtful;
        });
    if (!repeats && !raceSaysIt)
      verdicts.divergences.push_back(&divergence);
  }
  return verdicts;
}

} // namespace warpcheck::checkers::sync
