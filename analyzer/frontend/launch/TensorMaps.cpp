#include "analyzer/frontend/launch/TensorMaps.h"

#include <llvm/Support/MathExtras.h>

#include <map>

namespace warpcheck::frontend::launch {
namespace {

// The mark is a tag, the buffer and the bytes, with this many bits each.
constexpr int64_t kField = 1 << 20;
constexpr int64_t kTag = 0x7e450;
constexpr int64_t kMapBytes = 128;
constexpr int64_t kMostDimensions = 5;
constexpr int64_t kLongestSide = 256;
/// By CUtensorMapDataType. The padded types that follow count other bytes than they take.
constexpr auto kElementBits = std::to_array<int64_t>({8, 16, 32, 32, 64, 64, 16, 32, 64, 16, 32, 32, 32, 4});

enum Argument : uint8_t { kMap = 0, kType = 1, kRank = 2, kBox = 6, kSteps = 7, kInterleave = 8 };

int64_t bytesOfBox(HostMemory &memory, const State &state, llvm::ArrayRef<Term> arguments) {
  const auto within = [](Term value, int64_t lowest, int64_t highest) {
    return value.isConstant() && value.offset >= lowest && value.offset <= highest;
  };
  if (!within(arguments[kType], 0, kElementBits.size() - 1) ||
      !within(arguments[kRank], 1, kMostDimensions) || !arguments[kInterleave].is(0))
    return 0;
  int64_t bits = kElementBits.at(arguments[kType].offset);
  for (int64_t axis = 0; axis < arguments[kRank].offset; ++axis) {
    const auto entry = [&](Argument list) {
      return memory.load(state, arguments[list].plus(axis * kUnsigned.size()), kUnsigned,
                         [] { return std::string("a box"); });
    };
    const Term side = entry(kBox);
    const Term step = axis == 0 ? Term::constant(1) : entry(kSteps);
    if (!within(side, 1, kLongestSide) || !within(step, 1, kLongestSide))
      return 0;
    bits *= llvm::divideCeilSigned(side.offset, step.offset);
  }
  return bits / 8 < kField ? bits / 8 : 0;
}

} // namespace

void encodeTensorMap(HostMemory &memory, State &state, llvm::ArrayRef<Term> arguments, uint32_t buffer) {
  const int64_t mark =
      (((kTag * kField) + (buffer < kField ? buffer : 0)) * kField) + bytesOfBox(memory, state, arguments);
  memory.clobber(state, arguments[kMap], kMapBytes, Origin::Unknown);
  memory.store(state, arguments[kMap], kSize, Term::constant(mark));
}

std::vector<FoundMap> tensorMapsIn(HostMemory &memory, const State &state, Term address, int64_t size) {
  std::map<int64_t, FoundMap> found;
  const auto add = [&](int64_t offset, Term mark) {
    if (!mark.isConstant() || mark.offset / kField / kField != kTag)
      return;
    const FoundMap map{offset, mark.offset % kField, static_cast<uint32_t>(mark.offset / kField % kField)};
    FoundMap &known = found.try_emplace(offset, map).first->second;
    known = {offset, known.bytes == map.bytes ? map.bytes : 0, known.buffer == map.buffer ? map.buffer : 0};
  };
  memory.alternatives(address, [&](Term object, Term) {
    for (const Cell &cell : memory.cellsFrom(state, object))
      if (cell.type == kSize && cell.end() <= size)
        memory.alternatives(cell.value, [&](Term mark, Term) { add(cell.offset, mark); });
  });
  const auto maps = llvm::make_second_range(found);
  return {maps.begin(), maps.end()};
}

} // namespace warpcheck::frontend::launch
