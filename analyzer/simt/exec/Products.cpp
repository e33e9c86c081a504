#include "analyzer/simt/exec/Products.h"

namespace warpcheck::simt {
namespace {

using model::kWarpsPerWarpgroup;
using model::MatrixOperand;

bool isForWarpgroup(const model::Op &op) { return op.as<MatrixOperand>() <= MatrixOperand::WarpgroupB; }

} // namespace

Products::Warpgroup &Products::warpgroupOf(const Warp &warp) {
  const uint32_t perBlock = warps.threadsPerBlock() / kWarpSize;
  const uint32_t first = warp.index - (warp.index % perBlock % kWarpsPerWarpgroup);
  const auto [entry, isNew] = warpgroups.try_emplace(first);
  if (isNew)
    entry->second = {order.newSlot(), std::min(kWarpsPerWarpgroup, perBlock - (first % perBlock))};
  return entry->second;
}

std::optional<MatrixPart> Products::partOf(const Warp &warp, OpId id, unsigned lane) {
  const Op &op = kernel.ops[id];
  const Term descriptor = warps.operand(warp, id, Role::Descriptor)[lane];
  const Term dimensions = warps.operand(warp, id, Role::Dimensions)[lane];
  if (!descriptor.isConstant() && !plan.followsSharedAddress[op[Role::Descriptor]]) {
    ledger.record(Reason::GivenDescriptor, op.site);
    return std::nullopt;
  }
  if (descriptor.has(smt::kApproximate | smt::kUnevaluated)) {
    ledger.record(Reason::UntracedPointer, op.site);
    return std::nullopt;
  }
  if (!dimensions.isConstant())
    ledger.record(Reason::GivenDescriptor, op.site);
  const Dimensions shape = Dimensions::of(dimensions);
  const bool isA =
      op.as<MatrixOperand>() == MatrixOperand::WarpgroupA || op.as<MatrixOperand>() == MatrixOperand::TensorA;
  MatrixPart part{.descriptor = static_cast<uint64_t>(choices.pin(warp, id, Role::Descriptor, lane)),
                  .isForWarpgroup = isForWarpgroup(op),
                  .isTransposed = isA ? shape.transposesA : shape.transposesB,
                  .rows = (isA ? shape.m : shape.n) / (op.has(model::kForPair) ? 2 : 1),
                  .rowBytes = op.size,
                  .elementBytes = choices.pin(warp, id, Role::Bytes, lane)};
  if (op.as<MatrixOperand>() == MatrixOperand::WarpgroupA) {
    part.rows /= kWarpsPerWarpgroup;
    part.firstRow = part.rows * (warp.thread(0) % warps.threadsPerBlock() / kWarpSize % kWarpsPerWarpgroup);
  }
  return part;
}

void Products::record(const Warp &warp, OpId id, unsigned lane, const MatrixBytes &bytes, unsigned rank) {
  const std::optional<uint32_t> object = addresses.objectAt(bytes.address);
  if (!object) {
    ledger.record(Reason::UntracedPointer, kernel.ops[id].site);
    return;
  }
  const Target target{*object, model::Space::Shared, laneBit(lane),
                      Lanes(Term::constant(AddressMap::inRank(bytes.address, rank))), Lanes(smt::kTrue)};
  Access *access = accesses.record(warp, id, target, bytes.footprint->back().second, false);
  if (!access)
    return;
  access->isWide = true;
  access->footprint = bytes.footprint;
  access->completion = Completion::Commit;
  if (isForWarpgroup(kernel.ops[id])) {
    access->completion = Completion::Transaction;
    access->slot = warpgroupOf(warp).slot;
    access->phase = commitsOf[warp.index];
  }
}

void Products::read(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  if (plan.needsResult[id])
    warps.write(warp, id, Lanes(machine.data(Term::constant(trace.now), op.width)), strand.lanes);
  for (const unsigned lane : EachLane{isForWarpgroup(op) ? laneBit(firstLane(strand.lanes)) : strand.lanes}) {
    const std::optional<MatrixPart> part = partOf(warp, id, lane);
    if (!part)
      continue;
    const auto [known, isNew] = decoded.try_emplace(*part);
    if (isNew) {
      known->second = bytesOf(*part);
      budget.spend(part->rows);
    }
    if (!known->second.footprint)
      continue;
    record(warp, id, lane, known->second, warp.rank);
    if (op.has(model::kForPair) && (warp.rank ^ 1) < scenario.blocks())
      record(warp, id, lane, known->second, warp.rank ^ 1);
  }
}

void Products::commit(const Warp &warp, const Strand &strand) {
  Warpgroup &warpgroup = warpgroupOf(warp);
  const uint32_t number = commitsOf[warp.index]++;
  if (number == warpgroup.groups.size())
    warpgroup.groups.emplace_back().issued->raise(warpgroup.slot, number + 1);
  Group &group = warpgroup.groups[number];
  order.publish(warp, strand.lanes, *group.issued, Release::Passed);
  ++group.warps;
}

LaneMask Products::wait(const Warp &warp, const Strand &strand, OpId id) {
  const int64_t done = commitsOf[warp.index] - choices.pin(warp, id, Role::Count, firstLane(strand.lanes));
  if (done <= 0 || std::cmp_greater(done, commitsOf[warp.index]))
    return strand.lanes;
  const Warpgroup &warpgroup = warpgroupOf(warp);
  const Group &group = warpgroup.groups[done - 1];
  if (group.warps < warpgroup.warps)
    return 0;
  order.acquire(warp, strand.lanes, group.issued);
  return strand.lanes;
}

} // namespace warpcheck::simt
