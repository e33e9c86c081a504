#include "analyzer/frontend/launch/Device.h"

#include "analyzer/smt/Integers.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::frontend::launch {
namespace {

constexpr int64_t kKiB = 1024;
constexpr auto kCapabilities = std::to_array<int64_t>(
    {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121});

smt::Range exactly(int64_t value) { return {value, value}; }

int64_t sharedPerMultiprocessor(int64_t capability) {
  if (capability == 80 || capability == 87)
    return 164 * kKiB;
  if (capability >= 90 && capability < 120)
    return 228 * kKiB;
  if (capability >= 86)
    return 100 * kKiB;
  if (capability == 37)
    return 112 * kKiB;
  if (capability < 50)
    return 48 * kKiB;
  return (llvm::is_contained({52, 61, 70, 72}, capability) ? 96 : 64) * kKiB;
}

int64_t reservedPerBlock(int64_t capability) { return capability >= 80 ? kKiB : 0; }

int64_t mostSharedPerBlock(int64_t capability) {
  return capability < 70 ? 48 * kKiB : sharedPerMultiprocessor(capability) - reservedPerBlock(capability);
}

int64_t threadsPerMultiprocessor(int64_t capability) {
  if (capability == 75)
    return 1024;
  return (capability > 80 && capability < 90) || capability >= 110 ? 1536 : 2048;
}

} // namespace

std::vector<DeviceProperty> deviceProperties(llvm::StringRef architecture) {
  int64_t capability = 0;
  if (!architecture.consume_front("sm_") || architecture.consumeInteger(10, capability))
    return {};
  // Code runs on later devices too, unless it is for "sm_90a" or the like.
  const auto onAnyDevice = [&](llvm::function_ref<int64_t(int64_t)> property) {
    smt::Range values = exactly(property(capability));
    for (const int64_t later : kCapabilities)
      if (later > capability && architecture.empty())
        values = smt::hull(values, exactly(property(later)));
    return values;
  };
  return {
      {"major", "ComputeCapabilityMajor", onAnyDevice([](int64_t each) { return each / 10; })},
      {"minor", "ComputeCapabilityMinor", onAnyDevice([](int64_t each) { return each % 10; })},
      {"warpSize", "WarpSize", exactly(32)},
      {"maxThreadsPerBlock", "MaxThreadsPerBlock", exactly(1024)},
      {"maxThreadsDim", "MaxBlockDimX", exactly(1024), 0},
      {"maxThreadsDim", "MaxBlockDimY", exactly(1024), 1},
      {"maxThreadsDim", "MaxBlockDimZ", exactly(64), 2},
      {"maxGridSize", "MaxGridDimX", exactly(0x7fffffff), 0},
      {"maxGridSize", "MaxGridDimY", exactly(0xffff), 1},
      {"maxGridSize", "MaxGridDimZ", exactly(0xffff), 2},
      {"regsPerBlock", "MaxRegistersPerBlock", exactly(64 * kKiB)},
      {"regsPerMultiprocessor", "MaxRegistersPerMultiprocessor", exactly(64 * kKiB)},
      {"sharedMemPerBlock", "MaxSharedMemoryPerBlock", exactly(48 * kKiB)},
      {"sharedMemPerBlockOptin", "MaxSharedMemoryPerBlockOptin", onAnyDevice(mostSharedPerBlock)},
      {"sharedMemPerMultiprocessor", "MaxSharedMemoryPerMultiprocessor",
       onAnyDevice(sharedPerMultiprocessor)},
      {"reservedSharedMemPerBlock", "ReservedSharedMemoryPerBlock", onAnyDevice(reservedPerBlock)},
      {"maxThreadsPerMultiProcessor", "MaxThreadsPerMultiProcessor", onAnyDevice(threadsPerMultiprocessor)},
      {"maxBlocksPerMultiProcessor", "MaxBlocksPerMultiprocessor", {16, 32}},
      {"multiProcessorCount", "MultiProcessorCount", {2, 192}},
  };
}

} // namespace warpcheck::frontend::launch
