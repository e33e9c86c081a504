#include "analyzer/simt/exec/ClusterBarrier.h"

namespace warpcheck::simt {

void ClusterBarrier::arrive(Warp &warp, const Strand &strand, OpId id) {
  const uint32_t phase = arrivalsOf[warp.thread(firstLane(strand.lanes))];
  if (phases.size() <= phase)
    phases.resize(phase + 1);
  Clock &clock = *phases[phase].clock;
  const bool relaxed = kernel.ops[id].ordering == model::Ordering::Relaxed;
  if (relaxed)
    order.publishFenced(warp, strand.lanes, clock, /*toOtherBlocks=*/true);
  else
    order.publish(warp, strand.lanes, clock);
  if (const Moment open = openArrivals[warp.thread(firstLane(strand.lanes))]; open.happened())
    ending.obey(observer.violated({Fault::SecondClusterArrival, {id, open.thread, trace.now}, {open}}, 0));
  for (const unsigned lane : EachLane{strand.lanes}) {
    ++arrivalsOf[warp.thread(lane)];
    clock.raise(warp.thread(lane), 1); // shows at least that the block has started
    openArrivals[warp.thread(lane)] = {id, warp.thread(lane), trace.now};
    // It orders no memory, but no block can leave before it.
    phases[phase].progress.raise(warp.thread(lane), trace.now);
  }
}

LaneMask ClusterBarrier::pass(Warp &warp, LaneMask lanes) {
  const uint32_t arrivals = arrivalsOf[warp.thread(firstLane(lanes))];
  if (arrivals == 0)
    return 0;
  Phase &phase = phases[arrivals - 1];
  if (!phase.complete) {
    for (const Warp &other : warps)
      for (const unsigned lane : EachLane{other.live})
        if (arrivalsOf[other.thread(lane)] < arrivals)
          return 0;
    phase.complete = true;
    for (const Departure &departure : trace.departures)
      phase.clock->join(departure.seen);
  }
  order.acquire(warp, lanes, phase.clock);
  for (const unsigned lane : EachLane{lanes})
    openArrivals[warp.thread(lane)] = {};
  trace.departures[warp.rank].outlasts.join(phase.progress);
  return lanes;
}

} // namespace warpcheck::simt
