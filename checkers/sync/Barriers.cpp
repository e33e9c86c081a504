// Experiments on copies of a kernel, with a barrier added.
#include "checkers/sync/Barriers.h"

#include "analyzer/model/ControlFlow.h"
#include "analyzer/model/Source.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers::sync {
namespace {

using model::BlockId;
using model::Kernel;
using model::OpKind;

constexpr size_t kMostPlaces = 3;

struct Position {
  BlockId block;
  size_t index;
  SiteId site;
};

Position inFrontOf(const Kernel &kernel, OpId op, SiteId site) {
  const BlockId block = kernel.ops[op].block;
  const std::vector<OpId> &ops = kernel.blocks[block].ops;
  return {block, static_cast<size_t>(llvm::find(ops, op) - ops.begin()), site};
}

/// The frame of `site` in the same call as `frame`.
SiteId frameBeside(const Kernel &kernel, SiteId site, SiteId frame) {
  while (site != kNone && kernel.sites[site].caller != kernel.sites[frame].caller)
    site = kernel.sites[site].caller;
  return site;
}

/// Goes back from an operation, through the blocks that dominate it, to where its line starts.
Position startOfLine(const Kernel &kernel, Position from) {
  Position start = from;
  for (BlockId block = from.block; block != kNone; block = kernel.blocks[block].dominator) {
    const std::vector<OpId> &ops = kernel.blocks[block].ops;
    for (size_t index = block == from.block ? from.index : ops.size(); index-- > 0;) {
      const model::Op &op = kernel.ops[ops[index]];
      const SiteId beside = op.kind == OpKind::Phi ? kNone : frameBeside(kernel, op.site, from.site);
      if (beside != kNone && kernel.sites[beside].line != kernel.sites[from.site].line &&
          kernel.sites[beside].line != 0)
        return start;
      if (beside != kNone)
        start = {block, index, from.site};
    }
    // The line of a loop starts in front of it.
    const uint32_t loop = kernel.blocks[block].loop;
    if (loop != kNone && kernel.loops[loop].header == block && start.block == block) {
      const SiteId test = frameBeside(kernel, kernel.blocks[block].site, from.site);
      const BlockId above = kernel.blocks[block].dominator;
      if (test == kNone || kernel.sites[test].line != kernel.sites[from.site].line ||
          kernel.blocks[block].successors.size() != 2)
        return start;
      start = {above, kernel.blocks[above].ops.size(), from.site};
    }
  }
  return start;
}

/// The statement of `op` in the function at `depth`, and then the statements around it.
std::vector<Position> statementsAround(const Kernel &kernel, OpId op, size_t depth) {
  const llvm::SmallVector<SiteId> frames = framesOf(kernel, model::userSite(kernel, kernel.ops[op].site));
  const SiteId frame = frames[std::min(depth, frames.size() - 1)];
  std::vector<Position> places{startOfLine(kernel, inFrontOf(kernel, op, frame))};
  for (BlockId block = kernel.blocks[places[0].block].dominator;
       block != kNone && places.size() < kMostPlaces; block = kernel.blocks[block].dominator) {
    const SiteId test = frameBeside(kernel, kernel.blocks[block].site, frame);
    if (kernel.blocks[block].successors.size() == 2 && test != kNone &&
        kernel.sites[test].line != kernel.sites[places.back().site].line &&
        !model::postDominates(kernel, places.back().block, block))
      places.push_back(startOfLine(kernel, {block, kernel.blocks[block].ops.size(), test}));
  }
  return places;
}

Kernel withBarrier(Kernel kernel, const Position &place, bool wholeBlock) {
  const auto append = [&](model::Op op) {
    kernel.ops.push_back(std::move(op));
    return static_cast<OpId>(kernel.ops.size() - 1);
  };
  const OpId operand = append({.kind = OpKind::Constant, .width = 32, .immediate = wholeBlock ? 0 : -1});
  model::Op barrier{
      .kind = OpKind::WarpSync, .operands = {operand}, .block = place.block, .site = place.site};
  if (wholeBlock) {
    barrier.kind = OpKind::Barrier;
    barrier.flags = model::kAligned;
    barrier.operands.push_back(operand);
  }
  std::vector<OpId> &ops = kernel.blocks[place.block].ops;
  ops.insert(ops.begin() + place.index, append(std::move(barrier)));
  return kernel;
}

bool addsNothing(const simt::Hazards &before, const simt::Hazards &after) {
  const auto isNewGap = [&](const model::Entry &entry) {
    return model::traitsOf(entry.reason).weight == model::Weight::Gap &&
           (entry.reason == model::Reason::StepBudget || !before.ledger.has(entry.reason));
  };
  return llvm::none_of(after.ledger, isNewGap) &&
         llvm::all_of(after.divergences,
                      [&](const auto &entry) { return before.divergences.contains(entry.first); }) &&
         after.protocolErrors.size() <= before.protocolErrors.size();
}

} // namespace

std::optional<Repair> findRepair(const Explore &explore, const Kernel &kernel, const simt::Hazards &before,
                                 const Bug &bug, bool wholeBlock) {
  const simt::Conflict &conflict = *bug.conflicts.front();
  // A block barrier neither lands a copy nor reaches another block.
  if (conflict.first.asynchronous || conflict.first.rank != conflict.second.rank)
    return std::nullopt;

  std::vector<Position> places;
  if (bug.rule == Rule::DivergentContinue) {
    places.push_back(inFrontOf(kernel, conflict.jump, kernel.ops[conflict.jump].site));
  } else {
    places = statementsAround(kernel, conflict.second.op, commonDepth(kernel, conflict));
    // Within one line, such as a macro's, no edit can name the place, but it still tells which races are one
    // bug.
    const auto lineOf = [&](const simt::Endpoint &access) {
      return kernel.sites[placeInCommonFunction(kernel, conflict, access)].line;
    };
    if (conflict.first.op != conflict.second.op && lineOf(conflict.first) == lineOf(conflict.second))
      places.push_back(inFrontOf(kernel, conflict.second.op, kNone));
  }
  for (const Position &place : places) {
    Repair repair{place.site, wholeBlock, withBarrier(kernel, place, wholeBlock)};
    const simt::Hazards after = explore(repair.mended, bug.conflicts);
    for (const auto &[ops, left] : after.conflicts)
      repair.remaining.insert(ops);
    if (addsNothing(before, after) && repair.removes(bug))
      return repair;
  }
  return std::nullopt;
}

} // namespace warpcheck::checkers::sync
