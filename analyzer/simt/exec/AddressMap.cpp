#include "analyzer/simt/exec/AddressMap.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warpcheck::simt {
namespace {

constexpr int64_t kSharedSlack = int64_t{1} << 17;
constexpr int64_t kOtherStart = int64_t{1} << 36;
constexpr unsigned kOtherShift = 26;
constexpr int64_t kOtherSlack = int64_t{1} << 20;
constexpr unsigned kAboveRankShift = 28;
// The strictest that any instruction asks for: a swizzle's period, and a tensor copy.
constexpr int64_t kTileAlignment = 1024;
constexpr int64_t kSmallAlignment = 128;

} // namespace

AddressMap::AddressMap(const model::Kernel &kernel, bool packsShared) : packed(packsShared) {
  for (const auto [index, object] : llvm::enumerate(kernel.objects)) {
    starts.push_back(kOtherStart + (static_cast<int64_t>(index) << kOtherShift));
    if (object.space == model::Space::Shared)
      sharedObjects.push_back(index);
  }
  if (const auto dynamic =
          llvm::find_if(sharedObjects, [&](uint32_t index) { return kernel.objects[index].dynamic; });
      packed && dynamic != sharedObjects.end())
    std::rotate(dynamic, std::next(dynamic), sharedObjects.end());
  int64_t end = kTileAlignment;
  for (const auto [position, index] : llvm::enumerate(sharedObjects)) {
    const model::MemoryObject &object = kernel.objects[index];
    const auto slot = static_cast<int64_t>(position);
    starts[index] =
        packed ? llvm::alignTo(end, object.dynamic || object.size > kSmallAlignment ? kTileAlignment
                                                                                    : kSmallAlignment)
               : ((slot / kSlotsBelowRank) << kAboveRankShift) + ((slot % kSlotsBelowRank + 1) * kSlotBytes);
    end = starts[index] + std::max<int64_t>(object.size, 1);
  }
}

std::optional<uint32_t> AddressMap::objectAt(int64_t address) const {
  if (address > 0 && address < kSharedEnd && packed) {
    const int64_t own = inRank(address, 0);
    const auto next =
        llvm::partition_point(sharedObjects, [&](uint32_t object) { return starts[object] <= own; });
    if (next != sharedObjects.begin() && own < kSlotBytes)
      return *std::prev(next);
  } else if (address > 0 && address < kSharedEnd) {
    const int64_t below = (address + kSharedSlack) / kSlotBytes % (kSlotsBelowRank + 1);
    const int64_t slot = ((address >> kAboveRankShift) * kSlotsBelowRank) + below - 1;
    if (below >= 1 && std::cmp_less(slot, sharedObjects.size()))
      return sharedObjects[slot];
  } else if (address >= kOtherStart - kOtherSlack && address < bufferAddress(0) / 2) {
    const int64_t object = (address - kOtherStart + kOtherSlack) >> kOtherShift;
    if (std::cmp_less(object, starts.size()) && starts[object] >= kOtherStart)
      return object;
  }
  return std::nullopt;
}

} // namespace warpcheck::simt
