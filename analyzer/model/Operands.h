#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

namespace warpcheck::model {

/// A parameter, and an offset in it if it is a struct.
using Slot = std::pair<uint32_t, uint64_t>;

/// The value that `id` extends or truncates.
OpId withoutCasts(const Kernel &kernel, OpId id);

/// The part of the arguments that `id` is a copy of.
std::optional<Slot> slotOf(const Kernel &kernel, OpId id);

/// For a load from a table in a struct that is passed by value, the slot of that table's first entry.
std::optional<Slot> tableSlotOf(const Kernel &kernel, OpId id);

const Parameter::Field *fieldAt(const Parameter &parameter, uint64_t offset);

/// The integer or pointer parameter with this name, or the field with this path ("p.shape.rows").
std::optional<Slot> slotNamed(const Kernel &kernel, llvm::StringRef name);

/// Visits `root` and what it is computed from, once each. `visit` returns whether to go on into an
/// operation's operands.
void walkOperands(const Kernel &kernel, OpId root, llvm::function_ref<bool(OpId)> visit);

/// The operations for which `isSource` holds, and all that are computed from them.
llvm::BitVector computedFrom(const Kernel &kernel, llvm::function_ref<bool(OpId)> isSource);

} // namespace warpcheck::model
