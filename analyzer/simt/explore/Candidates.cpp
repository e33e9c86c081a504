#include "analyzer/simt/explore/Candidates.h"

#include <bit>

namespace warpcheck::simt {
namespace {

using model::kMostThreads;
using model::kWarpSize;

// Two warps, of which one is not whole, and a prime that divides no tile.
constexpr uint32_t kOddWidth = 41;
constexpr unsigned kSmallerShapes = 2;

/// The last axis that has more than one thread.
size_t outermost(const Shape &shape) { return shape[2] > 1 ? 2 : shape[1] > 1 ? 1 : 0; }

Shape shrunkTo(Shape shape, uint32_t threads) {
  while (volumeOf(shape) > threads) {
    uint32_t &size = shape[outermost(shape)];
    size = std::max(1U, threads / (volumeOf(shape) / size));
  }
  return shape;
}

std::vector<Shape> usualShapes(const ShapeEvidence &evidence, uint32_t launchBound) {
  const bool hasY = evidence.axes[1].isToldApart;
  const bool hasZ = evidence.axes[2].isToldApart;
  if (hasY && hasZ)
    return {{32, 2, 2}, {8, 8, 4}, {16, 4, 4}, {4, 4, 4}, {8, 8, 8}};
  std::vector<Shape> shapes;
  if (!hasY && !hasZ) {
    shapes = {{128, 1, 1}, {256, 1, 1}, {64, 1, 1}, {32, 1, 1}, {kMostThreads, 1, 1}};
    for (const uint32_t width : widthsAround(evidence.thresholds))
      shapes.push_back({width, 1, 1});
    shapes.push_back({kOddWidth, 1, 1});
    return shapes;
  }
  if (launchBound != 0 && launchBound % kWarpSize == 0)
    shapes = {{kWarpSize, launchBound / kWarpSize, 1}, {16, launchBound / 16, 1}};
  else
    shapes = {{32, 4, 1}, {16, 16, 1}, {32, 8, 1}, {8, 8, 1}, {32, 2, 1}, {32, 32, 1}, {32, 1, 1}};
  for (Shape &shape : shapes)
    if (hasZ)
      std::swap(shape[1], shape[2]);
  return shapes;
}

/// A bound on the launch was written for the block that the author had in mind, so it gives the last axis.
std::optional<Shape> pinnedShape(const ShapeEvidence &evidence, uint32_t launchBound) {
  Shape shape{1, 1, 1};
  llvm::SmallVector<size_t> open;
  for (const auto [index, axis] : llvm::enumerate(evidence.axes))
    if (axis.size != 0 && (index != 1 || !evidence.rowsAreWarps || launchBound == 0))
      shape[index] = axis.size;
    else if (axis.isToldApart || (index == 0 && !evidence.axes[1].isToldApart))
      open.push_back(index);
  if (open.size() > (launchBound != 0 ? 1 : 0))
    return std::nullopt;
  for (const size_t index : open)
    shape[index] = std::max(1U, launchBound / volumeOf(shape));
  return shape;
}

/// Beside a pinned shape, the sizes in the code are upper limits.
Shape withKnownAxes(Shape shape, const ShapeEvidence &evidence, bool isPinned) {
  for (const auto [size, axis] : llvm::zip(shape, evidence.axes))
    if (axis.size != 0)
      size = isPinned ? std::min(size, axis.size) : axis.size;
    else if (!isPinned && !evidence.adapts)
      size = std::max(size, std::bit_ceil(axis.atLeast));
  return shape;
}

} // namespace

std::vector<uint32_t> widthsAround(const std::set<uint32_t> &thresholds) {
  std::vector<uint32_t> widths;
  for (const uint32_t threshold : thresholds)
    for (const uint32_t width : {threshold, std::bit_ceil(threshold + 1), std::bit_floor(threshold - 1)})
      if (width >= kWarpSize && width <= kMostThreads && !llvm::is_contained(widths, width))
        widths.push_back(width);
  return widths;
}

Candidates candidatesFor(const ShapeEvidence &evidence, uint32_t launchBound) {
  const uint32_t mostThreads = launchBound != 0 ? launchBound : kMostThreads;
  Candidates candidates{.adapts = evidence.adapts};
  const std::optional<Shape> pinned = pinnedShape(evidence, launchBound);
  if (pinned) {
    candidates.pinned = {shrunkTo(*pinned, mostThreads)};
    for (unsigned step = 0; step < kSmallerShapes && volumeOf(candidates.pinned.back()) > 1; ++step)
      candidates.pinned.push_back(shrunkTo(candidates.pinned.back(), volumeOf(candidates.pinned.back()) / 2));
    candidates.isCorroborated = !evidence.adapts && llvm::all_of(evidence.axes, [&](const auto &axis) {
      return !axis.isToldApart || axis.isCorroborated || axis.size == launchBound;
    });
  }
  const bool isFlat = !evidence.axes[1].isToldApart && !evidence.axes[2].isToldApart;
  if (isFlat && evidence.countsThreads)
    candidates.others = {shrunkTo({evidence.axes[0].atLeast, 1, 1}, mostThreads)};
  for (Shape shape : usualShapes(evidence, launchBound)) {
    if (!pinned || !isFlat)
      shape = withKnownAxes(shape, evidence, pinned.has_value());
    if (shape = shrunkTo(shape, mostThreads); !llvm::is_contained(candidates.others, shape))
      candidates.others.push_back(shape);
  }
  for (std::vector<Shape> *shapes : {&candidates.pinned, &candidates.others})
    std::erase_if(*shapes, [&](const Shape &shape) {
      return evidence.rowsAreWarps && shape[0] != kWarpSize && mostThreads >= kWarpSize;
    });
  return candidates;
}

} // namespace warpcheck::simt
