#pragma once

#include "analyzer/model/OperationKinds.h"

#include <array>
#include <string_view>

namespace warpcheck::model {

/// What an operand is for.
enum class Role : uint8_t {
  None,
  Input,
  Left,
  Right,
  Condition,
  Then,
  Otherwise,
  Base,
  Index,
  Rank,
  Length,
  Address, ///< of a copy, its destination
  Source,
  Value, ///< what is stored, or what a thread brings to a collective
  Expected,
  Bytes,
  Id,
  Threads,
  Mask,
  Lane,
  Clamp,
  Mbarrier,
  Count,
  Phase,
  Descriptor,
  Dimensions,
};

/// What the analyses may ask of a kind of operation. None may ask for its place in the enumeration.
enum Effect : uint32_t {
  kPure = 1 << 0,      ///< the result follows from the operands and the launch, and nothing else happens
  kLeaf = 1 << 1,      ///< needs no place in a block
  kVariadic = 1 << 2,  ///< takes any number of operands, which have no roles
  kInteger = 1 << 3,   ///< integer arithmetic, logic, a choice or a cast
  kManyToOne = 1 << 4, ///< ordinary, different operands often give one result
  kDivides = 1 << 5,
  kShifts = 1 << 6,
  kClamps = 1 << 7,
  kCompares = 1 << 8,
  kInequality = 1 << 9,
  kCasts = 1 << 10,
  kReads = 1 << 11,        ///< its Source if it has one, or else its Address
  kWrites = 1 << 12,       ///< its Address
  kDirectAccess = 1 << 13, ///< an access that is over when the thread goes on
  kScalarAccess = 1 << 14, ///< the same, of `size` bytes at one address
  kSynchronizes =
      1 << 15,       ///< makes threads wait for each other, or must be reached by a definite set of them
  kOrders = 1 << 16, ///< orders one thread's accesses before another's
  kMeets = 1 << 17,  ///< threads of a block meet, and may exchange values
  kWarpCollective = 1 << 18, ///< the lanes of its Mask do it together
  kUsesMbarrier = 1 << 19,
};

inline constexpr size_t kMostRoles = 5;

struct OperationTraits {
  OpKind kind;
  std::string_view name;
  uint32_t effects;
  uint8_t fewestOperands; ///< later roles are optional
  std::array<Role, kMostRoles> roles{};
  std::string_view modes; ///< the names of its modes, in order; empty if `mode` is a plain number
};

namespace table {

using enum Role;

inline constexpr uint32_t kIntegerResult = kPure | kInteger;
inline constexpr uint32_t kLossy = kIntegerResult | kManyToOne;
inline constexpr uint32_t kWarpMeeting = kSynchronizes | kMeets | kWarpCollective;
inline constexpr uint32_t kOnMbarrier = kSynchronizes | kUsesMbarrier;

inline constexpr std::string_view kSpaces = "shared private parameter global constant tensor";
inline constexpr std::string_view kSpecials =
    "thread_x thread_y thread_z block_dim_x block_dim_y block_dim_z block_x block_y block_z grid_dim_x "
    "grid_dim_y grid_dim_z cluster_x cluster_y cluster_z cluster_count_x cluster_count_y cluster_count_z "
    "block_in_cluster_x block_in_cluster_y block_in_cluster_z cluster_dim_x cluster_dim_y cluster_dim_z "
    "cluster_rank cluster_size lane warp dynamic_shared_size clock";
inline constexpr std::string_view kFloatOps = "add sub mul div min max negate from_signed from_unsigned "
                                              "to_signed to_unsigned resize equal less less_equal unordered";
inline constexpr std::string_view kAtomicOps =
    "exchange add sub and or xor smin smax umin umax increment decrement compare_swap other";
inline constexpr std::string_view kCopyGroups = "ordinary bulk products tensor_loads tensor_stores";

inline constexpr auto kRows = std::to_array<OperationTraits>({
    {OpKind::Constant, "constant", kPure | kLeaf, 0},
    {OpKind::Undefined, "undefined", kPure | kLeaf, 0},
    {OpKind::Argument, "argument", kPure | kLeaf, 0},
    {OpKind::Special, "special", kPure | kLeaf, 0, {Length}, kSpecials},
    {OpKind::ObjectAddress, "object_address", kPure | kLeaf, 0},
    {OpKind::Phi, "phi", kPure | kVariadic, 1},
    {OpKind::Add, "add", kIntegerResult, 2, {Left, Right}},
    {OpKind::Sub, "sub", kIntegerResult, 2, {Left, Right}},
    {OpKind::Mul, "mul", kIntegerResult, 2, {Left, Right}},
    {OpKind::UDiv, "udiv", kLossy | kDivides, 2, {Left, Right}},
    {OpKind::SDiv, "sdiv", kLossy | kDivides, 2, {Left, Right}},
    {OpKind::URem, "urem", kLossy | kDivides, 2, {Left, Right}},
    {OpKind::SRem, "srem", kLossy | kDivides, 2, {Left, Right}},
    {OpKind::Shl, "shl", kIntegerResult | kShifts, 2, {Left, Right}},
    {OpKind::LShr, "lshr", kLossy | kShifts, 2, {Left, Right}},
    {OpKind::AShr, "ashr", kLossy | kShifts, 2, {Left, Right}},
    {OpKind::And, "and", kLossy, 2, {Left, Right}},
    {OpKind::Or, "or", kLossy, 2, {Left, Right}},
    {OpKind::Xor, "xor", kLossy, 2, {Left, Right}},
    {OpKind::SMin, "smin", kLossy | kClamps, 2, {Left, Right}},
    {OpKind::SMax, "smax", kLossy | kClamps, 2, {Left, Right}},
    {OpKind::UMin, "umin", kLossy | kClamps, 2, {Left, Right}},
    {OpKind::UMax, "umax", kLossy | kClamps, 2, {Left, Right}},
    {OpKind::MulHighUnsigned, "mul_high_unsigned", kLossy, 2, {Left, Right}},
    {OpKind::MulHighSigned, "mul_high_signed", kLossy, 2, {Left, Right}},
    {OpKind::Popcount, "popcount", kLossy, 1, {Input}},
    {OpKind::LeadingZeros, "leading_zeros", kLossy, 1, {Input}},
    {OpKind::BitReverse, "bit_reverse", kLossy, 1, {Input}},
    {OpKind::Eq, "eq", kLossy | kCompares, 2, {Left, Right}},
    {OpKind::Ne, "ne", kLossy | kCompares, 2, {Left, Right}},
    {OpKind::SLt, "slt", kLossy | kCompares | kInequality, 2, {Left, Right}},
    {OpKind::SLe, "sle", kLossy | kCompares | kInequality, 2, {Left, Right}},
    {OpKind::ULt, "ult", kLossy | kCompares | kInequality, 2, {Left, Right}},
    {OpKind::ULe, "ule", kLossy | kCompares | kInequality, 2, {Left, Right}},
    {OpKind::Select, "select", kLossy, 3, {Condition, Then, Otherwise}},
    {OpKind::ZExt, "zext", kIntegerResult | kCasts, 1, {Input}},
    {OpKind::SExt, "sext", kIntegerResult | kCasts, 1, {Input}},
    {OpKind::Trunc, "trunc", kIntegerResult | kCasts, 1, {Input}},
    {OpKind::PointerAdd, "pointer_add", kPure, 2, {Base, Index}},
    {OpKind::InSpace, "in_space", kPure, 1, {Input}, kSpaces},
    {OpKind::MapToRank, "map_to_rank", kPure, 2, {Base, Rank}},
    {OpKind::Float, "float", kPure, 1, {Left, Right}, kFloatOps},
    {OpKind::Opaque, "opaque", kPure | kVariadic, 0},
    {OpKind::Load, "load", kScalarAccess | kDirectAccess | kReads, 1, {Address}},
    {OpKind::Store, "store", kScalarAccess | kDirectAccess | kWrites, 1, {Address, Value}},
    {OpKind::Atomic,
     "atomic",
     kScalarAccess | kDirectAccess | kReads | kWrites,
     2,
     {Address, Value, Expected},
     kAtomicOps},
    {OpKind::Copy, "copy", kDirectAccess | kReads | kWrites, 3, {Address, Source, Bytes}},
    {OpKind::Fill, "fill", kDirectAccess | kWrites, 3, {Address, Value, Bytes}},
    {OpKind::Fence, "fence", 0, 0, {}, "memory async_proxy mbarrier_init accumulators after_thread_sync"},
    {OpKind::Barrier,
     "barrier",
     kSynchronizes | kMeets | kOrders,
     2,
     {Id, Threads, Value},
     "sync arrive and or count"},
    {OpKind::WarpSync, "warp_sync", kWarpMeeting | kOrders, 1, {Mask}},
    {OpKind::Shuffle, "shuffle", kWarpMeeting, 4, {Mask, Value, Lane, Clamp}, "index up down butterfly"},
    {OpKind::Vote, "vote", kWarpMeeting, 2, {Mask, Value}, "all any uniform ballot"},
    {OpKind::MatchAny, "match_any", kWarpMeeting, 2, {Mask, Value}},
    {OpKind::WarpReduce, "warp_reduce", kWarpMeeting, 2, {Mask, Value}, kAtomicOps},
    {OpKind::Elect, "elect", kSynchronizes | kWarpCollective, 1, {Mask}},
    {OpKind::ActiveMask, "active_mask", kSynchronizes, 0},
    {OpKind::WholeWarp, "whole_warp", 0, 0},
    {OpKind::WarpMeet, "warp_meet", kSynchronizes | kWarpCollective, 1, {Mask}},
    {OpKind::ClusterArrive, "cluster_arrive", kSynchronizes, 0},
    {OpKind::ClusterWait, "cluster_wait", kSynchronizes | kOrders, 0},
    {OpKind::MbarrierInit, "mbarrier_init", kOnMbarrier, 2, {Mbarrier, Count}},
    {OpKind::MbarrierInvalidate, "mbarrier_invalidate", kOnMbarrier, 1, {Mbarrier}},
    {OpKind::MbarrierArrive, "mbarrier_arrive", kOnMbarrier, 3, {Mbarrier, Count, Bytes}, "keep drop"},
    {OpKind::MbarrierExpect, "mbarrier_expect", kOnMbarrier, 2, {Mbarrier, Bytes}},
    {OpKind::MbarrierWait, "mbarrier_wait", kOnMbarrier | kOrders, 2, {Mbarrier, Phase}, "token parity"},
    {OpKind::AsyncCopy, "async_copy", kReads | kWrites, 3, {Address, Source, Bytes, Value}},
    {OpKind::AsyncCommit, "async_commit", kSynchronizes, 0, {}, kCopyGroups},
    {OpKind::AsyncWait, "async_wait", kSynchronizes, 1, {Count}, kCopyGroups},
    {OpKind::AsyncArrive, "async_arrive", kOnMbarrier, 1, {Mbarrier}, "inc noinc"},
    {OpKind::BulkCopy,
     "bulk_copy",
     kOnMbarrier | kReads | kWrites,
     5,
     {Address, Source, Bytes, Mbarrier, Mask},
     "linear tensor_load tensor_store"},
    {OpKind::AsyncStore, "async_store", kOnMbarrier | kWrites, 2, {Address, Mbarrier}},
    {OpKind::MatrixRead,
     "matrix_read",
     kSynchronizes,
     3,
     {Descriptor, Dimensions, Bytes},
     "warpgroup_a warpgroup_b tensor_a tensor_b"},
    {OpKind::TensorAccess,
     "tensor_access",
     kSynchronizes,
     1,
     {Index, Dimensions},
     "load store accumulator operand copy"},
    {OpKind::TensorAllocation,
     "tensor_allocation",
     kSynchronizes,
     1,
     {Count, Index},
     "allocate free relinquish"},
    {OpKind::TensorCommit, "tensor_commit", kOnMbarrier, 2, {Mbarrier, Mask}},
    {OpKind::GridWait, "grid_wait", 0, 0},
    {OpKind::GridTrigger, "grid_trigger", 0, 0},
    {OpKind::Assume, "assume", 0, 1, {Condition}},
    {OpKind::JumpMark, "jump_mark", 0, 0, {}, "continue break"},
    {OpKind::Unmodelled, "unmodelled", 0, 0},
});

consteval bool hasARowForEachKind() {
  for (size_t index = 0; index < kRows.size(); ++index)
    if (static_cast<size_t>(kRows[index].kind) != index)
      return false;
  return kRows.back().kind == OpKind::Unmodelled;
}
static_assert(hasARowForEachKind(), "the rows follow OpKind, whose last member is Unmodelled");

} // namespace table

constexpr const OperationTraits &traitsOf(OpKind kind) { return table::kRows[static_cast<size_t>(kind)]; }

/// Whether the kind has any of these effects.
constexpr bool is(OpKind kind, uint32_t effects) { return (traitsOf(kind).effects & effects) != 0; }

} // namespace warpcheck::model
