#pragma once

#include "analyzer/ranges/Footprint.h"

namespace warpcheck::ranges {

/// Why real inputs are unlikely to have the shape under which an offset wraps, though a device holds it.
enum class Doubt : uint8_t {
  None,
  Unused, ///< the kernel gets no input at all
  StridedVector,
  PickedByArgument, ///< nothing shows whether the argument counts rows, or a few layers or ranks
  InnerMatrix,      ///< one matrix of a batch has to be that large by itself
  LikeFlatIndex,    ///< nothing shows that its tensor is larger than the one that a 32-bit flat index walks
  Indices,          ///< the tensor is a table, and what its entries stand for is many times larger
  PackedWords,      ///< it has four times the values that its offsets count, or more
  Scratch,          ///< Triton: the launcher gives it a wide type of its own, as it does sums and scales
  ShortRow,         ///< the launch makes its rows so short that it needs more of them than a batch has tokens
  LargeTensor,      ///< it alone takes a quarter of a device
  LongRow,          ///< a row has to be longer than any model's
  ManyTokens,       ///< each row is a token's, and it needs more of them than a call has
  HostWraps,        ///< a 32-bit size on the host has wrapped by then
  Unconfirmed,      ///< the solver could not tell whether one of the last three holds
};

/// The doubts that need no solver. `factor` is the candidate's, in the launch at hand.
Doubt doubtAbout(const Dataflow &flow, Layout &layout, Footprint &footprint, Thread &thread,
                 const Candidate &candidate, const Route &route, Term factor);

} // namespace warpcheck::ranges
