#pragma once

#include "analyzer/model/Options.h"
#include "analyzer/unwritten/Thread.h"

namespace warpcheck::unwritten {

/// A value that no thread wrote, and where it does harm.
struct Leak {
  UnwrittenRead read;
  Use use;
  Inputs inputs;
  std::optional<std::pair<Moment, int64_t>> writeBefore; ///< see Memory::writeBefore()
  uint32_t exitedEarly = 0;                              ///< threads that missed a barrier before the read
};

/// Runs sample blocks of a kernel within one budget.
class Search {
public:
  Search(const model::Kernel &kernel, const Options &options, model::Recorder &ledger)
      : kernel(kernel), options(options), ledger(ledger), sides(kernel) {}

  bool readsShared() const { return sides.readsShared(); }
  /// At most one leak for each object. Nothing if the kernel is not meant for these inputs.
  std::optional<std::vector<Leak>> run(const Inputs &inputs, size_t runsLeft);

private:
  enum class End : uint8_t { Interval, Stopped, Invalid };

  bool allows(uint64_t stepsOfRun, model::SiteId site = kNone);
  End runInterval(Block &block, llvm::MutableArrayRef<Thread> threads);

  const model::Kernel &kernel;
  const Options &options;
  model::Recorder &ledger;
  Sides sides;
  uint64_t steps = 0; ///< of the runs before the present one
  size_t shares = 1;  ///< into which what is left of the budget is split
};

} // namespace warpcheck::unwritten
