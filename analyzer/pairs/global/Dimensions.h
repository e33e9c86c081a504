#pragma once

#include "analyzer/smt/Terms.h"

namespace warpcheck::pairs {

/// Whether a term can leave a range, as far as is known.
using CanReach = llvm::function_ref<bool(smt::Term term, smt::Range beyond)>;

/// Conditions that together say that `distance` lies in `overlap`, one for each dimension.
///
/// Where the small addends cannot make up for one step of the large ones, as a column cannot for a row, both
/// parts have to vanish. Z3 takes long to find that out by itself.
std::vector<smt::Term> byDimension(smt::Terms &terms, smt::Term distance, smt::Range overlap,
                                   CanReach canReach);

/// Whether the constraints contradict each other once the symbols that they fix are put in.
bool isPlainlyFalse(smt::Terms &terms, llvm::ArrayRef<smt::Term> constraints);

} // namespace warpcheck::pairs
