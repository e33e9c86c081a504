#pragma once

#include "analyzer/pairs/shared/Sites.h"

#include <map>

namespace warpcheck::proof {

/// Proves that the threads which a barrier or a warp collective waits for all run it in the same frame, or
/// have returned. The hardware then pairs executions by frame, so one that lies between two accesses in time
/// orders them.
class Meetings {
public:
  /// A meeting that some thread may miss.
  struct Doubt {
    Site site;
    Term condition; ///< true if there is none to give
  };

  Meetings(Team &team, llvm::ArrayRef<Site> sites);

  /// That `other` is among those whom the first thread waits for at `site`.
  Term waitsFor(Site site, Thread &other);
  /// Whether waitsFor() also says that the other would wait for the first, if only the other ran it.
  bool isSymmetric(Site site);
  /// Whether it orders accesses, given that block barriers are not in doubt.
  bool orders(OpId id) const;
  /// Whether a thread that has returned could be missed at it, and its accesses be left unordered.
  bool mayLoseThreads(OpId id) const { return shortHanded.contains(id); }

  std::vector<Doubt> ofBarriers;
  std::vector<Doubt> ofWarps;

private:
  bool isOfWholeBlock(Site site);
  bool enrol(Site barrier);
  std::optional<Term> isMisused(Site site, Thread &other);
  std::optional<Term> isInMask(Site site, Term lane);
  Term misses(Site site, Thread &other, bool excusesDepartures);
  void check(Site site);

  Team &team;
  smt::Terms &terms;
  std::map<int64_t, uint32_t> warpsByName; ///< that use each numbered barrier
  llvm::DenseSet<OpId> shortHanded;
  bool warpSyncsAreSure = true;
};

} // namespace warpcheck::proof
