#pragma once

#include <cstdint>

namespace warpcheck::model {

enum class Space : uint8_t {
  Shared,
  Private,
  Parameter, ///< a struct argument; its contents come from the launch
  Global,    ///< a variable in device memory; pointer arguments have no object
  Constant,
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

/// The X member of the triple that `which` belongs to; itself if it has no axes.
constexpr Special xOf(Special which) {
  const auto number = static_cast<unsigned>(which);
  return which <= Special::ClusterDimZ ? static_cast<Special>(number - (number % 3)) : which;
}
constexpr unsigned axisOf(Special which) {
  return static_cast<unsigned>(which) - static_cast<unsigned>(xOf(which));
}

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

/// Operands are in parentheses, and their roles in OperationTable.h. Every value is one integer of `width`
/// bits: floats are their bits, pointers are 64-bit addresses, truth values have width 1, and vectors and
/// structs have been taken apart.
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
  kVectorPart = 32,   ///< a later element of the same vector access as the access before it
  kAligned = 64,      ///< a barrier that all threads must reach at the same place, such as __syncthreads()
  kSharedSpace = 128, ///< the instruction itself says that its Address is in shared memory
};

} // namespace warpcheck::model
