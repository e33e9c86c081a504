#include "analyzer/model/Reasons.h"

#include <llvm/ADT/StringRef.h>

#include <array>

namespace warpcheck::model {
namespace {

using enum Reason;

// Among gaps, those that explain the most come first, since a report shows the first few.
constexpr auto kReasons = std::to_array<ReasonTraits>({
    {GivenFact, "given-fact", Weight::Assumption, "assumed as given: {0}",
     "A fact from `--assume` applies to the kernel."},
    {GivenBlock, "given-block", Weight::Assumption, "block {0} as given",
     "`--block` replaces the shapes of the launches."},
    {NoLaunch, "no-launch", Weight::Assumption, "no launch is in sight",
     "The grid and the arguments may be anything."},
    {OwnLaunches, "own-launches", Weight::Assumption, "only the launches in sight count",
     "Another unit may launch it otherwise; see [Launches](#launches). Host arithmetic is taken not to "
     "overflow, calls of the CUDA runtime to succeed, and a device to have at most 256 processors. In Triton "
     "that is 512, and tensors are dense unless they are sliced in sight."},
    {DeadLaunch, "dead-launch", Weight::Assumption, "a launch seems never to happen",
     "The host code does not reach it, or its conditions contradict each other or `--assume`."},
    {BlockAssumed, "block-assumed", Weight::Assumption, "block {0} assumed",
     "No launch fixes the shape; see [Block shapes](#block-shapes)."},
    {ClusterAssumed, "cluster-assumed", Weight::Assumption, "clusters of two blocks assumed",
     "The kernel uses its cluster, and nothing gives the size."},
    {PositiveSizes, "positive-sizes", Weight::Assumption, "integer arguments are positive",
     "Unless the kernel compares them with zero or below, or `--assume` says otherwise."},
    {PowerOfTwo, "power-of-two", Weight::Assumption, "'{0}' is a power of two",
     "It is used as in `i & (size - 1)`."},
    {AlignedSizes, "aligned-sizes", Weight::Assumption, "sizes keep accesses aligned",
     "Sizes in a shared address leave each access aligned as its type demands. Rows that are read as vectors "
     "hold whole vectors, unless the kernel has a path for other lengths."},
    {SeparateBuffers, "separate-buffers", Weight::Assumption, "pointer arguments do not overlap",
     "Unless a launch passes one twice. Nor are they null, unless the kernel tests for it."},
    {NoWrap, "no-wrap", Weight::Assumption, "indices and sizes do not wrap",
     "[`stride-overflow`](checks/stride-overflow.md) checks offsets into global memory."},
    {SteadyGlobal, "steady-global", Weight::Assumption, "global memory is steady between barriers",
     "It is arbitrary, and the same for all threads unless it is read as volatile or atomically. An atomic "
     "that only reads the block's own slot, outside a loop, is steady too."},
    {LargeStride, "large-stride", Weight::Assumption, "a stride keeps threads apart",
     "An argument that only spaces out shared addresses is large enough for the writes, and for the parts of "
     "dynamic shared memory."},
    {IndexTrusted, "index-trusted", Weight::Assumption, "an index that arguments or data limit is in bounds",
     "A kernel may require `n <= 64` of its callers without saying so. The same holds where the size of "
     "dynamic shared memory is not known. A limit that the code states is "
     "[checked](checks/shared-bounds.md)."},
    {OwnRow, "own-row", Weight::Assumption, "a loaded index stays within its thread's row",
     "As the label does in `counts[threadIdx.x * labels + label]`."},
    {DistinctIndices, "distinct-indices", Weight::Assumption, "loaded indices differ where they have to",
     "A shared race that needs two of them to be equal, as no permutation has them, is a note. A global one "
     "is not reported."},
    {TrapsAvoided, "traps-avoided", Weight::Assumption, "assertions hold",
     "Traps are not reached. An instantiation that only traps is passed over."},
    {ExactDivision, "exact-division", Weight::Assumption, "a multiplier and a shift stand for a division",
     "The host derived them correctly for `(__umulhi(n, m) + n) >> s`."},
    {ReservedMemory, "reserved-memory", Weight::Assumption,
     "the toolkit's reserved shared memory is used correctly", "It starts as zeros, and is not judged."},
    {SmallOffset, "small-offset", Weight::Assumption, "an offset is taken to stay small",
     "It moves within a row or a side table, nothing shows that its index is large, or it is a hash, which "
     "is "
     "meant to wrap; see "
     "[`stride-overflow`](checks/stride-overflow.md)."},
    {CallersAlike, "callers-alike", Weight::Assumption, "callers out of sight are like those in the unit",
     "Those reach a wrap only with a very long row, or after a size on the host has wrapped, so it is a "
     "note."},
    {StandIn, "stand-in", Weight::Assumption, "a stand-in for the headers of {0}",
     "They were not found; see [Extensions](extensions.md)."},
    {ClusterInStep, "cluster-in-step", Weight::Assumption, "the blocks of a cluster branch alike",
     "In a pipeline, where a size or a schedule decides that the host was not seen to compute."},
    {CopySizeInferred, "copy-size-inferred", Weight::Assumption,
     "a tensor copy fills the room up to the next buffer",
     "Its map was not seen to be encoded; see [Tensor copies](hopper.md#tensor-copies)."},
    {BytesUncounted, "bytes-uncounted", Weight::Assumption, "an mbarrier expects as many bytes as it gets",
     "The size of a tensor copy, or the count that is expected, is not known."},
    {GivenDescriptor, "given-descriptor", Weight::Assumption, "a matrix descriptor is the caller's",
     "It names no shared memory that the kernel writes, and its product takes the fewest columns."},
    {UnknownPredecessor, "unknown-predecessor", Weight::Assumption,
     "the kernel before it leaves alone what it touches before its wait",
     "That kernel is out of sight; see [`dependent-launch`](checks/dependent-launch.md)."},
    {HandedOver, "handed-over", Weight::Assumption, "a flag, a lock or a grid barrier orders global accesses",
     "One of them follows a wait. [`torn-publication`](checks/torn-publication.md) checks the protocols that "
     "it knows."},
    {ProtocolByForm, "protocol-by-form", Weight::Assumption, "flags and payloads are told by their form",
     "What fits no protocol that the rule knows is not judged; see its "
     "[limits](checks/torn-publication.md#limits)."},
    {ChecksOff, "checks-off", Weight::Bound, "not looked for: {0}", "The settings turn these rules off."},
    {InstantiationsSampled, "instantiations-sampled", Weight::Bound, "{0} instantiations",
     "The others have no barrier, use of shared memory or block shape that these lack. Each combination of "
     "flags that changes those, a jump or an index is run, and so is all of a small kernel that shares "
     "memory, up to the limit on instantiations. `--all-instantiations` runs all."},
    {ShapesSampled, "shapes-sampled", Weight::Bound, "some of the possible block shapes",
     "See [Block shapes](#block-shapes)."},
    {PathsSampled, "paths-sampled", Weight::Bound, "some combinations of branches", "See [Paths](#paths)."},
    {ValuesPinned, "values-pinned", Weight::Bound, "two values of a mask, count or size",
     "It depends on the inputs, and has to be concrete."},
    {LoopCut, "loop-cut", Weight::Bound, "loop cut after {0}", "See [Loops](#loops)."},
    {LoopLeapt, "loop-leapt", Weight::Bound, "the middle of a long loop is left out",
     "Its counters leap to near the end."},
    {AddressesSampled, "addresses-sampled", Weight::Bound, "addresses compared under sample inputs",
     "See [Addresses](#addresses)."},
    {ValuesSampled, "values-sampled", Weight::Bound, "stored values compared under sample inputs",
     "Whether two threads store the same result of a long computation is beyond the solver."},
    {OffsetsSampled, "offsets-sampled", Weight::Bound, "an offset is followed only in part",
     "Some of its routes to an access are left out, or it rests on a value that is not followed, such as a "
     "loop variable with no fixed step."},
    {TensorSize, "tensor-size", Weight::Bound, "tensors within max-tensor-bytes",
     "An offset would wrap only in a larger one."},
    {ShapeOpen, "shape-open", Weight::Bound, "an offset wraps, perhaps also at a usual shape",
     "The solver could not tell, so the wrap is only a note. `--budget` gives it more time."},
    {SizesSampled, "sizes-sampled", Weight::Bound, "global accesses compared under sample sizes",
     "A race that some choice of sizes or strides avoids is not reported; see "
     "[`global-race`](checks/global-race.md)."},
    {GlobalUnfollowed, "global-unfollowed", Weight::Bound,
     "a global access is compared with others in part or not at all",
     "It is asynchronous, or its address or guard comes from another thread, from a float, or from a loop "
     "variable with no fixed step."},
    {GlobalPairsSampled, "global-pairs-sampled", Weight::Bound, "some pairs of global accesses",
     "Each pair of source lines has its turn before any has another."},
    {LaunchesSampled, "launches-sampled", Weight::Bound,
     "some launches are searched for global races and unwritten reads",
     "The others are still run for the other rules."},
    {WritesSampled, "writes-sampled", Weight::Bound, "unwritten shared memory sought under sample inputs",
     "See [`uninitialized-shared`](checks/uninitialized-shared.md)."},
    {WritesUnfollowed, "writes-unfollowed", Weight::Bound,
     "shared memory is taken to be written from here on",
     "Data decides what is written or used, part of a word is set, another finding explains it, or the "
     "search for unwritten reads cannot go on."},
    {StoppedAtFinding, "stopped-at-finding", Weight::Bound,
     "some accesses near the {0} finding are not judged",
     "A broken barrier or protocol would explain any race among them."},
    {StateSampled, "state-sampled", Weight::Bound, "one {0} is run",
     "The order in which threads come to an atomic, or where a buffer lies, bears on a shared address or a "
     "branch."},
    {LeadOpen, "lead-open", Weight::Bound, "a possible {0} is neither confirmed nor ruled out",
     "The [proof](proofs.md) fails there, and no run shows a fault."},
    {BeyondProof, "beyond-proof", Weight::Bound, "no proof is tried for {0}",
     "See [Proofs](proofs.md#limits)."},
    {ProofBudget, "proof-budget", Weight::Bound, "the proof was given up",
     "It takes too many steps, block shapes or instantiations."},
    {DoesNotCompile, "does-not-compile", Weight::Gap, "{0}",
     "mend the compiler's errors, or give the flags that the build uses (-p)"},
    {MissingHeader, "missing-header", Weight::Gap, "'{0}' was not found",
     "install it, or give its folder with -I after --"},
    {LostLaunch, "lost-launch", Weight::Gap, "a function that does not compile may launch it",
     "mend the compiler's errors there, or give the headers that it needs"},
    {Unfinished, "unfinished", Weight::Gap, "its analysis did not finish",
     "raise --time-limit or --memory-limit, or lower --budget"},
    {NoModel, "no-model", Weight::Gap, "{0}", "review it yourself; a setting cannot help"},
    {BuiltAtRunTime, "built-at-run-time", Weight::Gap, "its source is a string that is built at run time",
     "hand the compiler a plain string with -D options, or analyse the generated text as a .cu file"},
    {NeverInstantiated, "never-instantiated", Weight::Gap,
     "never instantiated; give --instantiate '{0}<...>' with its template arguments",
     "name an instantiation with --instantiate, or analyse a unit that launches it"},
    {OnlyTraps, "only-traps", Weight::Gap, "it only traps on this architecture, as far as it was tried",
     "give the architecture that it is written for with --arch"},
    {NoCheck, "no-check", Weight::Gap, "no enabled check applies to it",
     "turn stride-overflow on; it is the only check for Triton"},
    {Contradiction, "contradiction", Weight::Gap, "the assumptions cannot hold: {0}", "correct --assume"},
    {HiddenStop, "hidden-stop", Weight::Gap, "what follows a suppressed {0} finding is not judged",
     "mend that finding, or review the accesses around it yourself"},
    {Unmodelled, "unmodelled", Weight::Gap, "{0} is not modelled",
     "review what it does to memory yourself; for a call, put the callee's definition into the unit"},
    {UntracedPointer, "untraced-pointer", Weight::Gap, "a pointer could not be traced to its shared object",
     "derive the address from a __shared__ variable in the kernel itself"},
    {EscapedPointer, "escaped-pointer", Weight::Gap, "a pointer to shared memory is stored in global memory",
     "review its uses yourself, or keep it in a local or shared variable"},
    {StepBudget, "step-budget", Weight::Gap, "the step budget ran out",
     "raise --budget, or narrow the inputs with --block and --assume"},
    {InstantiationsDropped, "instantiations-dropped", Weight::Gap,
     "some barriers, shared accesses or block shapes are only in instantiations that were not run",
     "give --all-instantiations, or raise --budget"},
    {LaunchesDropped, "launches-dropped", Weight::Gap, "it has too many different launches to run them all",
     "raise --budget"},
    {NoShapeFits, "no-shape-fits", Weight::Gap, "no block shape that was guessed fits it",
     "give its shape with --block"},
    {ShapeDependent, "shape-dependent", Weight::Gap,
     "it has a fault under some of the block shapes that were guessed", "give its shape with --block"},
    {EndlessLoop, "endless-loop", Weight::Gap, "{0}",
     "review the loop yourself, or bound its trip count with --assume"},
    {LongLoop, "long-loop", Weight::Gap, "a loop is known to go on for longer than it was run",
     "review its later iterations yourself"},
    {Unreached, "unreached", Weight::Gap, "no run reached an access or barrier that may be reachable",
     "review that code yourself; it needs more iterations or other branches than were run"},
    {Approximated, "approximated", Weight::Gap,
     "a possible {0} depends on a value that was only approximated",
     "review that place yourself, or fix the sizes that it depends on with --assume"},
    {Undecided, "undecided", Weight::Gap, "the solver could not decide {0}",
     "raise --budget, or narrow the inputs with --assume"},
});

consteval bool hasARowForEachReason() {
  for (size_t index = 0; index < kReasons.size(); ++index)
    if (static_cast<size_t>(kReasons[index].reason) != index)
      return false;
  return kReasons.back().reason == Undecided;
}
static_assert(hasARowForEachReason(), "the rows follow Reason, whose last member is Undecided");

} // namespace

llvm::ArrayRef<ReasonTraits> allReasons() { return kReasons; }

const ReasonTraits &traitsOf(Reason reason) { return kReasons.at(static_cast<size_t>(reason)); }

const char *nameOf(Weight weight) {
  return weight == Weight::Assumption ? "assumption" : weight == Weight::Bound ? "bound" : "gap";
}

std::string messageOf(const Entry &entry) {
  const auto [before, after] = llvm::StringRef(traitsOf(entry.reason).message).split("{0}");
  return before.str() + entry.detail + after.str();
}

} // namespace warpcheck::model
