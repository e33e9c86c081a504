#pragma once

#include "analyzer/simt/exec/Accesses.h"

#include <map>

namespace warpcheck::simt {

/// Block barriers and named barriers.
///
/// A barrier joins the clocks of all that arrived and gives the result to those that wait. Once the whole
/// block has passed one, nothing later can race with anything earlier, so the observer hears of the interval
/// and its accesses are forgotten. A named barrier counts arrivals in this run's order; an arrival that
/// cannot know the generation before it to be over would count towards that one in another order, and is a
/// mismatch.
class Barriers : RunPart {
public:
  Barriers(const RunPart &run, Choices &choices, MemoryOrder &order, Accesses &accesses)
      : RunPart(run), choices(choices), order(order), accesses(accesses) {}

  /// Gives the lanes that go on.
  LaneMask arrive(Warp &warp, const Strand &strand, OpId id);
  /// These say whether they completed any.
  bool completeDue();
  /// A named barrier does not wait for threads that have exited, either.
  bool completeOneThatLacksOnlyExited();
  uint64_t completions() const { return completed; }

private:
  struct Barrier {
    uint32_t slot = kNone;
    uint32_t generation = 0;
    int64_t expected = 0;
    int64_t counted = 0;
    std::vector<Arrival> arrivals;
    std::vector<Moment> previous;
    std::shared_ptr<Clock> clock;
    llvm::SmallDenseMap<uint32_t, LaneMask> partial;
  };

  bool completeIfDue(uint32_t rank, Barrier &barrier);
  bool meet(uint32_t rank, Barrier &barrier);
  bool releaseStragglers(Barrier &barrier);
  void completeBarrier(Barrier &barrier);
  void reduceOverBarrier(const Barrier &barrier);
  void forgetOrderedAccesses(const Clock &everyone);

  Choices &choices;
  MemoryOrder &order;
  Accesses &accesses;
  std::map<std::pair<uint32_t, int64_t>, Barrier> barriers; ///< by rank and id
  uint64_t completed = 0;
};

} // namespace warpcheck::simt
