#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/model/Operands.h"

namespace warpcheck::model {

/// An access to global memory, through a pointer or a tensor map among the arguments.
struct BufferUse {
  OpId op = kNone;
  Slot slot;
  bool writes = false;
  bool throughMap = false;
};

/// In the order of the blocks. Accesses through pointers that were loaded from memory are not among them.
std::vector<BufferUse> bufferUsesOf(const Kernel &kernel);

/// Launch::Argument::buffer of what the launch passes for it.
uint32_t bufferOf(const BufferUse &use, const Launch &launch);

/// The writes of a kernel, none of which is published before it has ended, and the reads that can follow its
/// trigger. Nothing if it does something that is not modelled.
std::optional<std::vector<Launch::PendingUse>> pendingUsesOf(const Kernel &kernel, const Launch &launch);

} // namespace warpcheck::model
