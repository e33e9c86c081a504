#include "checkers/sync/Checks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers::sync {

using llvm::formatv;

using model::OpKind;
using simt::Fault;

namespace {

std::string headline(const simt::ProtocolError &error, const std::string &element, const char *unit) {
  const simt::PhaseCounts counts = error.counts.value_or(simt::PhaseCounts{});
  switch (error.fault) {
  case Fault::NeverInitialized: return formatv("the mbarrier {0} is used but never initialized", element);
  case Fault::InitNotVisible:
    return formatv("the mbarrier {0} is used before its initialization is visible", element);
  case Fault::UsedAfterInvalidation:
    return formatv("the mbarrier {0} can be used after it is invalidated", element);
  case Fault::BytesDiffer:
    return formatv("this wait never ends: {0} expects {1} bytes, but {2} are delivered", element,
                   counts.expectedBytes, counts.deliveredBytes);
  case Fault::ExcessBytes:
    return formatv(
        "these bytes are not counted in the phase of {0} that they can land in, which ends after {1}",
        element, counts.expectedBytes);
  case Fault::MissingArrivals:
    return formatv("this wait never ends: {0} counts {1} arrivals, but gets {2}", element,
                   counts.expectedArrivals, counts.arrivals);
  case Fault::ExcessArrivals:
    return formatv("{0} counts {1} arrivals, but more can land in one phase", element,
                   counts.expectedArrivals);
  case Fault::WaitNeverEnds:
    return formatv("this wait never ends: nothing arrives on {0} in phase {1}", element, counts.phase);
  case Fault::EarlyWait:
    return formatv("this wait can pass before phase {0} of {1} ends: its parity is that of the phase before",
                   counts.phase, element);
  case Fault::MissedPhase:
    return formatv("this wait can miss its phase: nothing keeps phase {0} of {1} from ending first",
                   counts.phase, element);
  case Fault::IdleWaitMissesPhase:
    return formatv("this wait can miss its phase of {0}, in a warp that does nothing else in shared memory",
                   element);
  case Fault::CountOutOfRange: return formatv("a count of {0} lies outside 1 to 2^20 - 1", element);
  case Fault::MisalignedCopy:
    return formatv("the size and the address of this bulk copy, at {0}, must be multiples of 16", element);
  case Fault::MissingProxyFence:
    return formatv("this {0} follows an ordinary write of {1} with no 'fence.proxy.async' between them", unit,
                   element);
  case Fault::MbarrierOverwritten:
    return formatv("this overwrites the mbarrier {0}, which is still in use", element);
  case Fault::MustNotComplete:
    return formatv("this arrival is '.noComplete', but can complete the phase of {0}", element);
  case Fault::RemoteWait:
    return formatv("this waits on {0} of another block, where only arrivals are allowed", element);
  case Fault::ForeignMbarrier:
    return formatv("the mbarrier {0} is not in the block that this writes to", element);
  case Fault::SecondClusterArrival: return "this arrives at the cluster barrier again before waiting for it";
  case Fault::MisalignedTensorCopy:
    return formatv("the address of this tensor copy, at {0}, must be a multiple of 128", element);
  case Fault::RefilledUnderLoad:
    return formatv("this bulk copy can overtake a load of {0} whose value is first used after the buffer is "
                   "released; add 'fence.proxy.async' before the release",
                   element);
  case Fault::BadAllocation:
    return "the columns of an allocation must be a power of two from 32 to 512, and no more than those of "
           "the one before";
  case Fault::LateAllocation: return "this allocates tensor memory after the block has given up that right";
  case Fault::TensorMemoryExhausted:
    return "this allocation waits for columns of tensor memory that the block itself holds";
  case Fault::NotAllocated: return formatv("{0} is not allocated here", element);
  case Fault::NeverFreed: return "the block can exit without freeing this tensor memory";
  case Fault::UnfencedCopy:
    return formatv("this {0} follows a 'cp.async' into {1} with no 'fence.proxy.async' between them", unit,
                   element);
  case Fault::CarriedStore:
    return formatv(
        "only the completion of a copy orders this after the store to {0}, and that publishes just the copy",
        element);
  case Fault::ExitUnderCopy: return formatv("the block can exit while this copy still uses {0}", element);
  case Fault::MissingThreadSyncFence:
    return formatv("this follows another warp's access to {0} with no 'tcgen05.fence::after_thread_sync'",
                   element);
  case Fault::PeerMayHaveExited:
    return formatv("{0} of another block is accessed, but that block can have exited", element);
  case Fault::PeerMayNotHaveStarted: break;
  }
  return formatv("{0} of another block is accessed, but that block may not have started", element);
}

const char *actionOf(const model::Op &op) {
  switch (op.kind) {
  case OpKind::MbarrierInit: return "initializes it";
  case OpKind::MbarrierInvalidate: return "invalidates it";
  case OpKind::MbarrierArrive:
  case OpKind::TensorCommit:
  case OpKind::ClusterArrive:
  case OpKind::AsyncArrive: return "arrives";
  case OpKind::MbarrierExpect: return "changes the byte count";
  case OpKind::MbarrierWait: return "waits";
  case OpKind::BulkCopy: return "issues a copy";
  case OpKind::AsyncCopy: return "copies into it";
  case OpKind::MatrixRead: return "issues a product";
  case OpKind::TensorAccess: return "uses it";
  case OpKind::TensorAllocation:
    return std::array{"allocates", "frees it", "gives up allocating"}.at(op.mode);
  case OpKind::Load: return "reads it";
  default: return "writes it";
  }
}

} // namespace

report::Finding describeProtocolError(const Phrases &phrases, const simt::ProtocolError &error) {
  const model::Kernel &kernel = phrases.kernel;
  report::Finding finding =
      phrases.start("async-protocol", kernel.ops[error.at.op].site,
                    headline(error, phrases.element(error.element, error.at.op),
                             kernel.ops[error.at.op].kind == OpKind::MatrixRead ? "product" : "bulk copy"));
  const auto addStep = [&](const simt::Endpoint &step) {
    phrases.note(finding, step.op,
                 formatv("{0} {1} here{2}", Phrases::thread(step, error.witness),
                         actionOf(kernel.ops[step.op]), phrases.iteration(step)));
  };
  addStep(error.at);
  llvm::for_each(error.related, addStep);
  if (const auto &counts = error.counts)
    finding.notes.push_back(
        {finding.location,
         formatv("phase {0} has {1} of {2} arrivals, and {3} of {4} expected bytes", counts->phase,
                 counts->arrivals, counts->expectedArrivals, counts->deliveredBytes, counts->expectedBytes)});
  if (const auto &counts = error.counts)
    finding.picture = {.element = phrases.element(error.element, error.at.op),
                       .counts = {{counts->phase, counts->arrivals, counts->expectedArrivals,
                                   counts->deliveredBytes, counts->expectedBytes}}};
  if (error.exit != kNone)
    finding.notes.push_back(
        {phrases.place(error.exit), "the other block exits here, with no cluster barrier after the access"});
  phrases.addLaunch(finding, error.witness);
  if (simt::isAdvisory(error.fault)) {
    finding.level = report::Level::Note;
    finding.rank = 20;
  }
  return finding;
}

} // namespace warpcheck::checkers::sync
