#include "analyzer/simt/exec/TensorMaps.h"

#include <set>

namespace warpcheck::simt {

TensorMaps::TensorMaps(const RunPart &run) : RunPart(run) {
  if (!plan.hasTensorCopies || !scenario.setting.launch)
    return;
  for (const model::Launch::TensorMap &map : scenario.setting.launch->tensorMaps) {
    if (map.parameter >= kernel.parameters.size())
      continue;
    if (map.distance)
      boxes[scenario.argument(map.parameter, map.offset, 64).plus(*map.distance)] = map.bytes;
    else if (const uint32_t object = kernel.parameters[map.parameter].object; object != kNone)
      boxes[Term::constant(addresses.addressOf(object, 0)).plus(static_cast<int64_t>(map.offset))] =
          map.bytes;
  }
}

void TensorMaps::inferSizes(const Mbarriers &mbarriers) {
  if (llvm::none_of(trace.accesses, [](const Access &access) { return access.unsizedMap.has_value(); }))
    return;
  // All blocks have one layout.
  const auto startOf = [](const Access &access, unsigned lane) {
    return AddressMap::inRank(access.address[lane].offset, 0);
  };
  std::set<int64_t> borders;
  std::set<int64_t> stored;
  for (const int64_t address : llvm::make_first_range(trace.mbarrierWrites))
    borders.insert(AddressMap::inRank(address, 0));
  for (const Access &access : trace.accesses)
    if (const bool copies = kernel.ops[access.op].kind == OpKind::BulkCopy;
        access.address.isConstant() && (copies || access.writes))
      for (const unsigned lane : EachLane{access.lanes})
        (copies ? borders : stored).insert(startOf(access, lane));

  const auto roomOf = [&](const Access &access) {
    const model::MemoryObject &object = kernel.objects[access.object];
    const int64_t start = startOf(access, firstLane(access.lanes));
    const int64_t capacity = !object.dynamic ? object.size
                             : scenario.dynamicSharedBytes
                                 ? std::min(scenario.dynamicSharedBytes->range().hi, kLargestDynamicShared)
                                 : kLargestDynamicShared;
    int64_t end = addresses.addressOf(access.object, 0) + capacity;
    if (const auto next = borders.upper_bound(start); next != borders.end())
      end = std::min(end, *next);
    // Ordinary stores that do not begin where the copy does belong to another buffer.
    if (const auto next = stored.lower_bound(start); next != stored.end() && *next != start)
      end = std::min(end, *next);
    if (access.completion == Completion::Transaction)
      end = std::min(end, start + mbarriers.expectedIn(access.slot, access.phase).value_or(capacity));
    return std::max<int64_t>(end - start, access.size);
  };
  for (const Access &access : trace.accesses)
    if (access.unsizedMap && access.address.isConstant()) {
      int64_t &size =
          scenario.inferredCopySizes.try_emplace({access.op, *access.unsizedMap}, INT64_MAX).first->second;
      size = std::min(size, roomOf(access));
    }
  for (Access &access : trace.accesses)
    if (access.unsizedMap)
      access.size = scenario.inferredCopySizes.lookup_or({access.op, *access.unsizedMap}, access.size);
}

} // namespace warpcheck::simt
