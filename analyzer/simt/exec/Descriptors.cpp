#include "analyzer/simt/exec/Descriptors.h"

namespace warpcheck::simt {
namespace {

constexpr int64_t kChunk = 16;

struct Layout {
  int64_t start, leading, stride, baseOffset;
  int64_t span = kChunk; ///< of the swizzle
  int64_t atomRows = 8;
};

Layout decode(const MatrixPart &part) {
  const auto field = [&](unsigned first, unsigned width) {
    return static_cast<int64_t>(part.descriptor >> first) & ((1 << width) - 1);
  };
  constexpr std::array<int64_t, 4> kSpans{kChunk, 128, 64, 32};
  Layout layout{kChunk * field(0, 14), kChunk * field(16, 14), kChunk * field(32, 14), field(49, 3),
                kSpans[field(62, 2)]};
  if (!part.isForWarpgroup && field(61, 3) == 1) {
    layout.span = 128;
    layout.atomRows = 4;
  }
  return layout;
}

std::vector<int64_t> chunksOf(const MatrixPart &part, const Layout &layout) {
  const bool swizzles = layout.span > kChunk;
  std::vector<int64_t> chunks;
  // A line is contiguous up to the span: a row, or in a transposed matrix one index of K.
  const auto add = [&](int64_t line, int64_t byte, int64_t betweenAtoms, int64_t betweenSpans) {
    const int64_t address = layout.start + (line / layout.atomRows * betweenAtoms) +
                            (line % layout.atomRows * layout.span) + (byte / layout.span * betweenSpans) +
                            (byte % layout.span);
    chunks.push_back(address ^ (((address >> 7) - layout.baseOffset) & (layout.span / kChunk - 1)) * kChunk);
  };
  if (!part.isTransposed) {
    for (int64_t row = part.firstRow; row < part.firstRow + part.rows; ++row)
      for (int64_t byte = 0; byte < part.rowBytes; byte += kChunk)
        add(row, byte, layout.stride, layout.leading);
    return chunks;
  }
  for (int64_t k = 0; k < part.rowBytes / part.elementBytes; ++k)
    for (int64_t byte = part.firstRow * part.elementBytes;
         byte < (part.firstRow + part.rows) * part.elementBytes; byte += kChunk)
      add(k, byte, swizzles ? layout.stride : layout.leading, swizzles ? layout.leading : layout.stride);
  return chunks;
}

} // namespace

MatrixBytes bytesOf(const MatrixPart &part) {
  std::vector<int64_t> chunks = chunksOf(part, decode(part));
  if (chunks.empty())
    return {};
  llvm::sort(chunks);
  Footprint footprint;
  for (const int64_t chunk : chunks) {
    const auto start = static_cast<int32_t>(chunk - chunks.front());
    if (footprint.empty() || footprint.back().second < start)
      footprint.emplace_back(start, start);
    footprint.back().second = start + kChunk;
  }
  return {chunks.front(), std::make_shared<const Footprint>(std::move(footprint))};
}

} // namespace warpcheck::simt
