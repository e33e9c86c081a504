#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/triton/UseGraph.h"

namespace warpcheck::triton {

/// What a fix has to achieve in one kernel.
struct Goals {
  std::vector<UseId> wide;     ///< the uses that have to become 64-bit, inner ones first
  UseSet inAddress;            ///< the terms of addresses, which are never meant to wrap
  bool blamesPosition = false; ///< a culprit makes an offset that has to have 32 bits
  bool mayBlameHash = false;   ///< one reaches its addresses only by its high bits or a remainder
};

Goals findGoals(const UseGraph &graph, llvm::ArrayRef<report::Culprit> culprits);

} // namespace warpcheck::triton
