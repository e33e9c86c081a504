#pragma once

#include "analyzer/unwritten/Inputs.h"

namespace warpcheck::unwritten {

/// An operation of one thread.
struct Moment {
  OpId op = kNone;
  uint32_t thread = 0;
};

/// A read of shared bytes that no thread has written.
struct UnwrittenRead {
  Moment at;
  uint32_t object = 0;
  int64_t offset = 0;
  bool isVoid = false; ///< another thread wrote them before the next barrier, which is a race
};

/// The shared, private and constant memory of one block, byte by byte, with what has been written.
class Memory {
public:
  Memory(const model::Kernel &kernel, const Inputs &inputs);

  int64_t addressOf(uint32_t object) const { return layout[object].start; }
  /// The object at `address`, kNone for global memory, and nothing if the bytes lie astray.
  std::optional<uint32_t> objectAt(int64_t address, int64_t size) const;
  /// A distinct one for each argument.
  static int64_t globalAddress(uint64_t number) { return static_cast<int64_t>(number + 1) << 40; }

  /// Gives garbage only if every byte is, since a wider load can be taken apart again.
  Value read(uint32_t object, int64_t address, int64_t size, Moment at);
  void write(uint32_t object, int64_t address, int64_t size, const Value &value, Moment at);
  /// For a write that may have happened anywhere in the object.
  void assumeWritten(uint32_t object, uint32_t thread);
  /// For an update that may have happened anywhere in it: what was written is no longer known.
  void blur(uint32_t object) { isBlurred[object] = true; }
  void endInterval();

  /// The last write below `read` in its object, with its offset.
  std::optional<std::pair<Moment, int64_t>> writeBefore(const UnwrittenRead &read) const;
  bool canGiveGarbage() const { return unwrittenBytes != 0 || !reads.empty(); }
  size_t bytesPerThread() const { return privateBytes; }

  std::vector<UnwrittenRead> reads; ///< Value::garbage indexes these

private:
  static constexpr uint16_t kNobody = UINT16_MAX;
  static constexpr uint16_t kAnybody = UINT16_MAX - 1;

  struct Cell {
    uint32_t garbage = kNone;
    OpId writer = kNone;
    uint16_t thread = 0;
    uint16_t definer = kNobody; ///< the first thread that wrote a value which was no garbage
    uint8_t bits = 0;
    bool isData : 1 = true;
    bool isWritten : 1 = false;
  };
  struct Extent {
    int64_t start = 0;
    int64_t size = 0;
    size_t firstCell = 0;
  };

  llvm::MutableArrayRef<Cell> cellsOf(uint32_t object, uint32_t thread);
  bool isShared(uint32_t object) const { return kernel.objects[object].space == model::Space::Shared; }
  void place(uint32_t index, const Inputs &inputs);
  void fillConstants(uint32_t object, const Inputs &inputs);

  const model::Kernel &kernel;
  std::vector<Extent> layout;
  std::map<int64_t, uint32_t> objectsByStart;
  std::vector<Cell> common;
  std::vector<std::vector<Cell>> own; ///< by thread, made when it is first used
  std::vector<bool> assumedWritten;
  std::vector<bool> isBlurred;
  size_t privateBytes = 0;
  int64_t unwrittenBytes = 0;
  size_t settledReads = 0;
};

} // namespace warpcheck::unwritten
