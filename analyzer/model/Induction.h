#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace warpcheck::model {

/// A loop variable that goes up by the same amount in every iteration, also by way of an inner loop of fixed
/// length.
struct Induction {
  OpId start = kNone;
  OpId update = kNone;                                 ///< the last operation that changes it
  llvm::SmallVector<std::pair<OpId, int64_t>, 1> step; ///< addends with their coefficients
};

/// Whether a load gives the same for one address in every iteration. What that takes differs between
/// analyses.
using IsSteady = llvm::function_ref<bool(OpId load)>;

/// The loop whose header has `value` as a phi, or kNone.
uint32_t loopCarrying(const Kernel &kernel, OpId value);

/// The loops around `block`, outermost first.
llvm::SmallVector<uint32_t, 4> loopsAround(const Kernel &kernel, BlockId block);

bool isInvariant(const Kernel &kernel, OpId value, const Loop &loop, IsSteady isSteady);

/// Nothing unless `value` is a phi that is such a variable.
std::optional<Induction> inductionOf(const Kernel &kernel, OpId value, IsSteady isSteady);

} // namespace warpcheck::model
