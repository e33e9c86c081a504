#pragma once

#include "analyzer/model/Recorder.h"
#include "analyzer/ranges/Layout.h"

namespace warpcheck::ranges {

/// One way from a value to an access of global memory.
struct Route {
  OpId access = kNone;
  OpId address = kNone;
  double bytes = 1;    ///< that one unit of the value moves the address by; 0 if a run-time divisor decides
  bool scaled = false; ///< `bytes` has the size of an element in it
  bool zeroExtended = false; ///< or as good as that: its top bit is no sign on the way
  bool divided = false;
  bool dividedUnsigned = false;
  bool widened = false;
  bool isInner = false; ///< another addend of the address steps over all that this value spans
  Contents contents = Contents::Data;
  llvm::SmallVector<std::pair<OpId, unsigned>, 2>
      choices; ///< the phis and selects on the way, with the operand
};

/// A few ways, unlike each other, on which `start` becomes an offset into a tensor. Each goes on from
/// `route`.
std::vector<Route> routesFrom(const Dataflow &flow, Layout &layout, OpId start, Route route,
                              model::Recorder &ledger);

} // namespace warpcheck::ranges
