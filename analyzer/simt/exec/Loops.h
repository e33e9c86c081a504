#pragma once

#include "analyzer/simt/exec/Choices.h"
#include "analyzer/simt/exec/Strands.h"

namespace warpcheck::simt {

/// Brings every loop to an end.
///
/// A loop that does not synchronize is cut: the lanes that would go on leave it, and what it computes is an
/// approximation for them. A loop that synchronizes must end in all warps alike, so its counters leap ahead
/// by an unknown number of periods instead. Both leave iterations out and invent none, and no witness may
/// rest on an approximation, so neither can cause a warning.
class Loops : RunPart {
public:
  /// Past this many steps, loops leap as soon as they can.
  static constexpr uint64_t kCostlyRun = 500000;

  Loops(const RunPart &run, Choices &choices, Strands &strands, const Accesses &accesses)
      : RunPart(run), choices(choices), strands(strands), accesses(accesses),
        leaps(kernel.loops.size(), kNone) {}

  /// For a strand on a back edge: whether it goes on into the header now.
  bool repeat(Warp &warp, Strand &strand);
  bool leapsAt(uint32_t loop, unsigned iteration) const { return leaps[loop] == iteration; }

private:
  void cutLoop(Warp &warp, const Strand &strand, uint32_t loop);
  void leapLoop(Warp &warp, const Strand &strand, uint32_t loop);
  void limitCopiesInFlight(const Warp &warp, uint32_t loop, Term stays);
  void planLeap(const Warp &warp, const Strand &strand, uint32_t loop, unsigned period);
  bool mayGoOn(const Warp &warp, const Strand &strand, uint32_t loop, bool certain);

  Choices &choices;
  Strands &strands;
  const Accesses &accesses;
  std::vector<unsigned> leaps; ///< by loop, the iteration at which it leaps; kNone until that is decided
};

} // namespace warpcheck::simt
