#pragma once

#include "analyzer/simt/exec/Warps.h"
#include "analyzer/simt/judge/Prover.h"

namespace warpcheck::simt {

/// Judges who meets whom at a barrier.
///
/// Threads that wait at different places, or at one place in different iterations, have parted at some
/// deciding branch since they were last together, and the trace has every such branch. Each thread's way
/// there is in the path condition, so the path's own inputs are the witness.
class Divergences {
public:
  Divergences(const Context &context, Path &path, const Trace &trace)
      : context(context), plan(context.plan), kernel(context.kernel), path(path), trace(trace) {}

  Ruling judgeMeeting(const Warps &warps, uint32_t rank, llvm::ArrayRef<Arrival> arrivals);
  Ruling judge(Mismatch mismatch);

  /// Whether threads have missed a barrier, and the block has not been whole since. Any race or further
  /// mismatch in that stretch may only be its consequence.
  bool areAdrift() const { return adrift; }
  void noteWhole() { adrift = false; }
  /// Whether the access came before its warp reached the branch at which the threads parted.
  bool precedesParting(const Access &access) const;

private:
  std::vector<Mismatch> mismatchesAmong(const Warps &warps, llvm::ArrayRef<Arrival> arrivals) const;
  void addSkips(llvm::ArrayRef<Warp> warps, Moment waiting, std::vector<Mismatch> &found) const;
  BlockId partingBranch(Moment waiting, Moment other) const;
  bool isUnder(BlockId branch, Moment moment) const;
  OpId jumpAt(BlockId branch, const Mismatch &mismatch) const;
  bool arePaired(BlockId branch, const Mismatch &mismatch) const;

  const Context &context;
  const Plan &plan;
  const model::Kernel &kernel;
  Path &path;
  const Trace &trace;
  bool adrift = false;
  BlockId parting = kNone;
  Time lastTogether = 0; ///< when all threads last met at one and the same barrier
};

} // namespace warpcheck::simt
