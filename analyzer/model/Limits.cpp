#include "analyzer/model/Limits.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::model {

std::string Limit::describe() const {
  return llvm::formatv("| {0} | {1:N} | `{2}` |", what, number, traitsOf(reason).id);
}

namespace limits {

using enum Reason;

const Limit kSteps{StepBudget, 20'000'000,
                   "Steps for one instantiation: operations of a warp, work on terms and memory, and the "
                   "solver's work. They take a few seconds. A pipeline of bulk copies or products gets three "
                   "times as many. `--budget` scales it."};
const Limit kStepsWhileJudging{StepBudget, 24'000'000,
                               "The same while accesses are being compared, so that a run which ends the "
                               "budget is still judged. `--budget` scales it."};
const Limit kStepsForOverruns{
    StepBudget, 4'000'000,
    "Steps for a run that is left only to find overruns, since races and barriers are proved. If it finds "
    "none by then, the entry gives way to `addresses-sampled`. `--budget` scales it."};
const Limit kInstantiations{
    InstantiationsDropped, 16,
    "Instantiations of one template that are run while they bring something new. `--budget` scales it."};
const Limit kTrappingInstantiations{
    InstantiationsDropped, 32,
    "Instantiations that turn out only to trap, before the search for others ends"};
const Limit kLaunches{LaunchesDropped, 64, "Different launches of one instantiation. `--budget` scales it."};
const Limit kOtherCalls{OwnLaunches, 4,
                        "Launches of one instantiation that a program with `main` does not make, but other "
                        "calls of its launchers would"};
const Limit kConstexprFlags{Unmodelled, 4, "Triton `constexpr` flags that decide the width of an index",
                            "a further constexpr flag that decides the width of an index"};
const Limit kShapes{ShapesSampled, 3,
                    "Block shapes that are run for one launch, once the kernel is no longer cheap"};
const Limit kShapesSought{ShapesSampled, 12, "Block shapes that are sought for one launch"};
const Limit kGoalsPerEdge{PathsSampled, 3, "Histories after which one outcome of a branch is sought"};
const Limit kSplitsPerBranch{PathsSampled, 3, "Ways in which one branch splits the threads"};
const Limit kWholePaths{PathsSampled, 48,
                        "Whole paths that are tried while the kernel is cheap, and the branches on each"};
const Limit kOpenIterations{
    LoopCut, 3, "Iterations of a loop that does not synchronize, and whose trip count is unknown"};
const Limit kDeepOpenIterations{LoopCut, 2, "The same from the third level of nesting"};
const Limit kCountedIterations{LoopCut, 128,
                               "Iterations that depend on the inputs, where a constant bounds such a loop"};
const Limit kCertainIterations{LoopCut, 2048,
                               "Iterations that every input reaches. If the counter still picks shared "
                               "addresses then, that is the gap `long-loop`."};
const Limit kRepeatingIterations{
    LoopCut, 1024, "Iterations of a whole nest, after which a loop ends once its shared addresses repeat"};
const Limit kLeapOfOpenLoop{LoopLeapt, 48, "Iterations of a synchronizing loop before it leaps"};
const Limit kLeapOfCountedLoop{LoopLeapt, 264, "The same where the code fixes the trip count"};
const Limit kIterationsAfterLeap{EndlessLoop, 65, "Iterations after a leap in which the loop has to end",
                                 "no way out of this loop was found"};
const Limit kSamplingsOfOneInterval{
    AddressesSampled, 2,
    "Times that a stretch between two barriers is sampled, before the run's own inputs have to do"};
const Limit kCandidatesPerSample{AddressesSampled, 8,
                                 "Overlaps of two operations that are examined under one sample"};
const Limit kProbedPairs{AddressesSampled, 24,
                         "Pairs of operations in one stretch for which the solver searches for a collision"};
const Limit kProbesOfOnePair{AddressesSampled, 4, "Stretches in which it does so for one pair"};
const Limit kThreadsPerProbe{AddressesSampled, 24, "Pairs of threads in each such search"};
const Limit kBoundsQueries{AddressesSampled, 8,
                           "Lanes of one access that the solver is asked to take out of bounds"};
const Limit kCandidates{Undecided, 2048, "Different conditions under which two operations might race",
                        "a race among so many pairs of threads"};
const Limit kSliceWidenings{
    Approximated, 4, "Times that a kernel is run again with more of its stored values computed", "race"};
const Limit kRoutes{OffsetsSampled, 4, "Different ways from one product to a global access"};
const Limit kSampledLaunches{
    LaunchesSampled, 4,
    "Launches of one instantiation that are searched for global races and unwritten reads"};
const Limit kGlobalAccesses{
    GlobalPairsSampled, 256,
    "Writes to global memory that are compared in one instantiation, and as many reads"};
const Limit kGlobalPairsOfLines{GlobalPairsSampled, 4,
                                "Pairs of global accesses that come of the same two places in the source"};
const Limit kGlobalPairWork{GlobalPairsSampled, 1'000'000,
                            "The solver's work on global races in one instantiation, about a tenth of a "
                            "second. `--budget` scales it."};
const Limit kTaintSteps{WritesUnfollowed, 3'000'000,
                        "Operations of single threads in the search for unwritten reads, in one "
                        "instantiation. `--budget` scales it."};
const Limit kProofSteps{
    ProofBudget, 6'000'000,
    "Steps for the proofs of one instantiation, and as many for the runs that follow their "
    "leads. `--budget` scales it."};
const Limit kFirstProofSteps{ProofBudget, 600'000,
                             "Steps of a proof before the kernel is run. It goes on afterwards only if the "
                             "kernel can still be proved. `--budget` scales it."};
const Limit kProvedShapes{ProofBudget, 64, "Block shapes of one launch that are proved"};
const Limit kProvedInstantiations{
    ProofBudget, 256,
    "Instantiations of one kernel that are proved besides those that are run. `--budget` scales it."};
const Limit kLeads{ProofBudget, 6, "Leads that are followed for one launch and block shape"};

llvm::ArrayRef<const Limit *> all() {
  static constexpr std::array kAll{&kSteps,
                                   &kStepsWhileJudging,
                                   &kStepsForOverruns,
                                   &kInstantiations,
                                   &kTrappingInstantiations,
                                   &kLaunches,
                                   &kOtherCalls,
                                   &kConstexprFlags,
                                   &kShapes,
                                   &kShapesSought,
                                   &kGoalsPerEdge,
                                   &kSplitsPerBranch,
                                   &kWholePaths,
                                   &kOpenIterations,
                                   &kDeepOpenIterations,
                                   &kCountedIterations,
                                   &kCertainIterations,
                                   &kRepeatingIterations,
                                   &kLeapOfOpenLoop,
                                   &kLeapOfCountedLoop,
                                   &kIterationsAfterLeap,
                                   &kSamplingsOfOneInterval,
                                   &kCandidatesPerSample,
                                   &kProbedPairs,
                                   &kProbesOfOnePair,
                                   &kThreadsPerProbe,
                                   &kBoundsQueries,
                                   &kCandidates,
                                   &kSliceWidenings,
                                   &kRoutes,
                                   &kSampledLaunches,
                                   &kGlobalAccesses,
                                   &kGlobalPairsOfLines,
                                   &kGlobalPairWork,
                                   &kTaintSteps,
                                   &kProofSteps,
                                   &kFirstProofSteps,
                                   &kProvedShapes,
                                   &kProvedInstantiations,
                                   &kLeads};
  return kAll;
}

} // namespace limits

} // namespace warpcheck::model
