#pragma once

#include "analyzer/pairs/shared/Meetings.h"

namespace warpcheck::proof {

/// What follows one access of the first thread, up to a barrier that surely orders it.
///
/// It is walked in the order of time: the rest of each iteration around the access, the next iterations one
/// by one, and then any later one. Barriers in the iterations that this passes over are left out, which can
/// only make an access seem unordered that is not.
class Interval {
public:
  using Visit = llvm::function_ref<void(const Interval &, Site later)>;

  /// Visits each access that is no earlier than `start`.
  static void walk(Team &team, Meetings &meetings, Site start, Visit visit);

  /// While `later` is visited: that `other` runs it, and nothing orders it after the start. `other` may be
  /// the first thread, whose own accesses wait only for its copies.
  Term isUnordered(Site later, Thread &other) const;

private:
  struct Passage {
    Site barrier;
    Term byFirst;
    Term isOver; ///< the access has completed by then
  };

  Interval(Team &team, Meetings &meetings, Site start, Visit visit);
  void walkLevel(const Frame &frame, BlockId from, Term present);
  void walkEvents(llvm::ArrayRef<Event> events, const Frame &frame, Term present);
  void walkIterations(uint32_t loop, const Frame &parent, Term from, Term present);
  unsigned iterationsToFollow(uint32_t loop) const;

  Team &team;
  smt::Terms &terms;
  Thread &first;
  Meetings &meetings;
  Visit visit;
  Term known; ///< that the first thread is at the start
  std::vector<Passage> passages;
  Term isLater = smt::kTrue; ///< of the free iterations that are being walked
  Term isOver;
  Term commits; ///< at least this many groups of copies have been closed since the start
  bool isClosed = false;
};

} // namespace warpcheck::proof
