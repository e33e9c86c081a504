#pragma once

#include "analyzer/model/Claims.h"
#include "analyzer/pairs/shared/Lead.h"

namespace warpcheck::proof {

struct Attempt {
  model::Claims claims;
  std::vector<Lead> leads;
  model::Ledger assumptions; ///< of the claims, beyond those of the inputs
  model::Ledger obstacles;   ///< what stands in the way of the other claims
  bool mayTrap = false;
  llvm::BitVector liveBlocks; ///< those with an event that some thread may come to
};

/// Tries to prove, for any two threads in any iterations, that barriers are met uniformly, that accesses
/// which nothing orders stay apart, and that they stay in bounds.
Attempt prove(const Outline &outline, const Inputs &inputs, Effort &effort);

} // namespace warpcheck::proof
