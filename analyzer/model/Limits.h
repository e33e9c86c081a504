#pragma once

#include "analyzer/model/Reasons.h"

namespace warpcheck::model {

/// A number past which work is left out. Only the ledger can read it, so no code can stop at it unrecorded.
///
/// A constant that only turns a value into an unknown one is no Limit. An unknown value may be anything, so
/// it hides nothing, and a suspicion that rests on it becomes a gap.
class Limit {
public:
  constexpr Limit(Reason reason, uint64_t number, std::string_view what, const char *detail = "")
      : reason(reason), number(number), what(what), detail(detail) {}

  /// Its row in docs/bounds.md.
  std::string describe() const;

private:
  friend class Ledger;

  Reason reason;
  uint64_t number;
  std::string_view what;
  const char *detail; ///< of its entry; that of a cut loop has the number
};

namespace limits {

extern const Limit kSteps;
extern const Limit kStepsWhileJudging;
extern const Limit kStepsForOverruns;
extern const Limit kInstantiations;
extern const Limit kTrappingInstantiations;
extern const Limit kLaunches;
extern const Limit kOtherCalls;
extern const Limit kConstexprFlags;
extern const Limit kShapes;
extern const Limit kShapesSought;
extern const Limit kGoalsPerEdge;
extern const Limit kSplitsPerBranch;
extern const Limit kWholePaths;
extern const Limit kOpenIterations;
extern const Limit kDeepOpenIterations;
extern const Limit kCountedIterations;
extern const Limit kCertainIterations;
extern const Limit kRepeatingIterations;
extern const Limit kLeapOfOpenLoop;
extern const Limit kLeapOfCountedLoop;
extern const Limit kIterationsAfterLeap;
extern const Limit kSamplingsOfOneInterval;
extern const Limit kCandidatesPerSample;
extern const Limit kProbedPairs;
extern const Limit kProbesOfOnePair;
extern const Limit kThreadsPerProbe;
extern const Limit kBoundsQueries;
extern const Limit kCandidates;
extern const Limit kSliceWidenings;
extern const Limit kRoutes;
extern const Limit kSampledLaunches;
extern const Limit kGlobalAccesses;
extern const Limit kGlobalPairsOfLines;
extern const Limit kGlobalPairWork;
extern const Limit kTaintSteps;
extern const Limit kProofSteps;
extern const Limit kFirstProofSteps;
extern const Limit kProvedShapes;
extern const Limit kProvedInstantiations;
extern const Limit kLeads;

llvm::ArrayRef<const Limit *> all();

} // namespace limits

} // namespace warpcheck::model
