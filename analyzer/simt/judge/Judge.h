#pragma once

#include "analyzer/simt/judge/Divergences.h"

namespace warpcheck::simt {

/// Turns what one run shows into hazards.
///
/// A broken barrier would explain any race around it, so the accesses between the parting of the threads and
/// their next meeting are not compared; all before and after are. A broken protocol leaves no such point to
/// go on from.
class Judge final : public Observer {
public:
  Judge(const Context &context, Path &path, const Trace &trace)
      : context(context), path(path), trace(trace), divergences(context, path, trace) {}

  Ruling blockMet(const Warps &warps, uint32_t rank, llvm::ArrayRef<Arrival> arrivals) override;
  Ruling mismatched(const Mismatch &mismatch) override;
  Ruling violated(const Violation &violation, int64_t address) override;
  void intervalEnded() override;
  Ruling allExited() override;
  void runEnded(End end) override;

private:
  Ruling ruleOnProtocol(llvm::function_ref<Ruling()> judge);

  Ruling ruleOnMeeting(llvm::function_ref<Ruling()> judge);
  void compare(const Trace &accessed);
  void judgeMissedPhases(End end);

  const Context &context;
  Path &path;
  const Trace &trace;
  Divergences divergences;
  std::vector<std::pair<Violation, int64_t>>
      missedPhases;     ///< what they cost shows in what their warps go on to do
  bool stopped = false; ///< by a broken protocol
};

} // namespace warpcheck::simt
