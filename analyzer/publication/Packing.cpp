#include "analyzer/publication/Defect.h"
#include "analyzer/publication/Demand.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace warpcheck::publication {
namespace {

using namespace model;
using Kind = Defect::Kind;

bool hasByte(uint64_t bits, int64_t byte) { return byte < 8 && (bits >> (8 * byte) & 0xff) != 0; }

Region byteOf(const Access &access, int64_t byte) {
  Region region{access.region.address, 1};
  region.address.offset += byte;
  return region;
}

/// The values that the kernel stores, uses as addresses, or branches on outside `loop`.
std::vector<OpId> resultsOf(const Kernel &kernel, const Loop &loop) {
  std::vector<OpId> results;
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    if (!loop.contains(id))
      results.push_back(kernel.blocks[id].condition);
    for (const OpId op : kernel.blocks[id].ops)
      if (kernel.ops[op].is(kDirectAccess))
        llvm::append_range(results, kernel.ops[op].operands);
  }
  return results;
}

class PackingCheck {
public:
  PackingCheck(const Traffic &traffic, const Observation &flag, const Setting &setting)
      : traffic(traffic), kernel(traffic.kernel), flag(flag), setting(setting),
        results(resultsOf(kernel, kernel.loops[flag.loop])), used(kernel, traffic.order, results),
        tested(kernel, traffic.order, flag.conditions) {
    for (const Access &read : traffic.reads)
      if (read.first == flag.access->first)
        pieces.push_back(&read);
  }

  std::optional<Defect> run() const {
    for (const Access &write : traffic.writes) {
      if (traffic.polled.contains(write.id) || !touches(write, *flag.access, flag.testedBits))
        continue;
      if (std::optional<Defect> defect = findSplitStore(write))
        return defect;
      if (std::optional<Defect> defect = findSecondLoad(write))
        return defect;
    }
    if (pieces.size() == 1 && !tested.crossesLanes() &&
        std::cmp_less_equal(flag.access->region.size, setting.unit))
      return std::nullopt;
    // The second sample shows strides that are no multiple of the unit.
    const std::optional<Defect> defect = findUntestedUnit(0);
    return defect ? defect : findUntestedUnit(1);
  }

private:
  static bool touches(const Access &write, const Access &read, uint64_t bits) {
    for (int64_t byte = 0; byte < read.region.size; ++byte)
      if (hasByte(bits, byte) && mayOverlap(write.region, byteOf(read, byte)))
        return true;
    return false;
  }

  uint64_t payloadBits(const Access &read) const { return used.bitsOf(read.id) & ~tested.bitsOf(read.id); }

  bool writesFlag(OpId group) const {
    return llvm::any_of(traffic.writes, [&](const Access &write) {
      return write.first == group && llvm::any_of(pieces, [&](const Access *piece) {
               return touches(write, *piece, tested.bitsOf(piece->id));
             });
    });
  }

  std::optional<Defect> findSplitStore(const Access &flagWrite) const {
    for (const Access &write : traffic.writes) {
      const bool before = traffic.order.precedes(write.id, flagWrite.id);
      if (writesFlag(write.first) || write.region.address.terms != flagWrite.region.address.terms ||
          (before ? findRelease(traffic, write.id, flagWrite.id) != kNone
                  : !traffic.order.precedes(flagWrite.id, write.id) || isAnnouncedLater(write)))
        continue;
      for (const Access *piece : pieces)
        if (touches(write, *piece, payloadBits(*piece)))
          return Defect{Kind::SplitStore, flag.access, nullptr, &flagWrite, &write};
    }
    return std::nullopt;
  }

  bool isAnnouncedLater(const Access &payload) const {
    return llvm::any_of(traffic.writes, [&](const Access &write) {
      return traffic.order.precedes(payload.id, write.id) && touches(write, *flag.access, flag.testedBits);
    });
  }

  std::optional<Defect> findSecondLoad(const Access &flagWrite) const {
    const Address &polled = flag.access->region.address;
    for (const Access &read : traffic.reads) {
      const Address &address = read.region.address;
      if (address.root != polled.root || address.terms != polled.terms || read.first == flag.access->first ||
          traffic.polled.contains(read.first) || kernel.ops[read.id].kind != OpKind::Load ||
          !traffic.order.precedes(flag.access->id, read.id) ||
          findAcquire(traffic, flag.access->id, read.id) != kNone)
        continue;
      for (int64_t byte = 0; byte < read.region.size; ++byte) {
        const int64_t inFlag = address.offset + byte - polled.offset;
        const auto packs = [&](const Access &write) {
          return write.first == flagWrite.first && mayOverlap(write.region, byteOf(read, byte));
        };
        if (hasByte(used.bitsOf(read.id), byte) && (inFlag < 0 || !hasByte(flag.testedBits, inFlag)) &&
            std::abs(inFlag) < std::max(16U, setting.unit) && packsMoreThanFlag(flagWrite) &&
            llvm::any_of(traffic.writes, packs))
          return Defect{Kind::SecondLoad, flag.access, &read, &flagWrite};
      }
    }
    return std::nullopt;
  }

  /// Tells a packed word from an array of flags, whose neighbouring elements overlap anything.
  bool packsMoreThanFlag(const Access &flagWrite) const {
    int64_t bytes = 0;
    for (const Access &write : traffic.writes)
      bytes += write.first == flagWrite.first ? write.region.size : 0;
    return 8 * bytes > llvm::popcount(flag.testedBits);
  }

  /// Lays out what the lanes of one warp load, and looks for payload in a unit that has no tested flag.
  std::optional<Defect> findUntestedUnit(int64_t sample) const {
    struct Byte {
      uint32_t lane;
      int64_t offset;
      const Access *piece;
    };
    std::vector<Byte> payload;
    std::set<std::pair<uint32_t, int64_t>> guarded;
    const auto unitOf = [&](uint32_t lane, int64_t offset) {
      return std::pair(tested.crossesLanes() ? 0 : lane,
                       llvm::divideFloorSigned(offset, int64_t{setting.unit}));
    };
    const uint32_t lanes = std::min(kWarpSize, setting.shape[0] * setting.shape[1] * setting.shape[2]);
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      Thread thread(kernel, setting.shape, lane, sample);
      if (!thread.mayPass(traffic.order.guardsOf(kernel.ops[flag.access->id].block)))
        continue;
      const Demand testedHere(kernel, traffic.order, conditionsOf(thread), &thread);
      for (const Access *piece : pieces) {
        const int64_t start = thread.sampleOffset(kernel.ops[piece->id].address());
        for (int64_t byte = 0; byte < piece->region.size; ++byte)
          if (hasByte(testedHere.bitsOf(piece->id), byte))
            guarded.insert(unitOf(lane, start + byte));
          else if (hasByte(used.bitsOf(piece->id), byte))
            payload.push_back({lane, start + byte, piece});
      }
    }
    for (const Byte &byte : payload)
      if (!guarded.empty() && !guarded.contains(unitOf(byte.lane, byte.offset)))
        return Defect{.kind = Kind::UntestedUnit,
                      .flagRead = flag.access,
                      .payloadRead = byte.piece,
                      .threads = {byte.lane, byte.lane},
                      .offset = byte.offset,
                      .customary = isRelaxedPair()};
    return std::nullopt;
  }

  /// The tests that end the poll and that this thread can reach.
  std::vector<OpId> conditionsOf(Thread &thread) const {
    std::vector<OpId> conditions;
    const Loop &loop = kernel.loops[flag.loop];
    for (BlockId id = loop.header; id <= loop.last; ++id)
      if (llvm::is_contained(flag.conditions, kernel.blocks[id].condition) &&
          thread.mayPass(traffic.order.guardsOf(id)))
        conditions.push_back(kernel.blocks[id].condition);
    return conditions;
  }

  /// Single-pass scans keep a status and a 64-bit sum in one relaxed access of 16 bytes.
  bool isRelaxedPair() const {
    return pieces.size() == 2 && flag.access->region.size == 8 &&
           kernel.ops[flag.access->id].ordering != Ordering::Plain && setting.unit <= 8;
  }

  const Traffic &traffic;
  const Kernel &kernel;
  const Observation &flag;
  const Setting &setting;
  std::vector<OpId> results;
  Demand used;
  Demand tested;
  std::vector<const Access *> pieces; ///< of the access that polls
};

} // namespace

std::optional<Defect> findPackingDefect(const Traffic &traffic, const Observation &flag,
                                        const Setting &setting) {
  if (flag.kind != Observation::Kind::Poll)
    return std::nullopt;
  return PackingCheck(traffic, flag, setting).run();
}

} // namespace warpcheck::publication
