#pragma once

#include "analyzer/simt/judge/Divergences.h"

namespace warpcheck::simt {

/// Turns what one run shows into hazards. After a broken barrier or protocol it judges nothing more, since
/// that fault would explain whatever else the run found.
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
  Ruling rule(llvm::function_ref<Ruling()> judge);

  const Context &context;
  Path &path;
  const Trace &trace;
  Divergences divergences;
  bool stopped = false;
};

} // namespace warpcheck::simt
