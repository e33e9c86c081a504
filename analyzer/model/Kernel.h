#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpcheck::model {

using OpId = uint32_t;
using BlockId = uint32_t;
using SiteId = uint32_t;
inline constexpr uint32_t kNone = ~0U;

/// A place in the source, in one call of its function. Columns count bytes from 1.
struct Site {
  uint32_t file = 0; ///< index into Kernel::files
  uint32_t line = 0;
  uint32_t column = 0;
  SiteId caller = kNone; ///< the call that this code was inlined into
  std::string function;
};

struct SourceFile {
  std::string path;
  bool library = false; ///< a system or toolkit header; findings are placed outside these
};

enum class Space : uint8_t {
  Shared,
  Private,
  Parameter, ///< a struct argument; its contents come from the launch
  Global,    ///< a variable in device memory; pointer arguments have no object
  Constant,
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

struct Parameter {
  std::string name;
  uint8_t width = 0;
  bool isPointer = false;
  bool isFloat = false;
  bool isUnsigned = false;
  bool isTile = false;     ///< a Triton constexpr that sizes a block of values
  uint32_t object = kNone; ///< for a struct passed by value, the Parameter object that holds it
  struct Field {
    uint64_t offset;
    std::string name; ///< with its path, such as "p.shape.rows"
    bool isPointer = false;
    bool isUnsigned = false;
  };
  std::vector<Field> fields;
};

/// Values of OpKind::Special. The three axes of each are consecutive.
enum class Special : uint8_t {
  ThreadX,
  ThreadY,
  ThreadZ,
  BlockDimX,
  BlockDimY,
  BlockDimZ,
  BlockX,
  BlockY,
  BlockZ,
  GridDimX,
  GridDimY,
  GridDimZ,
  ClusterX,
  ClusterY,
  ClusterZ,
  ClusterCountX,
  ClusterCountY,
  ClusterCountZ,
  BlockInClusterX,
  BlockInClusterY,
  BlockInClusterZ,
  ClusterDimX,
  ClusterDimY,
  ClusterDimZ,
  ClusterRank,
  ClusterSize,
  Lane, ///< in Triton, any index into a block of values: the operand is the length
  Warp,
  DynamicSharedSize,
  Clock,
};

enum class FloatOp : uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Min,
  Max,
  Negate,
  FromSigned,
  FromUnsigned,
  ToSigned,
  ToUnsigned,
  Resize,
  Equal,
  Less,
  LessEqual,
  Unordered,
};
enum class AtomicOp : uint8_t {
  Exchange,
  Add,
  Sub,
  And,
  Or,
  Xor,
  SMin,
  SMax,
  UMin,
  UMax,
  Increment,
  Decrement,
  CompareSwap,
  Other,
};
enum class ShuffleMode : uint8_t { Index, Up, Down, Butterfly };
enum class VoteMode : uint8_t { All, Any, Uniform, Ballot };
enum class BarrierMode : uint8_t { Sync, Arrive, And, Or, Count };
enum class Ordering : uint8_t { Plain, Relaxed, Acquire, Release, AcquireRelease };
enum class Scope : uint8_t { Block, Cluster, Device, System };
enum class FenceMode : uint8_t { Memory, AsyncProxy, MbarrierInit };
enum class CopyGroup : uint8_t { Ordinary, Bulk };
enum class Jump : uint8_t { Continue, Break };

/// Operands are in parentheses. Every value is one integer of `width` bits: floats are their bits, pointers
/// are 64-bit addresses, truth values have width 1, and vectors and structs have been taken apart.
enum class OpKind : uint8_t {
  Constant, ///< `immediate`, sign-extended; 0 or 1 at width 1
  Undefined,
  Argument,      ///< parameter number `immediate`
  Special,       ///< `mode` is a Special
  ObjectAddress, ///< of object number `immediate`
  Phi,           ///< one operand for each of the block's predecessors, in their order

  Add,
  Sub,
  Mul,
  UDiv,
  SDiv,
  URem,
  SRem,
  Shl,
  LShr,
  AShr,
  And,
  Or,
  Xor,
  SMin,
  SMax,
  UMin,
  UMax,
  MulHighUnsigned,
  MulHighSigned,
  Popcount,
  LeadingZeros,
  BitReverse,
  Eq,
  Ne,
  SLt,
  SLe,
  ULt,
  ULe,
  Select, ///< (condition, then, otherwise)
  ZExt,
  SExt,
  Trunc,
  PointerAdd, ///< (pointer, 64-bit index): pointer + index * `immediate` bytes
  InSpace,    ///< (pointer): whether it points into the Space `mode`
  MapToRank,  ///< (shared address, rank): the same place in another block of the cluster
  Float,      ///< `mode` is a FloatOp
  Opaque,     ///< a pure function of its operands, identified by `immediate`

  Load,   ///< (address) of `size` bytes, aligned to 2^`mode`; with width 0, only the footprint
  Store,  ///< (address, value) of `size` bytes, aligned to 2^`mode`; with no value, only the footprint
  Atomic, ///< (address, value[, value to compare]); `mode` is an AtomicOp; gives the old value
  Copy,   ///< (destination, source, bytes), both aligned to 2^`mode`
  Fill,   ///< (destination, byte, bytes)
  Fence,  ///< `mode` is a FenceMode

  Barrier,    ///< (id, threads or 0 for all[, predicate]); `mode` is a BarrierMode
  WarpSync,   ///< (mask)
  Shuffle,    ///< (mask, value, lane, clamp); `mode` is a ShuffleMode
  Vote,       ///< (mask, predicate); `mode` is a VoteMode
  MatchAny,   ///< (mask, value)
  WarpReduce, ///< (mask, value); `mode` is an AtomicOp
  Elect,      ///< (mask): true in one lane
  ActiveMask,
  ClusterArrive,
  ClusterWait,

  MbarrierInit,       ///< (address, count)
  MbarrierInvalidate, ///< (address)
  MbarrierArrive,     ///< (address, count, expected bytes); `mode` 1 drops the arrivals; gives a token
  MbarrierExpect,     ///< (address, bytes); negative bytes are a completion
  MbarrierWait,       ///< (address, token), or (address, parity) with `mode` 1; whether the phase is over
  AsyncCopy,          ///< (shared destination, source, bytes)
  AsyncCommit,        ///< `mode` is a CopyGroup
  AsyncWait,          ///< (groups that may stay pending); `mode` is a CopyGroup; `immediate` 1 commits first
  AsyncArrive, ///< (mbarrier): arrives once earlier copies land; `mode` 1 does not raise the count first
  BulkCopy,    ///< (destination, source, bytes or -1 if unknown, mbarrier or 0, multicast mask or 0)
  AsyncStore,  ///< (destination, mbarrier) of `size` bytes

  Assume,     ///< (condition): an assertion, an assumption, or the way round a trap
  JumpMark,   ///< a `continue` or `break` is being taken; `mode` is a Jump
  Unmodelled, ///< an effect that the model lacks; `immediate` indexes Kernel::notes
};

enum OpFlag : uint8_t {
  kSigned = 1, ///< arithmetic on a signed type
  kVolatile = 2,
  kPointer = 4, ///< the result is a pointer
  kFloat = 8,   ///< the result is floating-point data
  kCommutative = 16,
  kVectorPart = 32, ///< a later element of the same vector access as the access before it
  kAligned = 64,    ///< a barrier that all threads must reach at the same place, such as __syncthreads()
};

struct Op {
  OpKind kind = OpKind::Undefined;
  uint8_t width = 0; ///< 0 for no result
  uint8_t mode = 0;
  uint8_t flags = 0;
  Ordering ordering = Ordering::Plain;
  Scope scope = Scope::System;
  uint32_t size = 0;
  int64_t immediate = 0;
  llvm::SmallVector<OpId, 3> operands;
  BlockId block = kNone; ///< kNone for the first five kinds, which are available everywhere
  SiteId site = kNone;

  bool has(OpFlag flag) const { return (flags & flag) != 0; }
  template <class Mode>
  Mode as() const {
    return static_cast<Mode>(mode);
  }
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
  std::optional<std::array<uint32_t, 3>> clusterShape;
};

} // namespace warpcheck::model
