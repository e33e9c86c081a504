#pragma once

#include "analyzer/model/Kernel.h"

#include <optional>
#include <vector>

namespace warpcheck::simt {

using model::kLargestDynamicShared;

/// Gives every memory object a concrete address, so that pointers are plain terms and casts are exact. A
/// shared address fits in 31 bits and has its block's rank from bit 24 on, as on hardware.
///
/// Objects lie far apart, so that an address a little outside one still names it. A kernel that keeps only
/// the low bits of addresses, as matrix descriptors do, needs them packed into those bits.
class AddressMap {
public:
  static constexpr unsigned kRankShift = 24;
  static constexpr int64_t kMostRanks = 16;
  static constexpr int64_t kSharedEnd = int64_t{1} << 31;
  static constexpr unsigned kBufferShift = 44;

  AddressMap(const model::Kernel &kernel, bool packsShared);

  bool fits() const { return sharedObjects.size() <= kMostSharedObjects; }
  bool isPacked() const { return packed; }
  int64_t addressOf(uint32_t object, unsigned rank) const {
    return starts[object] < kSharedEnd ? starts[object] + (int64_t{rank} << kRankShift) : starts[object];
  }
  /// The object at or near `address`.
  std::optional<uint32_t> objectAt(int64_t address) const;
  /// Whether a term with this constant part is known by it, whatever is added.
  bool namesObject(int64_t constant) const { return !packed && constant >= kSlotBytes / 2; }

  /// Where the `index`th pointer argument points.
  static int64_t bufferAddress(unsigned index) { return int64_t{index + 1} << kBufferShift; }
  static int64_t bufferOf(int64_t address) { return ((address >> (kBufferShift - 1)) + 1) >> 1; }
  static unsigned rankOf(int64_t address) {
    return address > 0 && address < kSharedEnd ? (address >> kRankShift) % kMostRanks : 0;
  }
  static int64_t inRank(int64_t address, unsigned rank) {
    return address + ((int64_t{rank} - rankOf(address)) << kRankShift);
  }
  /// Whether a mask keeps offsets within a block's memory, but not the bits that tell distant objects apart.
  static bool needsPacking(int64_t mask) { return (mask & (1 << 13)) != 0 && (mask & kSlotBytes) == 0; }

private:
  static constexpr int64_t kSlotBytes = int64_t{1} << 19;
  /// The slot's number lies in the five bits below the rank, and in the three above it.
  static constexpr int64_t kSlotsBelowRank = 31;
  static constexpr size_t kMostSharedObjects = 8 * kSlotsBelowRank;

  bool packed;
  std::vector<int64_t> starts;
  std::vector<uint32_t> sharedObjects; ///< by address
};

} // namespace warpcheck::simt
