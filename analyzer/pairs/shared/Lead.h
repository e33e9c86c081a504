#pragma once

#include "analyzer/pairs/shared/Sites.h"

namespace warpcheck::proof {

/// Inputs under which a proof fails. The proof knows less than the run, so this is no witness yet.
struct Lead {
  enum class Kind : uint8_t { Race, Divergence, Overrun };

  /// Inputs, and how far loops have to go.
  struct Route {
    smt::Assignment inputs;
    unsigned iterations = 0;
  };

  Kind kind;
  std::pair<OpId, OpId> ops; ///< twice the same, unless it is a race
  Route shortest;
  /// If it rests on a state that the proof did not follow, such as a count in shared memory: one that gives
  /// the state time to build up.
  std::optional<Route> patient;
  bool mayNeedEqualData = false;
  bool isStated = false; ///< see Overrun
};

/// Nothing if the solver finds no inputs, or only some that need loops too long to run.
std::optional<Lead> makeLead(Team &team, Lead::Kind kind, Site one, Site other, Term condition);

} // namespace warpcheck::proof
