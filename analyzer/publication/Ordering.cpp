#include "analyzer/model/Induction.h"
#include "analyzer/model/Operands.h"
#include "analyzer/publication/Defect.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::publication {
namespace {

using namespace model;
using Kind = Defect::Kind;

bool orders(const Op &op, Ordering direction) {
  const bool isFence = op.kind == OpKind::Fence && op.as<FenceMode>() == FenceMode::Memory;
  return (op.is(kScalarAccess) || isFence) &&
         (op.ordering == direction || op.ordering == Ordering::AcquireRelease);
}

/// Visits the operations that can run after `earlier` and before `later`.
void forEachBetween(const Traffic &traffic, OpId earlier, OpId later, llvm::function_ref<void(OpId)> visit) {
  const Kernel &kernel = traffic.kernel;
  for (BlockId block = kernel.ops[earlier].block; block <= kernel.ops[later].block; ++block)
    for (const OpId id : kernel.blocks[block].ops)
      if (!kernel.ops[id].is(kPure) && traffic.order.isBetween(earlier, id, later))
        visit(id);
}

OpId findOrdering(const Traffic &traffic, OpId earlier, OpId later, Ordering direction) {
  OpId widest = kNone;
  const auto consider = [&](OpId id) {
    const Op &op = traffic.kernel.ops[id];
    if (orders(op, direction) && (op.kind == OpKind::Fence || traffic.pointsTo.mayBeGlobal(op.address())) &&
        (widest == kNone || op.scope >= traffic.kernel.ops[widest].scope))
      widest = id;
  };
  forEachBetween(traffic, earlier, later, consider);
  consider(direction == Ordering::Release ? later : earlier);
  return widest;
}

class OrderingCheck {
public:
  OrderingCheck(const Traffic &traffic, const Observation &flag, const Setting &setting)
      : traffic(traffic), kernel(traffic.kernel), order(traffic.order), flag(flag), setting(setting) {
    for (uint32_t index = 0; index < setting.shape[0] * setting.shape[1] * setting.shape[2]; ++index)
      threads.emplace_back(kernel, setting.shape, index);
    const bool isTicket = flag.kind == Observation::Kind::Ticket;
    for (const Access &write : traffic.writes)
      if (isTicket ? write.id == flag.access->id
                   : !traffic.polled.contains(write.id) && write.id != flag.access->id &&
                         mayOverlap(write.region, flag.access->region))
        flagWrites.push_back(&write);
    // Where one write lies at the flag's own offset of an allocation, those at other offsets are payload.
    const auto isFar = [&](const Access *write) {
      return traffic.addresses.areFarApart(write->region.address, flag.access->region.address);
    };
    if (!llvm::all_of(flagWrites, isFar))
      std::erase_if(flagWrites, [&](const Access *write) { return isFar(write) && !op(write).isStrong(); });
    // So are those beside a lock, such as to an array in its record.
    if (isLock())
      std::erase_if(flagWrites, [&](const Access *write) {
        return write->region.address != flag.access->region.address && !op(write).isStrong();
      });
  }

  std::optional<Defect> run() {
    std::optional<Defect> mildest;
    for (const Access &read : traffic.reads) {
      if (!isPayloadRead(read))
        continue;
      for (const Access &write : traffic.writes) {
        if (!isPayload(write, read))
          continue;
        const std::optional<Defect> defect = check({Kind::NoRelease, flag.access, &read, nullptr, &write});
        if (defect && !defect->customary)
          return defect;
        mildest = mildest ? mildest : defect;
      }
    }
    return mildest ? mildest : checkStoresUnderLock();
  }

private:
  const Op &op(const Access *access) const { return kernel.ops[access->id]; }

  /// What a lock protects is shared by all who take it, however they compute its address.
  bool isLock() const {
    return canTakeLock(op(flag.access)) && llvm::any_of(flagWrites, [&](const Access *write) {
             return write->region.address == flag.access->region.address &&
                    order.precedes(flag.access->id, write->id);
           });
  }

  /// The next holder's stores have to come after these, even if nobody reads them under the lock.
  std::optional<Defect> checkStoresUnderLock() {
    for (const Access &write : traffic.writes)
      if (isLock() && op(&write).kind == OpKind::Store && !llvm::is_contained(flagWrites, &write) &&
          followsFlag(write) && !isOwn(write, write) && announcer(write, write) != nullptr)
        if (std::optional<Defect> defect = check({Kind::NoRelease, flag.access, &write, nullptr, &write}))
          return defect;
    return std::nullopt;
  }

  bool isPayloadRead(const Access &read) const {
    if (op(&read).kind == OpKind::Atomic || read.first == flag.access->first ||
        traffic.polled.contains(read.first))
      return false;
    // What leads a thread to its flag, as a key does to its slot, is read before it and is no payload.
    return followsFlag(read) && !leadsToFlag(read) && !isOnlyValidated(read);
  }

  /// As in a sequence lock, where the flag is read before the payload and once more after it.
  bool isOnlyValidated(const Access &read) const {
    return order.precedes(read.id, flag.access->id) &&
           llvm::any_of(traffic.observations, [&](const Observation &first) {
             return first.loop == flag.loop && first.access->region.address == flag.access->region.address &&
                    order.precedes(first.access->id, read.id);
           });
  }

  bool leadsToFlag(const Access &read) const {
    llvm::DenseSet<OpId> tested;
    for (BlockId at = op(flag.access).block; at != 0; at = kernel.blocks[at].dominator)
      if (const OpId condition = kernel.blocks[kernel.blocks[at].dominator].condition;
          condition != kNone && kernel.blocks[at].predecessors.size() == 1)
        walkOperands(kernel, condition, [&](OpId id) { return tested.insert(id).second; });
    return llvm::any_of(traffic.reads, [&](const Access &other) {
      return tested.contains(other.id) && op(&other).isStrong() && mayOverlap(other.region, read.region);
    });
  }

  bool followsFlag(const Access &access) const {
    if (flag.kind == Observation::Kind::Poll)
      return order.precedes(flag.access->id, access.id) ||
             kernel.loops[flag.loop].contains(op(&access).block);
    return llvm::any_of(order.guardsOf(op(&access).block), [&](const Guard &guard) {
      return llvm::is_contained(flag.conditions, guard.condition);
    });
  }

  /// Whether one block makes both accesses, to the part of an array that is its own.
  bool isOwn(const Access &write, const Access &read) const {
    const auto picksBlocks = [&](const Guard &guard) {
      return (traffic.addresses.dependenceOf(guard.condition) & (kOnBlockAxes | kOnTicket)) != 0;
    };
    const bool inOtherRole = !order.precedes(write.id, read.id) && !order.precedes(read.id, write.id) &&
                             llvm::any_of(order.guardsOf(op(&write).block), picksBlocks);
    return !inOtherRole && traffic.addresses.inOwnBlock(write.region.address, read.region.address);
  }

  /// Where flags and payload share an allocation, a write belongs to the read that it lies near.
  bool writesFlag(const Access &write, const Access &payloadRead) const {
    const Address &address = write.region.address;
    const bool nearerPayload = mayOverlap(write.region, payloadRead.region) &&
                               traffic.addresses.areFarApart(address, flag.access->region.address) &&
                               !traffic.addresses.areFarApart(address, payloadRead.region.address);
    return !nearerPayload && llvm::is_contained(flagWrites, &write);
  }

  bool isPayload(const Access &write, const Access &read) const {
    const auto isPackedWith = [&](const Access *other) {
      return other->first == write.first && writesFlag(*other, read);
    };
    return mayOverlap(write.region, read.region) && !traffic.polled.contains(write.id) &&
           llvm::none_of(flagWrites, isPackedWith) && (isLock() || !isOwn(write, read));
  }

  /// A counter that the last to arrive clears in place of adding to it is being made ready for its next use.
  bool resetsCounter(const Access &write) const {
    const Op &store = op(&write);
    const auto addsInstead = [&](const Access *other) {
      return op(other).kind == OpKind::Atomic && op(other).as<AtomicOp>() == AtomicOp::Add &&
             other->region.address == write.region.address && !order.precedes(other->id, write.id) &&
             !order.precedes(write.id, other->id);
    };
    return store.kind == OpKind::Store && store.has(Role::Value) && kernel.ops[store.value()].isZero() &&
           llvm::any_of(flagWrites, addsInstead);
  }

  /// Of the writes of the flag, the first after the payload's.
  const Access *announcer(const Access &write, const Access &read) const {
    const auto found = llvm::find_if(flagWrites, [&](const Access *other) {
      return order.precedes(write.id, other->id) && writesFlag(*other, read) && !resetsCounter(*other);
    });
    return found == flagWrites.end() ? nullptr : *found;
  }

  /// A lock that is watched with relaxed loads is taken by the next attempt of the loop around them.
  OpId acquireOfNextAttempt(const Access &payloadRead) const {
    for (const uint32_t loop : loopsAround(kernel, op(flag.access).block))
      for (const Access &attempt : traffic.reads)
        if (kernel.loops[loop].contains(op(&attempt).block) &&
            !kernel.loops[loop].contains(op(&payloadRead).block) && op(&attempt).kind == OpKind::Atomic &&
            attempt.region.address == flag.access->region.address)
          if (const OpId acquire = findAcquire(traffic, attempt.id, payloadRead.id); acquire != kNone)
            return acquire;
    return kNone;
  }

  /// The last block can do without one, and a narrow fence that is there for another purpose leaves it no
  /// worse off.
  OpId acquireFor(const Defect &defect) const {
    const OpId acquire = findAcquire(traffic, flag.access->id, defect.payloadRead->id);
    if (acquire == kNone)
      return acquireOfNextAttempt(*defect.payloadRead);
    const bool isOfNoUse =
        flag.kind == Observation::Kind::Ticket && isTooNarrow(kernel.ops[acquire], *defect.flagWrite);
    return isOfNoUse ? kNone : acquire;
  }

  std::optional<Defect> check(Defect defect) {
    defect.flagWrite = announcer(*defect.payloadWrite, *defect.payloadRead);
    if (!defect.flagWrite)
      return checkFlagFirst(defect);

    const OpId release = findRelease(traffic, defect.payloadWrite->id, defect.flagWrite->id);
    const OpId acquire = acquireFor(defect);
    // A single test is a flag only if one side treats it as one.
    if (flag.kind == Observation::Kind::Test && !isLock() && acquire == kNone &&
        (release == kNone || op(defect.payloadRead).isStrong()))
      return std::nullopt;
    const auto as = [&](Kind kind, OpId culprit = kNone) {
      defect.kind = kind;
      defect.culprit = culprit;
      return defect;
    };
    if (op(defect.payloadWrite).kind == OpKind::BulkCopy &&
        !isWaitedFor(*defect.payloadWrite, *defect.flagWrite))
      return as(Kind::CopyInFlight);
    if (release == kNone)
      return as(Kind::NoRelease);
    if (op(defect.payloadRead).kind == OpKind::Load && op(defect.payloadRead).has(kNonCoherent))
      return as(Kind::NonCoherentRead);
    for (const OpId id : {release, acquire, defect.flagWrite->id, flag.access->id})
      if (id != kNone && isTooNarrow(kernel.ops[id], *defect.flagWrite))
        return as(Kind::NarrowScope, id);
    if (leavesOut(defect.flagWrite->id, defect.payloadWrite->id, defect.threads))
      return as(Kind::NoBarrier, release);
    if (leavesOut(release, defect.payloadWrite->id, defect.threads))
      return as(Kind::ForeignFence, release);
    if (flag.kind == Observation::Kind::Poll &&
        leavesOut(flag.access->id, defect.payloadRead->id, defect.threads))
      return as(Kind::ReadersDoNotWait);
    if (acquire != kNone)
      return std::nullopt;
    // The last block's loads depend on its ticket, and go wrong only if they hit a line that it cached
    // before.
    if (flag.kind == Observation::Kind::Ticket && op(defect.payloadRead).isStrong())
      return std::nullopt;
    defect.customary = flag.kind == Observation::Kind::Ticket;
    return as(Kind::NoAcquire);
  }

  bool isWaitedFor(const Access &copy, const Access &flagWrite) const {
    bool waits = false;
    forEachBetween(traffic, copy.id, flagWrite.id, [&](OpId id) {
      const Op &between = kernel.ops[id];
      waits |= between.kind == OpKind::AsyncWait && between.as<CopyGroup>() == CopyGroup::Bulk &&
               !between.has(kSourceOnly);
    });
    return waits;
  }

  std::optional<Defect> checkFlagFirst(Defect defect) const {
    const Addresses &addresses = traffic.addresses;
    const Address &polled = flag.access->region.address;
    const Address &payload = defect.payloadWrite->region.address;
    for (const Access *write : flagWrites) {
      const bool oneSlotEach = write->region.address != polled &&
                               addresses.followSameBlock(write->region.address, payload) &&
                               addresses.followSameBlock(polled, defect.payloadRead->region.address);
      const bool oneWriter =
          payload == defect.payloadRead->region.address && op(write).kind == OpKind::Store &&
          op(write).block == op(defect.payloadWrite).block && !order.precedes(flag.access->id, write->id);
      if (flag.kind == Observation::Kind::Poll && (oneSlotEach || oneWriter) &&
          writesFlag(*write, *defect.payloadRead) && order.precedes(write->id, defect.payloadWrite->id) &&
          !isAnnouncedOtherwise(*defect.payloadWrite)) {
        defect.kind = Kind::FlagFirst;
        defect.flagWrite = write;
        return defect;
      }
    }
    return std::nullopt;
  }

  bool isAnnouncedOtherwise(const Access &payload) const {
    return llvm::any_of(traffic.writes, [&](const Access &write) {
      return order.precedes(payload.id, write.id) &&
             llvm::any_of(traffic.observations, [&](const Observation &other) {
               return mayOverlap(write.region, other.access->region);
             });
    });
  }

  bool isTooNarrow(const Op &ordering, const Access &flagWrite) const {
    if (ordering.ordering == Ordering::Plain || ordering.scope >= Scope::Device)
      return false;
    if (ordering.scope == Scope::Cluster && usesClusters())
      return false;
    return !isOwn(flagWrite, *flag.access) && !setting.staysInBlock(flagWrite.id, flag.access->id);
  }

  bool usesClusters() const {
    return kernel.clusterShape || llvm::any_of(kernel.ops, [](const Op &op) {
             using enum Special;
             return op.kind == OpKind::Special &&
                    llvm::is_contained(
                        {ClusterX, ClusterCountX, BlockInClusterX, ClusterDimX, ClusterRank, ClusterSize},
                        xOf(op.as<Special>()));
           });
  }

  /// Empty if some unknown test picks out a thread.
  std::vector<bool> threadsAt(OpId id) {
    const auto guards = order.guardsOf(kernel.ops[id].block);
    for (const Guard &guard : guards) {
      const OpKind kind = kernel.ops[guard.condition].kind;
      const bool isEquality = kind == (guard.taken ? OpKind::Eq : OpKind::Ne) || kind == OpKind::Phi;
      if (isEquality && (traffic.addresses.dependenceOf(guard.condition) & kOnThread) != 0 &&
          !threads[0].valueOf(guard.condition))
        return {};
    }
    std::vector<bool> passing;
    passing.reserve(threads.size());
    for (Thread &thread : threads)
      passing.push_back(thread.mayPass(guards));
    return passing;
  }

  /// Whether some thread touches the payload but not the flag, with no barrier between it and one that does.
  bool leavesOut(OpId flagAccess, OpId payloadAccess, std::array<uint32_t, 2> &witness) {
    bool blockWaits = false;
    bool warpWaits = false;
    const bool flagFirst = order.precedes(flagAccess, payloadAccess);
    forEachBetween(traffic, flagFirst ? flagAccess : payloadAccess, flagFirst ? payloadAccess : flagAccess,
                   [&](OpId id) {
                     const Op &between = kernel.ops[id];
                     const bool viaShared =
                         between.is(kScalarAccess) && between.isStrong() &&
                         traffic.pointsTo.mayBeIn(between.address(), Space::Shared) &&
                         (between.ordering > Ordering::Relaxed || between.kind == OpKind::Load);
                     blockWaits |= viaShared || llvm::is_contained({OpKind::Barrier, OpKind::ClusterWait,
                                                                    OpKind::MbarrierWait, OpKind::Unmodelled},
                                                                   between.kind);
                     // A lane cannot use a vote on a flag before that flag has been read.
                     warpWaits |=
                         between.kind == OpKind::WarpSync ||
                         (flagFirst && (between.kind == OpKind::Vote || between.kind == OpKind::Shuffle));
                   });
    if (blockWaits || (warpWaits && !setting.shapeIsKnown))
      return false;
    const std::vector<bool> onFlag = threadsAt(flagAccess);
    const std::vector<bool> onPayload = threadsAt(payloadAccess);
    const auto leader = std::ranges::find(onFlag, true);
    if (leader == onFlag.end())
      return false;
    for (uint32_t index = onPayload.size(); index-- > 0;) {
      const auto warp = onFlag.begin() + index / kWarpSize * kWarpSize;
      const auto warpEnd = warp + std::min<ptrdiff_t>(kWarpSize, onFlag.end() - warp);
      if (onPayload[index] && !onFlag[index] && !(warpWaits && std::find(warp, warpEnd, true) != warpEnd)) {
        witness = {static_cast<uint32_t>(leader - onFlag.begin()), index};
        return true;
      }
    }
    return false;
  }

  const Traffic &traffic;
  const Kernel &kernel;
  const Order &order;
  const Observation &flag;
  const Setting &setting;
  std::vector<Thread> threads;
  std::vector<const Access *> flagWrites;
};

} // namespace

OpId findRelease(const Traffic &traffic, OpId earlier, OpId later) {
  return findOrdering(traffic, earlier, later, Ordering::Release);
}

OpId findAcquire(const Traffic &traffic, OpId earlier, OpId later) {
  return traffic.order.precedes(earlier, later) ? findOrdering(traffic, earlier, later, Ordering::Acquire)
                                                : kNone;
}

std::optional<Defect> findOrderingDefect(const Traffic &traffic, const Observation &flag,
                                         const Setting &setting) {
  return OrderingCheck(traffic, flag, setting).run();
}

} // namespace warpcheck::publication
