#include "analyzer/unwritten/Memory.h"

#include <llvm/Support/MathExtras.h>

namespace warpcheck::unwritten {
namespace {

using model::Space;

constexpr int64_t kAlignment = 1024; // that of any swizzle, and a gap that catches overruns
constexpr int64_t kUsualDynamicBytes = 48 << 10;
constexpr int64_t kLargestObject = 1 << 20; // what is larger is left to be data

} // namespace

/// Shared memory comes first, so that its addresses fit any register.
Memory::Memory(const model::Kernel &kernel, const Inputs &inputs)
    : kernel(kernel), layout(kernel.objects.size()), own(model::volumeOf(inputs.block)),
      assumedWritten(kernel.objects.size()), isBlurred(kernel.objects.size()) {
  for (const bool shared : {true, false})
    for (uint32_t object = 0; object < kernel.objects.size(); ++object)
      if (isShared(object) == shared)
        place(object, inputs);
}

void Memory::place(uint32_t index, const Inputs &inputs) {
  const model::MemoryObject &object = kernel.objects[index];
  // All dynamic arrays start at one address.
  if (const auto first = std::ranges::find(kernel.objects, true, &model::MemoryObject::dynamic);
      object.dynamic && &*first != &object) {
    layout[index] = layout[first - kernel.objects.begin()];
    return;
  }
  if (object.space == Space::Global || std::cmp_greater(object.size, kLargestObject)) {
    layout[index].start = globalAddress(kernel.parameters.size() + index);
    return;
  }
  const int64_t size = object.dynamic ? std::clamp(inputs.dynamicBytes.value_or(kUsualDynamicBytes),
                                                   int64_t{0}, model::kLargestDynamicShared)
                                      : static_cast<int64_t>(object.size);
  const Extent last = objectsByStart.empty() ? Extent{} : layout[objectsByStart.rbegin()->second];
  const auto start = static_cast<int64_t>(llvm::alignTo(last.start + last.size, kAlignment)) + kAlignment;
  objectsByStart[start] = index;
  if (object.space == Space::Private) {
    layout[index] = {start, size, std::exchange(privateBytes, privateBytes + size)};
    return;
  }
  layout[index] = {start, size, common.size()};
  common.resize(common.size() + size);
  if (isShared(index))
    unwrittenBytes += size;
  else
    fillConstants(index, inputs);
  if (object.reserved)
    assumeWritten(index, 0);
}

void Memory::fillConstants(uint32_t object, const Inputs &inputs) {
  for (auto [cell, byte] : llvm::zip(cellsOf(object, 0), kernel.objects[object].contents))
    cell = {.bits = byte, .isData = false};
  for (const auto [number, parameter] : llvm::enumerate(kernel.parameters))
    for (const model::Parameter::Field &field : parameter.object == object
                                                    ? llvm::ArrayRef(parameter.fields)
                                                    : llvm::ArrayRef<model::Parameter::Field>())
      if (field.isPointer && std::cmp_less_equal(field.offset + sizeof(int64_t), layout[object].size))
        write(object, addressOf(object) + static_cast<int64_t>(field.offset), sizeof(int64_t),
              data(globalAddress(number)), {});

  for (const auto &[slot, value] : inputs.arguments)
    if (const auto offset = static_cast<int64_t>(slot.second);
        slot.first < kernel.parameters.size() && kernel.parameters[slot.first].object == object &&
        offset < layout[object].size)
      write(object, addressOf(object) + offset, std::min<int64_t>(value.size, layout[object].size - offset),
            value.value, {});
}

std::optional<uint32_t> Memory::objectAt(int64_t address, int64_t size) const {
  if (address >= globalAddress(0) / 2)
    return kNone;
  const auto after = objectsByStart.upper_bound(address);
  if (after == objectsByStart.begin())
    return std::nullopt;
  const uint32_t object = std::prev(after)->second;
  return address + size <= layout[object].start + layout[object].size ? std::optional(object) : std::nullopt;
}

llvm::MutableArrayRef<Memory::Cell> Memory::cellsOf(uint32_t object, uint32_t thread) {
  const bool isPrivate = kernel.objects[object].space == Space::Private;
  if (isPrivate)
    own[thread].resize(privateBytes);
  return llvm::MutableArrayRef(isPrivate ? own[thread] : common)
      .slice(layout[object].firstCell, layout[object].size);
}

Value Memory::read(uint32_t object, int64_t address, int64_t size, Moment at) {
  const int64_t offset = address - addressOf(object);
  Value value;
  uint64_t bits = 0;
  bool isAllGarbage = true;
  for (const Cell &cell : llvm::reverse(cellsOf(object, at.thread).slice(offset, size))) {
    bits = bits << 8U | cell.bits;
    const bool isUnwritten = isShared(object) && !cell.isWritten;
    isAllGarbage &= isUnwritten || cell.garbage != kNone;
    value.absorb({.garbage = cell.garbage, .isData = (cell.isData || isBlurred[object]) && !isUnwritten});
  }
  value.bits = llvm::SignExtend64(bits, 8 * std::min<int64_t>(size, sizeof bits));
  if (!isAllGarbage)
    return {.bits = value.bits, .isData = value.isData || value.isGarbage()};
  if (!value.isGarbage()) {
    value.garbage = reads.size();
    reads.push_back({at, object, offset});
  }
  return value;
}

void Memory::write(uint32_t object, int64_t address, int64_t size, const Value &value, Moment at) {
  int64_t bits = value.bits;
  for (Cell &cell : cellsOf(object, at.thread).slice(address - addressOf(object), size)) {
    unwrittenBytes -= isShared(object) && !cell.isWritten ? 1 : 0;
    const auto thread = static_cast<uint16_t>(at.thread);
    cell = {value.garbage,
            at.op,
            thread,
            cell.definer == kNobody && !value.isGarbage() ? thread : cell.definer,
            static_cast<uint8_t>(bits),
            value.isData,
            true};
    bits >>= 8;
  }
}

void Memory::assumeWritten(uint32_t object, uint32_t thread) {
  if (isShared(object) && assumedWritten[object])
    return;
  assumedWritten[object] = true;
  for (Cell &cell : cellsOf(object, thread)) {
    unwrittenBytes -= isShared(object) && !cell.isWritten ? 1 : 0;
    cell = {.definer = kAnybody, .bits = cell.bits, .isWritten = true};
  }
}

void Memory::endInterval() {
  for (UnwrittenRead &read : llvm::drop_begin(reads, std::exchange(settledReads, reads.size()))) {
    const Cell &cell = cellsOf(read.object, 0)[read.offset];
    read.isVoid = cell.definer != kNobody && cell.definer != read.at.thread;
  }
}

std::optional<std::pair<Moment, int64_t>> Memory::writeBefore(const UnwrittenRead &read) const {
  for (int64_t offset = read.offset; offset-- > 0;)
    if (const Cell &cell = common[layout[read.object].firstCell + offset];
        cell.writer != kNone && cell.garbage == kNone)
      return std::pair(Moment{cell.writer, cell.thread}, offset);
  return std::nullopt;
}

} // namespace warpcheck::unwritten
