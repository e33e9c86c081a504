#include "analyzer/simt/judge/Protocols.h"

#include "analyzer/simt/judge/Endpoints.h"

namespace warpcheck::simt {

Ruling judgeViolation(const Context &context, Path &path, const Trace &trace, const Violation &violation,
                      int64_t address, model::SiteId exit) {
  // After these the barrier still works as its users expect, so what follows is no mere consequence.
  const bool stillWorks = isAdvisory(violation.fault) || violation.fault == Fault::NeverFreed ||
                          violation.fault == Fault::PeerMayHaveExited ||
                          violation.fault == Fault::UsedAfterInvalidation ||
                          violation.fault == Fault::MissedPhase;
  const Ruling ruling = stillWorks ? Ruling::GoOn : Ruling::Stop;
  if (!stillWorks)
    context.hazards.halts.insert(violation.at.op);
  // What is not modelled may be just the arrival or the wait that seems to be missing.
  if (!trace.unmodelled.empty() ||
      llvm::any_of(context.hazards.protocolErrors, [&](const ProtocolError &known) {
        return known.fault == violation.fault && known.at.op == violation.at.op;
      }))
    return ruling;
  std::optional<Witness> witness =
      Prover(context, path).witnessOfPath("fault in an asynchronous protocol", violation.at.op);
  if (!witness)
    return ruling;
  ProtocolError error{violation.fault,    endpointOf(trace, violation.at), {}, {}, violation.counts, exit,
                      *std::move(witness)};
  for (const Moment moment : violation.related)
    error.related.push_back(endpointOf(trace, moment));
  if (const std::optional<uint32_t> object = context.addresses.objectAt(address))
    error.element = {*object, address - context.addresses.addressOf(*object, AddressMap::rankOf(address))};
  context.hazards.protocolErrors.push_back(std::move(error));
  return ruling;
}

Ruling judgeLifetimes(const Context &context, Path &path, const Trace &trace) {
  if (context.scenario.blocks() == 1 && !context.plan.usesAsyncProxy)
    return Ruling::GoOn;
  const std::vector<Departure> &departures = trace.departures;
  const auto outlasted = [&](unsigned rank) {
    Clock clock = departures[rank].seen;
    clock.join(departures[rank].outlasts);
    return clock;
  };
  std::vector<Clock> lifetimes;
  lifetimes.reserve(departures.size());
  for (unsigned rank = 0; rank < departures.size(); ++rank)
    lifetimes.push_back(outlasted(rank));
  for (const Access &access : trace.accesses)
    for (const unsigned lane : EachLane{access.lanes}) {
      const Moment moment{access.op, access.firstThread + lane, access.time};
      const int64_t address = path.valueOf(access.address[lane]);
      const unsigned rank = AddressMap::rankOf(address);
      if (address >= AddressMap::kSharedEnd || rank >= lifetimes.size() ||
          path.valueOf(access.guard[lane]) == 0)
        continue;
      if (rank == moment.thread / trace.threadsPerBlock) {
        if (context.kernel.ops[access.op].kind == model::OpKind::BulkCopy &&
            !trace.isOver(access, lane, kNone, lifetimes[rank], trace.now))
          judgeViolation(context, path, trace, {Fault::ExitUnderCopy, moment}, address);
        continue;
      }
      const Clock &clock = *(*access.clocks)[lane];
      const auto peers = llvm::seq(rank * trace.threadsPerBlock, (rank + 1) * trace.threadsPerBlock);
      if (llvm::none_of(peers, [&](uint32_t peer) { return clock[peer] != 0; }))
        return judgeViolation(context, path, trace, {Fault::PeerMayNotHaveStarted, moment}, address);
      if (!trace.isOver(access, lane, kNone, lifetimes[rank], trace.now))
        return judgeViolation(context, path, trace, {Fault::PeerMayHaveExited, moment}, address,
                              departures[rank].site);
    }
  for (const auto &[moment, address] : trace.remoteUses)
    if (const unsigned rank = AddressMap::rankOf(address); !moment.isVisibleTo(kNone, lifetimes[rank]))
      return judgeViolation(context, path, trace, {Fault::PeerMayHaveExited, moment}, address,
                            departures[rank].site);
  return Ruling::GoOn;
}

} // namespace warpcheck::simt
