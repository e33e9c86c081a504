#pragma once

#include "analyzer/simt/exec/Budget.h"
#include "analyzer/simt/exec/Events.h"
#include "analyzer/simt/exec/Trace.h"

namespace warpcheck::simt {

/// One lane of an access.
struct Touch {
  const Access *access = nullptr;
  uint8_t lane = 0;

  uint32_t thread() const { return access->firstThread + lane; }
  Term address() const { return access->address[lane]; }
  Term guard() const { return access->guard[lane]; }
};

/// Two touches of the same bytes, of which at least one writes.
struct Overlap {
  Touch earlier;
  Touch later;
  std::optional<Fault> lacks; ///< set if they are ordered, and only something else is missing between them
  /// If one of them reads: what the reading thread had stored there itself.
  std::optional<Touch> ownWrite;
};

/// Whether the two operations need ordering at all; two atomics do not.
bool mayRace(const Plan &plan, OpId a, OpId b);

/// Shadow memory. Finds the touches that overlap without order, in one pass over accesses in the order of the
/// run. If all touches are `certain` to happen, a few writes of one operation to a word stand for the rest.
void findOverlaps(const Plan &plan, const Trace &trace, Budget &budget,
                  llvm::ArrayRef<const Access *> accesses,
                  llvm::function_ref<std::optional<int64_t>(Touch)> addressOf, bool certain,
                  llvm::function_ref<void(const Overlap &)> found);

} // namespace warpcheck::simt
