#include "analyzer/publication/Traffic.h"

#include "analyzer/model/Induction.h"
#include "analyzer/model/Operands.h"
#include "analyzer/publication/Demand.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace warpcheck::publication {
namespace {

using namespace model;

/// Stands for the length of a copy that is not known.
constexpr int64_t kManyBytes = 1 << 20;

bool isGlobal(const PointsTo &pointsTo, OpId address) {
  return pointsTo.mayBeGlobal(address) && !pointsTo.mayBeIn(address, Space::Shared) &&
         !pointsTo.mayBeIn(address, Space::Private);
}

bool isRead(const Op &op) { return op.kind == OpKind::Load || op.kind == OpKind::Atomic; }

/// A loop that carries no value can only wait, even if its loads are plain.
bool carriesNothing(const Kernel &kernel, const Loop &loop) {
  const std::vector<OpId> &ops = kernel.blocks[loop.header].ops;
  return ops.empty() || kernel.ops[ops[0]].kind != OpKind::Phi;
}

} // namespace

bool canTakeLock(const Op &op) {
  return op.kind == OpKind::Atomic &&
         llvm::is_contained({AtomicOp::CompareSwap, AtomicOp::Exchange, AtomicOp::Or}, op.as<AtomicOp>());
}

bool Traffic::mayObserveFlags(const Kernel &kernel, const PointsTo &pointsTo) {
  std::vector<bool> used(kernel.ops.size());
  for (const Op &op : kernel.ops)
    for (const OpId operand : op.operands)
      used[operand] = true;
  for (const auto [id, op] : llvm::enumerate(kernel.ops)) {
    if (!isRead(op) || !used[id] || !isGlobal(pointsTo, op.address()))
      continue;
    const uint32_t loop = kernel.blocks[op.block].loop;
    if (op.isStrong() || (loop != kNone && carriesNothing(kernel, kernel.loops[loop])))
      return true;
  }
  return false;
}

Traffic::Traffic(const Kernel &kernel, const PointsTo &pointsTo)
    : kernel(kernel), pointsTo(pointsTo), addresses(kernel), order(kernel) {
  for (const Block &block : kernel.blocks)
    addAccesses(block);
  for (uint32_t loop = 0; loop < kernel.loops.size(); ++loop)
    findPolls(loop);
  for (const Access &read : reads)
    if (kernel.ops[read.id].isStrong() && !polled.contains(read.id))
      findTest(read);
}

void Traffic::addAccesses(const Block &block) {
  for (const OpId id : block.ops) {
    const Op &op = kernel.ops[id];
    const auto add = [&](std::vector<Access> &list, OpId address, int64_t size) {
      if (!isGlobal(pointsTo, address))
        return;
      Access access{id, id, {addresses.of(address), size}};
      // A struct that is copied whole has been taken apart at one site.
      if (!list.empty() && kernel.ops[list.back().id].block == op.block &&
          (op.has(kVectorPart) || (kernel.ops[list.back().id].site == op.site && !op.has(kVolatile))) &&
          list.back().region.address.root == access.region.address.root &&
          list.back().region.address.terms == access.region.address.terms)
        access.first = list.back().first;
      list.push_back(std::move(access));
    };
    if (isRead(op))
      add(reads, op.address(), op.size);
    if (op.kind == OpKind::Store || op.kind == OpKind::Atomic)
      add(writes, op.address(), op.size);
    if (op.kind == OpKind::Copy || op.kind == OpKind::Fill || op.kind == OpKind::AsyncCopy ||
        (op.kind == OpKind::BulkCopy && op.as<BulkMode>() == BulkMode::Linear)) {
      const Op &bytes = kernel.ops[op[Role::Bytes]];
      const int64_t size =
          bytes.kind == OpKind::Constant ? std::clamp<int64_t>(bytes.immediate, 1, kManyBytes) : kManyBytes;
      add(writes, op.address(), size);
      if (op.kind != OpKind::Fill)
        add(reads, op.source(), size);
    }
  }
}

/// Leaves out loops that probe a table, retry an update, or take work from a queue.
bool Traffic::canPoll(const Op &op, const Loop &loop) const {
  const auto isPlain = [&](OpId load) { return !kernel.ops[load].isStrong(); };
  if (!isRead(op) || !loop.contains(op.block) ||
      !llvm::all_of(op.operands, [&](OpId operand) { return isInvariant(kernel, operand, loop, isPlain); }))
    return false;
  if (op.kind == OpKind::Load)
    return op.isStrong() || carriesNothing(kernel, loop);
  return canTakeLock(op) || kernel.ops[op.value()].isZero();
}

/// A producer that spins while `head - tail >= capacity` is waiting for a free slot, not for data.
bool Traffic::waitsForRoom(const Loop &loop) const {
  const auto isCounter = [&](OpId id) { return canPoll(kernel.ops[withoutCasts(kernel, id)], loop); };
  return llvm::any_of(llvm::seq_inclusive(loop.header, loop.last), [&](BlockId id) {
    const Block &block = kernel.blocks[id];
    if (block.condition == kNone || !loop.contains(block.successors[0]))
      return false;
    const Op &test = kernel.ops[block.condition];
    if (!test.is(kInequality))
      return false;
    const Op &larger = kernel.ops[withoutCasts(kernel, test.right())];
    return larger.kind == OpKind::Sub && llvm::all_of(larger.operands, isCounter);
  });
}

void Traffic::findPolls(uint32_t index) {
  const Loop &loop = kernel.loops[index];
  const auto polls = [&](const Access &read) {
    return canPoll(kernel.ops[read.id], loop) && !polled.contains(read.id);
  };
  const auto works = [&](const Access &write) {
    return kernel.ops[write.id].kind != OpKind::Atomic && loop.contains(kernel.ops[write.id].block);
  };
  if (llvm::none_of(reads, polls) || llvm::any_of(writes, works) || waitsForRoom(loop))
    return;
  std::vector<OpId> exits;
  for (BlockId id = loop.header; id <= loop.last; ++id)
    if (!llvm::all_of(kernel.blocks[id].successors, [&](BlockId next) { return loop.contains(next); }))
      exits.push_back(kernel.blocks[id].condition);
  const Demand tested(kernel, order, exits);
  const size_t before = observations.size();
  for (const Access &read : reads)
    if (tested.bitsOf(read.id) != 0 && polls(read))
      observations.push_back({Observation::Kind::Poll, &read, index, exits, tested.bitsOf(read.id)});
  for (const Access &read : reads)
    if (observations.size() > before && tested.bitsOf(read.id) != 0 &&
        (kernel.ops[read.id].isStrong() || loop.contains(kernel.ops[read.id].block)))
      polled.insert_range(std::array{read.id, read.first});
}

/// Follows a value through operations, through the branches that choose constants, and through shared memory.
std::vector<bool> Traffic::dependents(OpId source) const {
  std::vector<bool> depends(kernel.ops.size());
  depends[source] = true;
  std::vector<Region> stored;
  const auto isDependent = [&](OpId id) { return id != kNone && depends[id]; };
  for (BlockId id = kernel.ops[source].block; id < kernel.blocks.size(); ++id) {
    const BlockId dominator = kernel.blocks[id].dominator;
    const bool chosen = dominator != kNone && isDependent(kernel.blocks[dominator].condition);
    for (const OpId at : kernel.blocks[id].ops) {
      const Op &op = kernel.ops[at];
      if (op.kind != OpKind::Load && op.kind != OpKind::Store) {
        depends[at] =
            depends[at] || llvm::any_of(op.operands, isDependent) || (op.kind == OpKind::Phi && chosen);
        continue;
      }
      if (isGlobal(pointsTo, op.address()))
        continue;
      const Region region{addresses.of(op.address()), op.size};
      if (op.kind == OpKind::Load)
        depends[at] = llvm::any_of(stored, [&](const Region &other) { return mayOverlap(region, other); });
      else if (op.operands.size() > 1 &&
               (depends[op.value()] || (chosen && kernel.ops[op.value()].kind == OpKind::Constant &&
                                        kernel.blocks[id].predecessors.size() == 1)))
        stored.push_back(region);
    }
  }
  return depends;
}

/// Whether the comparison asks for the last arrival. Asking a rising counter for 0 finds the first.
bool Traffic::countsArrivals(OpId comparison, const Op &counter) const {
  const Op &op = kernel.ops[comparison];
  if (op.is(kInequality))
    return llvm::any_of(op.operands,
                        [&](OpId operand) { return addresses.dependenceOf(operand) == kOnGridSize; });
  if (op.kind != OpKind::Eq && op.kind != OpKind::Ne)
    return false;
  const Op &step = kernel.ops[counter.value()];
  const bool rises = counter.as<AtomicOp>() == AtomicOp::Increment ||
                     (counter.as<AtomicOp>() == AtomicOp::Add && step.immediate >= 0);
  return llvm::any_of(op.operands, [&](OpId operand) {
    return (addresses.dependenceOf(operand) & kOnTicket) == 0 && !(rises && kernel.ops[operand].isZero());
  });
}

/// Whether it swaps one constant in, and a later write to the same place puts another there.
bool Traffic::triesLock(const Access &read) const {
  const Op &op = kernel.ops[read.id];
  const auto constantOf = [&](const Op &write) {
    const bool swaps = write.kind == OpKind::Store || write.as<AtomicOp>() == AtomicOp::CompareSwap ||
                       write.as<AtomicOp>() == AtomicOp::Exchange;
    return write.is(kScalarAccess) && swaps && write.has(Role::Value) &&
                   kernel.ops[write.value()].kind == OpKind::Constant
               ? std::optional(kernel.ops[write.value()].immediate)
               : std::nullopt;
  };
  return constantOf(op) && llvm::any_of(writes, [&](const Access &write) {
           const std::optional<int64_t> restored = constantOf(kernel.ops[write.id]);
           return write.region.address == read.region.address && order.precedes(read.id, write.id) &&
                  restored && restored != constantOf(op);
         });
}

void Traffic::findTest(const Access &read) {
  const Op &op = kernel.ops[read.id];
  const bool isCounter = op.kind == OpKind::Atomic && !triesLock(read);
  if (isCounter) {
    const auto kind = op.as<AtomicOp>();
    const bool byOne = (kind == AtomicOp::Add || kind == AtomicOp::Sub) &&
                       kernel.ops[op.value()].kind == OpKind::Constant &&
                       llvm::is_contained({1, -1}, kernel.ops[op.value()].immediate);
    if (!byOne && kind != AtomicOp::Increment && kind != AtomicOp::Decrement)
      return;
  } else if (op.has(kFloat)) {
    return;
  }
  const std::vector<bool> depends = dependents(read.id);
  Observation observation{isCounter ? Observation::Kind::Ticket : Observation::Kind::Test, &read};
  bool asksForLast = false;
  for (const Block &block : kernel.blocks) {
    if (block.condition != kNone && depends[block.condition])
      observation.conditions.push_back(block.condition);
    for (const OpId id : block.ops)
      asksForLast |= isCounter && depends[id] && countsArrivals(id, op);
  }
  if (!observation.conditions.empty() && asksForLast == isCounter)
    observations.push_back(std::move(observation));
}

} // namespace warpcheck::publication
