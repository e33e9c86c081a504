#pragma once

#include <cstdint>

namespace warpcheck::model {

enum class Space : uint8_t {
  Shared,
  Private,
  Parameter, ///< a struct argument; its contents come from the launch
  Global,    ///< a variable in device memory; pointer arguments have no object
  Constant,
  Tensor, ///< tensor memory, which only its own operations reach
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
enum class FenceMode : uint8_t {
  Memory,
  AsyncProxy,
  MbarrierInit,
  Accumulators,    ///< wgmma.fence
  AfterThreadSync, ///< tcgen05.fence::after_thread_sync
};
enum class CopyGroup : uint8_t { Ordinary, Bulk, Products, TensorLoads, TensorStores };
enum class BulkMode : uint8_t { Linear, TensorLoad, TensorStore };
enum class MatrixOperand : uint8_t { WarpgroupA, WarpgroupB, TensorA, TensorB };
enum class TensorUse : uint8_t { Load, Store, Accumulator, Operand, Copy };
enum class Allocation : uint8_t { Allocate, Free, Relinquish };

/// Bits in the `immediate` of an operation with an effect.
enum Variant : uint16_t {
  kCommitsFirst = 1,     ///< a wait for copies closes the open group
  kSourceOnly = 2,       ///< it waits only until the copies have read their source
  kMustNotComplete = 4,  ///< an arrival with .noComplete
  kMeetsAnywhere = 8,    ///< the author chose a barrier that may be met from different places
  kOwnBlockOnly = 16,    ///< a test for shared memory that a peer's fails
  kNonCoherent = 32,     ///< a load through the read-only cache
  kForPair = 64,         ///< cta_group::2
  kHalfWarp = 128,       ///< 16 lanes of tensor memory, not 32
  kSpreadsColumns = 256, ///< a weight-stationary product: fewer rows take fewer columns
};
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
  WholeWarp, ///< the instruction that follows is undefined unless all lanes run it
  WarpMeet,  ///< (mask): waits for the lanes, and orders nothing
  ClusterArrive,
  ClusterWait,

  MbarrierInit,       ///< (address, count)
  MbarrierInvalidate, ///< (address)
  MbarrierArrive,     ///< (address, count, expected bytes); `mode` 1 drops the arrivals; gives a token
  MbarrierExpect,     ///< (address, bytes); negative bytes are a completion
  MbarrierWait,       ///< (address, token), or (address, parity) with `mode` 1; whether the phase is over
  AsyncCopy,          ///< (shared destination, source, bytes[, bytes that are not filled with zeros])
  AsyncCommit,        ///< `mode` is a CopyGroup
  AsyncWait,          ///< (groups that may stay pending); `mode` is a CopyGroup
  AsyncArrive, ///< (mbarrier): arrives once earlier copies land; `mode` 1 does not raise the count first
  /// (destination, source, bytes, mbarrier or 0, multicast mask or 0); `mode` is a BulkMode. The global side
  /// of a tensor copy is its map, and its bytes are minus the number of boxes.
  BulkCopy,
  AsyncStore, ///< (destination, mbarrier) of `size` bytes

  /// (descriptor, shape in the bits of tcgen05's instruction descriptor, bytes of an element); `mode` is a
  /// MatrixOperand, whose rows have `size` bytes. Gives data.
  MatrixRead,
  TensorAccess,     ///< (tensor memory address[, shape]) of `size` columns; `mode` is a TensorUse; gives data
  TensorAllocation, ///< (columns[, address to free]); `mode` is an Allocation; gives the address
  TensorCommit,     ///< (mbarrier, multicast mask or 0): arrives once the thread's products are done
  GridWait,         ///< for the kernels that this one depends on
  GridTrigger,      ///< lets the kernels that depend on this one start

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
