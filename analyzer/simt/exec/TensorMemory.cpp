#include "analyzer/simt/exec/TensorMemory.h"

#include "analyzer/simt/exec/Descriptors.h"

namespace warpcheck::simt {
namespace {

using model::CopyGroup;
using model::kTensorBands;
using model::kTensorColumns;
using model::TensorUse;

constexpr int64_t kFewestColumns = 32;
constexpr int64_t kLanes = kTensorBands * model::kTensorBandLanes;
constexpr unsigned kEveryOtherBand = 0x55;

} // namespace

TensorMemory::TensorMemory(const RunPart &run, Choices &choices, MemoryOrder &order, Accesses &accesses)
    : RunPart(run), choices(choices), order(order), accesses(accesses), blocks(scenario.blocks()) {
  for (const auto [index, each] : llvm::enumerate(kernel.objects))
    if (each.space == model::Space::Tensor)
      object = index;
}

void TensorMemory::report(Fault fault, Moment at, int64_t column, std::vector<Moment> related) {
  ending.obey(observer.violated({fault, at, std::move(related)}, addresses.addressOf(object, 0) + column));
}

TensorMemory::Queue &TensorMemory::queueOf(const Warp &warp, CopyGroup group) {
  const auto [entry, isNew] = queues.try_emplace({warp.index, group});
  if (isNew)
    entry->second.slot = order.newSlot();
  return entry->second;
}

TensorMemory::Columns TensorMemory::columnsOf(const Warp &warp, OpId id, unsigned lane) {
  const Op &op = kernel.ops[id];
  const int64_t address = choices.pin(warp, id, Role::Index, lane);
  const unsigned half = address >> 20 & 1;
  Columns columns{address & 0xffff, op.size};
  if (op.as<TensorUse>() <= TensorUse::Store) {
    // Hardware gives each warp its own quarter of the lanes, whatever the address says.
    const unsigned quarter = warp.thread(0) % warps.threadsPerBlock() / kWarpSize % model::kWarpsPerWarpgroup;
    columns.bands = (op.has(model::kHalfWarp) ? 1U << half : 3U) << (2 * quarter);
  } else if (op.has(Role::Dimensions)) {
    const Term descriptor = warps.operand(warp, id, Role::Dimensions)[lane];
    if (!descriptor.isConstant())
      ledger.record(Reason::GivenDescriptor, op.site);
    const Dimensions shape = Dimensions::of(descriptor);
    const int64_t rows = std::min(kLanes, op.has(model::kForPair) ? shape.m / 2 : shape.m);
    const bool spreads = op.has(model::kForPair) || op.has(model::kSpreadsColumns);
    if (op.as<TensorUse>() == TensorUse::Accumulator)
      columns.count = spreads ? shape.n * rows / kLanes : shape.n;
    if (rows < kLanes && !spreads)
      columns.bands = kEveryOtherBand << half;
  }
  return columns;
}

Access *TensorMemory::record(const Warp &warp, OpId id, unsigned lane, const Columns &columns, unsigned rank,
                             bool writes) {
  const int64_t count = std::min(columns.count, kTensorColumns - columns.first);
  if (count <= 0)
    return nullptr;
  const int64_t lowest = std::countr_zero(columns.bands);
  Footprint footprint;
  for (const unsigned band : EachLane{columns.bands})
    footprint.emplace_back((band - lowest) * kTensorColumns, ((band - lowest) * kTensorColumns) + count);
  const int64_t start =
      addresses.addressOf(object, 0) + ((rank * kTensorBands + lowest) * kTensorColumns) + columns.first;
  Access *access = accesses.record(
      warp, id,
      {object, model::Space::Tensor, laneBit(lane), Lanes(Term::constant(start)), Lanes(smt::kTrue)},
      footprint.back().second, writes);
  access->isWide = true;
  access->footprint = std::make_shared<const Footprint>(std::move(footprint));
  return access;
}

int64_t TensorMemory::Block::endOfAllocated(int64_t column) const {
  for (const auto &[first, allocation] : allocations)
    if (first <= column)
      column = std::max(column, first + allocation.count);
  return column;
}

void TensorMemory::access(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  const auto use = op.as<TensorUse>();
  const bool byWarp = use <= TensorUse::Store;
  const CopyGroup group = use == TensorUse::Load ? CopyGroup::TensorLoads : CopyGroup::TensorStores;
  if (plan.needsResult[id])
    warps.write(warp, id, Lanes(machine.data(Term::constant(trace.now), op.width)), strand.lanes);
  for (const unsigned lane : EachLane{byWarp ? laneBit(firstLane(strand.lanes)) : strand.lanes}) {
    const Columns columns = columnsOf(warp, id, lane);
    const int64_t allocatedUpTo = blocks[warp.rank].endOfAllocated(columns.first);

    if (allocatedUpTo < columns.first + columns.count &&
        warps.operand(warp, id, Role::Index)[lane].isConstant())
      report(Fault::NotAllocated, {id, warp.thread(lane), trace.now},
             std::min(allocatedUpTo, kTensorColumns - 1));
    for (const unsigned rank : {warp.rank, warp.rank ^ 1}) {
      if (rank != warp.rank && (!op.has(model::kForPair) || rank >= blocks.size()))
        continue;
      Access *access =
          record(warp, id, lane, columns, rank, use != TensorUse::Load && use != TensorUse::Operand);
      if (!access)
        continue;
      access->completion = byWarp ? Completion::Transaction : Completion::Commit;
      if (byWarp) {
        access->slot = queueOf(warp, group).slot;
        access->phase = queueOf(warp, group).waits;
      }
    }
  }
  // A warp that needs the values waits for them.
  if (use == TensorUse::Load && !plan.lateLoads[id])
    wait(warp, strand.lanes, group);
}

void TensorMemory::wait(const Warp &warp, LaneMask lanes, CopyGroup group) {
  Queue &queue = queueOf(warp, group);
  auto done = std::make_shared<Clock>();
  done->raise(queue.slot, ++queue.waits);
  order.acquire(warp, lanes, done);
}

int64_t TensorMemory::allocate(Block &block, int64_t count, Moment moment) {
  if (count < kFewestColumns || count > kTensorColumns || !llvm::isPowerOf2_64(count) ||
      count > std::exchange(block.lastCount, count))
    report(Fault::BadAllocation, moment, 0);
  else if (block.relinquished.happened())
    report(Fault::LateAllocation, moment, 0, {block.relinquished});
  int64_t first = 0;
  std::vector<Moment> holders;
  for (const auto &[start, allocation] : block.allocations) {
    if (start < first + count)
      first = start + allocation.count;
    holders.push_back(allocation.moment);
  }
  if (first + count > kTensorColumns && !ending)
    report(Fault::TensorMemoryExhausted, moment, 0, std::move(holders));
  block.allocations[first] = {count, moment};
  return first;
}

void TensorMemory::changeAllocation(Warp &warp, const Strand &strand, OpId id) {
  const unsigned lane = firstLane(strand.lanes);
  const Moment moment{id, warp.thread(lane), trace.now};
  Block &block = blocks[warp.rank];
  const Term count = warps.operand(warp, id, Role::Count)[lane];
  // The caller's number is taken to be a valid one, and enough.
  const int64_t columns = count.isConstant() ? count.offset : kTensorColumns;
  if (!count.isConstant())
    ledger.record(Reason::IndexTrusted, kernel.ops[id].site);
  switch (kernel.ops[id].as<model::Allocation>()) {
  case model::Allocation::Allocate:
    warps.write(warp, id, Lanes(Term::constant(allocate(block, columns, moment))), strand.lanes);
    return;
  case model::Allocation::Relinquish: block.relinquished = moment; return;
  case model::Allocation::Free: break;
  }
  const int64_t first = choices.pin(warp, id, Role::Index, lane) & 0xffff;
  record(warp, id, lane, {first, columns}, warp.rank, true);
  int64_t end = first;
  for (auto freed = block.allocations.find(first); freed != block.allocations.end() && freed->first == end &&
                                                   end + freed->second.count <= first + columns;
       freed = block.allocations.erase(freed))
    end += freed->second.count;
  if (end != first + columns)
    report(Fault::NotAllocated, moment, std::min(end, kTensorColumns - 1));
}

void TensorMemory::requireAllFreed() {
  for (const Block &block : blocks)
    for (const auto &[first, allocation] : block.allocations)
      report(Fault::NeverFreed, allocation.moment, first);
}

} // namespace warpcheck::simt
