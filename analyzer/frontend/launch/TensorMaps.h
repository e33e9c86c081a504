#pragma once

#include "analyzer/frontend/launch/HostMemory.h"

namespace warpcheck::frontend::launch {

// A tensor map is opaque to the program. So an encoded one holds a mark of our own, which follows it through
// every copy, struct and branch.

struct FoundMap {
  int64_t offset = 0;
  int64_t bytes = 0; ///< of a box; 0 if unknown
  uint32_t buffer = 0;
};

/// Does a call of cuTensorMapEncodeTiled, whose tensor lies in `buffer`.
void encodeTensorMap(HostMemory &memory, State &state, llvm::ArrayRef<Term> arguments, uint32_t buffer);

/// The maps in `size` bytes at `address`. A path on which none was encoded uses one from an earlier call,
/// which is taken to have the same box.
std::vector<FoundMap> tensorMapsIn(HostMemory &memory, const State &state, Term address, int64_t size);

} // namespace warpcheck::frontend::launch
