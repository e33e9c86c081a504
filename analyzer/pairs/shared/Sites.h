#pragma once

#include "analyzer/pairs/shared/Thread.h"

namespace warpcheck::proof {

/// An event in a frame.
struct Site {
  const Event *event;
  const Frame *frame;

  OpId op() const { return event->op; }
};

/// Sites that together stand for every execution of every event.
std::vector<Site> allSites(Team &team);

inline Term reaches(Thread &thread, Site site) {
  return thread.control.reaches(thread.team.kernel.ops[site.op()].block, *site.frame);
}

/// The bytes that a thread touches at an access.
struct Footprint {
  Footprint(Thread &thread, Site access);

  Term address;
  Term size;
};

/// The shared objects that an access may touch. The toolkit's reserved memory is not judged.
llvm::SmallVector<uint32_t, 1> objectsOf(const Outline &outline, const Event &access);

} // namespace warpcheck::proof
