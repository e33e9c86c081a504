#pragma once

#include "analyzer/model/Hardware.h"
#include "analyzer/model/Ledger.h"
#include "analyzer/model/Operation.h"

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpcheck::model {

/// A place in the source, in one call of its function. Columns count bytes from 1.
struct Site {
  uint32_t file = 0; ///< index into Kernel::files
  uint32_t line = 0;
  uint32_t column = 0;
  SiteId caller = kNone; ///< the call that this code was inlined into
  std::string function;
  std::string
      subject; ///< what is accessed here, as the source spells it; empty unless it is needed and plain
  bool subjectIsShared =
      false; ///< it is known to lie in shared memory, and so is not the other side of a copy
};

struct SourceFile {
  std::string path;
  bool library = false; ///< a system or toolkit header; findings are placed outside these
};

struct MemoryObject {
  std::string name;
  Space space = Space::Private;
  uint64_t size = 0;
  bool dynamic = false;  ///< `extern __shared__`: sized by the launch
  bool reserved = false; ///< the shared memory that the driver sets aside for libraries
  uint32_t elementSize = 1;
  llvm::SmallVector<uint64_t, 2> extents; ///< array dimensions, outermost first, to spell an element
  std::vector<uint8_t> contents;          ///< of a constant table; empty when unknown
  SiteId site = kNone;
};

/// Whether it is a buffer or a struct, so that a place in it is no element of an array of its name.
inline bool isCarvedUp(const MemoryObject &object) {
  constexpr uint32_t kLargestScalar = 16;
  return object.space == Space::Shared &&
         (object.dynamic || object.elementSize == 1 || object.elementSize > kLargestScalar);
}

struct Parameter {
  std::string name;
  uint8_t width = 0;
  bool isPointer = false;
  bool isFloat = false;
  bool isUnsigned = false;
  bool isConstexpr = false; ///< in Triton, which compiles the kernel for each value
  bool isTile = false;      ///< a Triton constexpr that sizes a block of values
  uint32_t object = kNone;  ///< for a struct passed by value, the Parameter object that holds it
  struct Field {
    uint64_t offset;
    std::string name; ///< with its path, such as "p.shape.rows"
    bool isPointer = false;
    bool isUnsigned = false;
  };
  std::vector<Field> fields;
};

/// Ends in a return (no successor), a jump (one), or a branch on `condition` (true first).
struct Block {
  std::vector<OpId> ops; ///< phis first
  llvm::SmallVector<BlockId, 2> successors;
  llvm::SmallVector<BlockId, 2> predecessors;
  OpId condition = kNone;
  SiteId site = kNone; ///< of the branch or the return
  bool traps = false;  ///< has no successor because the thread traps
  // Filled in by normalize().
  BlockId dominator = kNone;
  BlockId postDominator = kNone;
  uint32_t loop = kNone; ///< the innermost one
};

/// The blocks from `header` to `last`, inclusive.
struct Loop {
  BlockId header = 0;
  BlockId last = 0;
  uint32_t parent = kNone;

  bool contains(BlockId block) const { return header <= block && block <= last; }
};

enum class Language : uint8_t { Cuda, Triton };

/// One instantiation of a kernel with all calls inlined, in SSA form. After normalize() (ControlFlow.h) block
/// 0 is the entry, every edge but a loop's back edges leads to a higher number, and each loop is a run of
/// blocks. Values that leave a loop of a CUDA kernel pass through a phi.
struct Kernel {
  std::string name; ///< with template arguments
  SiteId site = kNone;
  std::vector<SourceFile> files;
  std::vector<Site> sites;
  std::vector<Parameter> parameters;
  std::vector<MemoryObject> objects;
  std::vector<Op> ops;
  std::vector<Block> blocks;
  std::vector<Loop> loops;
  std::vector<std::string> notes;
  std::vector<std::pair<OpId, std::string>> valueNames; ///< source names of values, where known
  uint32_t maxThreads = 0;                              ///< from __launch_bounds__; 0 if absent
  std::optional<Shape> clusterShape;
  Language language = Language::Cuda;
  bool isUnused = false; ///< no code that could launch it refers to it
  /// The size of the placeholder, if the kernel has an array of a type that a missing header declares.
  int64_t placeholderBytes = 0;
  Ledger ledger; ///< what the front end assumed or left out in making it
};

} // namespace warpcheck::model
