#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/ADT/DenseMap.h>

namespace warpcheck::model {

/// How far an operation has been dealt with. A later member says more.
enum class Closure : uint8_t { Open, Unreachable, Sampled, Exact };

/// The operations that an analysis owes an answer for.
///
/// They are opened by a plain scan of the kernel, and closed only by the code that judges them. So an
/// operation that a slice left out, a run never reached or a comparison skipped stays open, whether or not
/// the code that dropped it remembered to say so.
class Obligations {
public:
  void open(OpId id) { states.try_emplace(id, Closure::Open); }
  /// Does nothing to an operation that was never opened.
  void close(OpId id, Closure how);
  void merge(const Obligations &other);

  bool wasJudged(OpId id) const { return states.lookup(id) >= Closure::Sampled; }
  std::vector<OpId> stillOpen() const;
  /// Makes gaps of those that are open. Where the ledger already says why work was dropped, it adds only what
  /// is not modelled.
  void settle(const Kernel &kernel, Ledger &ledger) const;

private:
  llvm::DenseMap<OpId, Closure> states;
};

} // namespace warpcheck::model
