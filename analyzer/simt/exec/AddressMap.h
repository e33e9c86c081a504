#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/smt/Term.h"

#include <optional>

namespace warpcheck::simt {

using model::kLargestDynamicShared;

/// Gives every memory object a concrete address, so that pointers are plain terms and casts are exact.
/// Objects lie far apart: an address a little outside one still names it. Shared addresses fit in 31 bits,
/// with the block's rank in its cluster on top.
class AddressMap {
public:
  static constexpr unsigned kRankShift = 27;
  static constexpr unsigned kSharedShift = 19;
  static constexpr unsigned kMostSharedObjects = (1U << (kRankShift - kSharedShift)) - 1;
  static constexpr int64_t kSharedEnd = int64_t{1} << 31;
  static constexpr unsigned kBufferShift = 44;

  explicit AddressMap(const model::Kernel &kernel) : slots(kernel.objects.size()) {
    for (uint32_t object = 0; object < slots.size(); ++object)
      if (kernel.objects[object].space == model::Space::Shared) {
        sharedObjects.push_back(object);
        slots[object] = sharedObjects.size();
      }
  }

  bool fits() const { return sharedObjects.size() <= kMostSharedObjects; }

  int64_t addressOf(uint32_t object, unsigned rank) const {
    if (slots[object] == 0)
      return kOtherStart + (int64_t{object} << kOtherShift);
    return (int64_t{rank} << kRankShift) + (int64_t{slots[object]} << kSharedShift);
  }
  /// Where the `index`th pointer argument points.
  static int64_t bufferAddress(unsigned index) { return int64_t{index + 1} << kBufferShift; }
  static int64_t bufferOf(int64_t address) { return ((address >> (kBufferShift - 1)) + 1) >> 1; }
  static unsigned rankOf(int64_t address) { return address < kSharedEnd ? address >> kRankShift : 0; }

  /// The object at or near `address`.
  std::optional<uint32_t> objectAt(int64_t address) const {
    if (address > 0 && address < kSharedEnd) {
      const int64_t slot = ((address + kSharedSlack) >> kSharedShift) & kMostSharedObjects;
      if (slot >= 1 && std::cmp_less_equal(slot, sharedObjects.size()))
        return sharedObjects[slot - 1];
    } else if (address >= kOtherStart - kOtherSlack && address < bufferAddress(0) / 2) {
      const int64_t object = (address - kOtherStart + kOtherSlack) >> kOtherShift;
      if (std::cmp_less(object, slots.size()) && slots[object] == 0)
        return object;
    }
    return std::nullopt;
  }

private:
  static constexpr int64_t kSharedSlack = int64_t{1} << 17;
  static constexpr int64_t kOtherStart = int64_t{1} << 36;
  static constexpr unsigned kOtherShift = 26;
  static constexpr int64_t kOtherSlack = int64_t{1} << 20;

  std::vector<uint32_t> slots; ///< 0 for what is not shared
  std::vector<uint32_t> sharedObjects;
};

} // namespace warpcheck::simt
