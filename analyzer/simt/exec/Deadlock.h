#pragma once

#include "analyzer/simt/exec/Collectives.h"
#include "analyzer/simt/exec/Mbarriers.h"

namespace warpcheck::simt {

/// Finds, among threads that all wait for ever, the wait that holds up the others, and tells the observer.
class Deadlock : RunPart {
public:
  Deadlock(const RunPart &run, Choices &choices, Collectives &collectives, Mbarriers &mbarriers)
      : RunPart(run), choices(choices), collectives(collectives), mbarriers(mbarriers) {}

  End explain();

private:
  struct Stuck {
    Warp *warp;
    Moment moment;
  };

  std::optional<Mismatch> findStuckCollective(llvm::ArrayRef<Stuck> stuck);
  /// With the address of its mbarrier.
  std::optional<std::pair<Violation, int64_t>> findStuckMbarrier(llvm::ArrayRef<Stuck> stuck);
  Mismatch findStuckBarrier(llvm::ArrayRef<Stuck> stuck);

  Choices &choices;
  Collectives &collectives;
  Mbarriers &mbarriers;
};

} // namespace warpcheck::simt
