#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace warpcheck::model {

inline constexpr unsigned kWarpSize = 32;
inline constexpr uint32_t kMostThreads = 1024;
inline constexpr unsigned kWarpsPerWarpgroup = 4;
inline constexpr int64_t kMostResidentWarps = 64;
inline constexpr int64_t kBarriersPerBlock = 16;
inline constexpr int64_t kTensorColumns = 512;
/// No instruction touches fewer lanes of tensor memory, so the model's object has one byte for each column of
/// such a band.
inline constexpr int64_t kTensorBandLanes = 16;
inline constexpr int64_t kTensorBands = 8;
inline constexpr std::array<int64_t, 3> kLargestBlock{1024, 1024, 64};
inline constexpr std::array<int64_t, 3> kLargestGrid{0x7fffffff, 0xffff, 0xffff};
/// No architecture gives a block more.
inline constexpr int64_t kLargestDynamicShared = 256 << 10;

/// Of a block or a cluster.
using Shape = std::array<uint32_t, 3>;

inline uint32_t volumeOf(const Shape &shape) { return shape[0] * shape[1] * shape[2]; }

inline Shape coordinatesOf(uint32_t index, const Shape &shape) {
  return {index % shape[0], index / shape[0] % shape[1], index / (shape[0] * shape[1])};
}

/// "(128,1,1)"
inline std::string spell(const Shape &shape) {
  return "(" + std::to_string(shape[0]) + "," + std::to_string(shape[1]) + "," + std::to_string(shape[2]) +
         ")";
}

} // namespace warpcheck::model
