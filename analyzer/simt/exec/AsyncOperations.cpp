#include "analyzer/simt/exec/AsyncOperations.h"

namespace warpcheck::simt {
namespace {

using model::BulkMode;

constexpr int64_t kBulkAlignment = 16;
constexpr int64_t kTensorAlignment = 128;

} // namespace

LaneMask AsyncOperations::useMbarrier(Warp &warp, const Strand &strand, OpId id, bool forcing) {
  const Op &op = kernel.ops[id];
  std::array<Term, kWarpSize> results;
  LaneMask done = 0;
  budget.spend(std::popcount(strand.lanes) / 4);
  const std::shared_ptr<const WarpClocks> before = trace.clocks[warp.index];
  std::optional<Term> result;
  unsigned last = kNone;
  for (const unsigned lane : EachLane{strand.lanes}) {
    // Lanes that wait alike fare alike.
    const bool repeats = op.kind == OpKind::MbarrierWait && last != kNone &&
                         (*before)[lane] == (*before)[last] &&
                         warps.operand(warp, id, Role::Mbarrier).isUniform() &&
                         warps.operand(warp, id, Role::Phase).isUniform() && !result;
    if (repeats)
      continue;
    if (op.has(Role::Address))
      result = transfer(warp, id, lane) ? std::optional(Term{}) : std::nullopt;
    else
      result = mbarriers.operate(warp, id, lane, forcing);
    last = lane;
    if (!result)
      continue;
    results[lane] = *result;
    done |= laneBit(lane);
  }
  if (done == 0)
    return 0;
  completed += forcing ? 0 : 1;
  warps.write(warp, id, Lanes::generate(done, [&](unsigned lane) { return results[lane]; }), done);
  return done;
}

void AsyncOperations::copyAsync(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  const auto size = static_cast<uint32_t>(choices.pin(warp, id, Role::Bytes, firstLane(strand.lanes)));
  // Two copies store the same if they take as much from the same place, or nothing.
  const auto contents = [&](Term source, Term taken) {
    return terms.ite(terms.eq(taken, {}), {}, terms.add(source, terms.scale(taken, AddressMap::kSharedEnd)));
  };
  for (const Target &target : targets.resolve(op.address(), warps.operand(warp, id, Role::Address), strand)) {
    if (Access *access = accesses.record(warp, id, target, size, true)) {
      access->completion = Completion::CopyGroup;
      if (plan.needsStoredValue[id])
        access->value =
            zipLanes(target.lanes, warps.operand(warp, id, Role::Source),
                     warps.operand(warp, id, op.has(Role::Value) ? Role::Value : Role::Bytes), contents);
    }
    accesses.overwrite(warp, target, size);
  }
}

AsyncOperations::Transfer AsyncOperations::measure(const Warp &warp, OpId id, unsigned lane) {
  const Op &op = kernel.ops[id];
  if (op.kind == OpKind::AsyncStore)
    return {op.size};
  const int64_t bytes = choices.pin(warp, id, Role::Bytes, lane);
  if (op.as<BulkMode>() == BulkMode::Linear)
    return {std::max<int64_t>(bytes, 0)};
  const Term map =
      warps.operand(warp, id, op.as<BulkMode>() == BulkMode::TensorLoad ? Role::Source : Role::Address)[lane];
  if (const int64_t box = maps.bytesOfBox(map); box != 0)
    return {-bytes * box};
  ledger.record(Reason::CopySizeInferred, op.site);
  return {kBulkAlignment, map};
}

/// A bulk copy or an asynchronous store. Fails if it must wait for its mbarrier to be initialized.
bool AsyncOperations::transfer(const Warp &warp, OpId id, unsigned lane) {
  const Op &op = kernel.ops[id];
  const int64_t mbarrier = choices.pin(warp, id, Role::Mbarrier, lane);
  const auto ranks = mbarriers.ranksOf(warp, id, lane);
  const auto signalled = [&](std::optional<unsigned> rank) {
    const unsigned side = AddressMap::rankOf(mbarrier) % 2;
    return rank ? AddressMap::inRank(mbarrier, op.has(model::kForPair) ? (*rank & ~1U) | side : *rank)
                : mbarrier;
  };
  if (mbarrier != 0 && llvm::any_of(ranks, [&](auto rank) { return !mbarriers.at(signalled(rank)); }))
    return false;

  const Moment moment{id, warp.thread(lane), trace.now};
  Term destination = warps.operand(warp, id, Role::Address)[lane];
  // The stage that has picked the mbarrier picks the buffer too.
  if (!warps.operand(warp, id, Role::Mbarrier)[lane].isConstant() &&
      !destination.has(smt::kData | smt::kApproximate))
    destination = Term::constant(choices.pin(warp, id, Role::Address, lane));
  if (const unsigned reach = op.has(model::kForPair) ? 2 : 1;
      mbarrier != 0 && !ranks.front() && destination.isConstant() &&
      AddressMap::rankOf(destination.offset) / reach != AddressMap::rankOf(mbarrier) / reach)
    ending.obey(observer.violated({Fault::ForeignMbarrier, moment}, mbarrier));
  Transfer moved = measure(warp, id, lane);
  const auto mode = op.kind == OpKind::BulkCopy ? op.as<BulkMode>() : BulkMode::Linear;
  for (const std::optional<unsigned> rank : ranks) {
    if (mbarrier != 0) {
      moved.barrier = mbarriers.at(signalled(rank));
      moved.phase =
          mbarriers.deliver(moment, signalled(rank), moved.unsizedMap ? Mbarrier::Bytes() : moved.size);
    }
    if (mode != BulkMode::TensorStore)
      recordTransfer(
          warp, id, lane, Role::Address,
          {destination.base, rank ? AddressMap::inRank(destination.offset, *rank) : destination.offset},
          moved);
    if (mode != BulkMode::TensorLoad && op.has(Role::Source))
      recordTransfer(warp, id, lane, Role::Source, warps.operand(warp, id, Role::Source)[lane], moved);
  }
  return true;
}

void AsyncOperations::recordTransfer(const Warp &warp, OpId id, unsigned lane, Role side, Term address,
                                     const Transfer &moved) {
  const Op &op = kernel.ops[id];
  const Strand alone{op.block, 0, laneBit(lane), Lanes(smt::kTrue)};
  for (const Target &target : targets.resolve(op[side], Lanes(address), alone)) {
    Access *access =
        accesses.record(warp, id, target, std::min(moved.size, kLargestDynamicShared), side == Role::Address);
    if (!access)
      continue;
    access->completion = moved.barrier ? Completion::Transaction : Completion::BulkGroup;
    access->slot = moved.barrier ? moved.barrier->slot : 0;
    access->phase = moved.phase;
    access->isWide = op.kind == OpKind::BulkCopy;
    access->unsizedMap = moved.unsizedMap;
    if (side == Role::Address)
      accesses.overwrite(warp, target, moved.size);
    if (op.kind != OpKind::BulkCopy || !address.isConstant())
      continue;
    const Moment moment{id, warp.thread(lane), trace.now};
    if (op.as<BulkMode>() != BulkMode::Linear && address.offset % kTensorAlignment != 0)
      ending.obey(observer.violated({Fault::MisalignedTensorCopy, moment}, address.offset));
    else if (warps.operand(warp, id, Role::Bytes)[lane].isConstant() &&
             (moved.size | address.offset) % kBulkAlignment != 0)
      ending.obey(observer.violated({Fault::MisalignedCopy, moment}, address.offset));
  }
}

void AsyncOperations::closeCopyGroups(const Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  const Completion completion =
      op.as<model::CopyGroup>() == model::CopyGroup::Bulk ? Completion::BulkGroup : Completion::CopyGroup;
  for (const unsigned lane : EachLane{strand.lanes}) {
    const uint32_t thread = warp.thread(lane);
    std::vector<Time> &commits = commitsOf[thread][op.mode];
    if (op.kind == OpKind::AsyncCommit || op.has(model::kCommitsFirst))
      commits.push_back(trace.now);
    if (op.kind == OpKind::AsyncCommit)
      continue;
    const auto pending = static_cast<size_t>(choices.pin(warp, id, Role::Count, lane));
    if (commits.size() <= pending)
      continue;
    trace.landings[thread].push_back({completion, commits[commits.size() - pending - 1], thread, trace.now});
    // A later wait that leaves more pending adds nothing, and would put the landings out of order.
    commits.erase(commits.begin(), commits.end() - static_cast<ptrdiff_t>(pending));
  }
}

} // namespace warpcheck::simt
