#pragma once

#include "analyzer/ranges/Candidates.h"

namespace warpcheck::ranges {

/// The 32-bit argument, or field of one, that `value` is.
std::optional<model::Slot> narrowSlotOf(const model::Kernel &kernel, OpId value);

/// Whether `value` is an argument, a field or an entry of a table that one of `launches` cuts to 32 bits.
bool isCutBySome(const model::Kernel &kernel, llvm::ArrayRef<model::Launch> launches, OpId value);

/// How many bits of a 64-bit argument the host has kept, if it has cut it; zero for a narrower one.
unsigned bitsKept(const model::Launch &launch, model::Slot slot);

/// Whether the host cuts to 32 bits what `candidate` is about, on its way to `launch`. A cut of what is taken
/// to stay small goes into the ledger instead.
bool cutsOnHost(const model::Launch &launch, const Candidate &candidate, model::Recorder &ledger);

/// Whether what the host cuts is a product that has 32 bits before the launch. Its factors may have been cut
/// instead, so it need never have had 64.
bool isNarrowProduct(const model::Launch &launch, model::Slot slot);

/// Where the host computes the same sizes as `count` in 32 bits, for the grid. Both have to be widened.
std::vector<model::Launch::NarrowCount> twinsOnHost(const Thread &thread, Term count);
/// That the host's 32-bit sizes do not wrap, less those that are made of the same sizes as `count`.
std::vector<Term> fitsOfOtherSizes(const Thread &thread, Term count);

/// The starts of a tensor's parts that the host computes in 64 bits and passes in 32.
std::vector<Candidate> findCutStarts(const Dataflow &flow, Layout &layout,
                                     llvm::ArrayRef<model::Launch> launches, model::Recorder &ledger);

} // namespace warpcheck::ranges
