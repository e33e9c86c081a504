#pragma once

#include "analyzer/model/Ledger.h"

#include <llvm/ADT/ArrayRef.h>

#include <string_view>

namespace warpcheck::model {

enum class Reason : uint8_t {
  // Assumptions
  GivenFact,
  GivenBlock,
  NoLaunch,
  OwnLaunches,
  DeadLaunch,
  BlockAssumed,
  ClusterAssumed,
  PositiveSizes,
  PowerOfTwo,
  AlignedSizes,
  SeparateBuffers,
  NoWrap,
  SteadyGlobal,
  LargeStride,
  IndexTrusted,
  OwnRow,
  DistinctIndices,
  TrapsAvoided,
  ExactDivision,
  ReservedMemory,
  SmallOffset,
  CallersAlike,
  StandIn,
  ClusterInStep,
  CopySizeInferred,
  BytesUncounted,
  GivenDescriptor,
  UnknownPredecessor,
  HandedOver,
  ProtocolByForm,
  // Bounds
  ChecksOff,
  InstantiationsSampled,
  ShapesSampled,
  PathsSampled,
  ValuesPinned,
  LoopCut,
  LoopLeapt,
  AddressesSampled,
  ValuesSampled,
  OffsetsSampled,
  TensorSize,
  ShapeOpen,
  SizesSampled,
  GlobalUnfollowed,
  GlobalPairsSampled,
  LaunchesSampled,
  WritesSampled,
  WritesUnfollowed,
  StoppedAtFinding,
  StateSampled,
  LeadOpen,
  BeyondProof,
  ProofBudget,
  // Gaps
  DoesNotCompile,
  MissingHeader,
  LostLaunch,
  Unfinished,
  NoModel,
  BuiltAtRunTime,
  NeverInstantiated,
  OnlyTraps,
  NoCheck,
  Contradiction,
  HiddenStop,
  Unmodelled,
  UntracedPointer,
  EscapedPointer,
  StepBudget,
  InstantiationsDropped,
  LaunchesDropped,
  NoShapeFits,
  ShapeDependent,
  EndlessLoop,
  LongLoop,
  Unreached,
  Approximated,
  Undecided,
};

enum class Weight : uint8_t {
  Assumption, ///< taken for granted of the inputs or the author
  Bound,      ///< a stated limit on how far the kernel was explored
  Gap,        ///< something was not looked at, or not settled; only this keeps a kernel from `checked`
};

struct ReasonTraits {
  Reason reason;
  std::string_view id; ///< in SARIF and the docs; it never changes
  Weight weight;
  const char *message;          ///< `{0}` is the entry's detail
  std::string_view explanation; ///< of a gap, what to do about it
};

/// The one table that weighs reasons. It feeds the verdict, the reports and docs/bounds.md.
llvm::ArrayRef<ReasonTraits> allReasons();
const ReasonTraits &traitsOf(Reason reason);
const char *nameOf(Weight weight);

/// As in "loop cut after 3".
std::string messageOf(const Entry &entry);

} // namespace warpcheck::model
