#include "checkers/TornPublication.h"

#include "analyzer/model/Reasons.h"
#include "analyzer/model/Source.h"
#include "analyzer/pairs/global/Locality.h"
#include "analyzer/publication/Defect.h"
#include "analyzer/report/CallChain.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::checkers {
namespace {

using namespace publication;
using model::OpId;
using Kind = Defect::Kind;

/// Two warps show every way in which threads can differ.
constexpr Shape kAssumedShape{64, 1, 1};

Setting settingOf(const KernelInput &input) {
  Setting setting{kAssumedShape, false, std::max(1U, input.options.publicationUnit)};
  setting.staysInBlock = [&input](OpId write, OpId read) {
    return pairs::meetOnlyInOneBlock(input.kernel, input.launches, input.options, write, read);
  };
  const auto consider = [&](Shape shape) {
    const auto threads = [](Shape of) { return uint64_t{of[0]} * of[1] * of[2]; };
    if (llvm::all_of(shape, [](uint32_t extent) { return extent >= 1 && extent <= model::kMostThreads; }) &&
        threads(shape) <= model::kMostThreads &&
        (!setting.shapeIsKnown || threads(shape) > threads(setting.shape)))
      std::tie(setting.shape, setting.shapeIsKnown) = std::pair(shape, true);
  };
  if (const llvm::ArrayRef<Shape> given = input.options.shapesGivenFor(input.kernel.name); !given.empty())
    llvm::for_each(given, consider);
  else
    for (const model::Launch &launch : input.launches)
      if (llvm::all_of(launch.block, [](smt::Term extent) { return extent.isConstant(); }))
        consider({static_cast<uint32_t>(launch.block[0].offset),
                  static_cast<uint32_t>(launch.block[1].offset),
                  static_cast<uint32_t>(launch.block[2].offset)});
  return setting;
}

/// Words a defect.
class Wording {
public:
  Wording(const Traffic &traffic, const Setting &setting, const Defect &defect)
      : kernel(traffic.kernel), setting(setting), defect(defect),
        flag(nameOf(traffic, defect.flagRead, "flag")),
        payload(nameOf(traffic, defect.payloadWrite ? defect.payloadWrite : defect.payloadRead, "payload")) {}

  report::Finding finding() {
    result = {.rule = "torn-publication",
              .level = defect.customary ? report::Level::Note : report::Level::Warning,
              .rank = 70};
    if (defect.kind >= Kind::SplitStore)
      wordPacking();
    else
      wordOrdering();
    return std::move(result);
  }

private:
  static std::string nameOf(const Traffic &traffic, const Access *access, const std::string &role) {
    const std::string name = traffic.addresses.nameOf(access->region.address);
    return "the " + role + (name.empty() ? "" : " in '" + name + "'");
  }

  std::string thread(size_t which) const {
    return "thread " + model::spell(model::coordinatesOf(defect.threads[which], setting.shape));
  }

  report::Location placeOf(OpId id) {
    const model::SiteId site = kernel.ops[id].site;
    if (auto chain = report::callChain(kernel, site);
        !chain.empty() && !llvm::is_contained(result.callChains, chain))
      result.callChains.push_back(std::move(chain));
    return model::locationOf(kernel, model::userSite(kernel, site));
  }

  void warn(OpId id, const std::string &message) {
    result.location = placeOf(id);
    result.message = message;
  }
  void note(const Access *access, const std::string &message) {
    result.notes.push_back({placeOf(access->id), message});
  }
  void advise(const std::string &message) { result.notes.push_back({result.location, message}); }

  void noteReader() {
    note(defect.flagRead, "another block can see the flag here");
    note(defect.payloadRead, defect.payloadRead == defect.payloadWrite
                                 ? "and then have its own write here undone by that one"
                                 : "and then read the old payload here");
  }

  void wordOrdering() {
    const std::string written = "one block writes the payload here";
    switch (defect.kind) {
    case Kind::NoRelease:
      warn(defect.flagWrite->id, flag + " is set with no release after " + payload + " is written");
      note(defect.payloadWrite, written);
      noteReader();
      advise("call '__threadfence()' between the two writes, or set the flag with release order");
      break;
    case Kind::FlagFirst:
      warn(defect.flagWrite->id, flag + " is set before " + payload + " is written");
      note(defect.payloadWrite, written);
      noteReader();
      advise("write the payload first, then call '__threadfence()', then set the flag");
      break;
    case Kind::CopyInFlight:
      warn(defect.flagWrite->id, flag + " is set while the bulk copy of " + payload + " can be in flight");
      note(defect.payloadWrite, written);
      noteReader();
      advise("wait with 'cp.async.bulk.wait_group' first; with '.read' it waits only for the source");
      break;
    case Kind::NonCoherentRead:
      warn(defect.payloadRead->id, payload + " is read through the read-only cache, which no fence orders");
      note(defect.payloadWrite, written);
      note(defect.flagWrite, "and sets the flag here");
      advise("read it with a plain load, not with '__ldg' or 'ld.global.nc'");
      break;
    case Kind::NoBarrier:
      warn(defect.flagWrite->id,
           thread(0) + " sets " + flag + " without waiting for the threads that write " + payload);
      note(defect.payloadWrite, thread(1) + " may not have written its part yet");
      result.notes.push_back(
          {placeOf(defect.culprit), "this orders only the writes of the thread that runs it"});
      noteReader();
      advise("add '__syncthreads();' after the payload is written and before the flag is set");
      break;
    case Kind::ForeignFence:
      warn(defect.culprit,
           "this fence in " + thread(0) + " does not release what other threads write to " + payload);
      note(defect.payloadWrite, thread(1) + " writes its part here, and runs no fence");
      note(defect.flagWrite, flag + " is set here");
      noteReader();
      advise("move the fence after the barrier, or have every writer run it");
      break;
    case Kind::NarrowScope:
      warn(defect.culprit,
           std::string("this has ") +
               (kernel.ops[defect.culprit].scope == model::Scope::Block ? "block" : "cluster") +
               " scope, but " + flag + " announces " + payload + " to other blocks");
      note(defect.payloadWrite, written);
      note(defect.flagWrite, "and sets the flag here");
      noteReader();
      advise("use device scope, as '__threadfence()' does");
      break;
    case Kind::ReadersDoNotWait:
      warn(defect.payloadRead->id,
           thread(1) + " reads " + payload + " without waiting for the thread that polls " + flag);
      note(defect.flagRead, thread(0) + " polls here");
      note(defect.payloadWrite, "another block writes the payload here");
      advise("add '__syncthreads();' after the poll");
      break;
    default:
      warn(defect.flagRead->id, flag + " is read with no acquire before " + payload + " is read");
      note(defect.payloadWrite, written);
      note(defect.flagWrite, "and sets the flag here");
      note(defect.payloadRead,
           defect.payloadRead == defect.payloadWrite
               ? "another block can see the flag and still write here before that write lands"
               : "another block can see the flag and still read the old payload here");
      advise("call '__threadfence()' after reading the flag, or read it with acquire order");
      break;
    }
  }

  void wordPacking() {
    const std::string unit = std::to_string(setting.unit);
    switch (defect.kind) {
    case Kind::SplitStore:
      warn(defect.flagWrite->id, flag + " and its payload are read together but stored apart");
      note(defect.payloadWrite, "the payload is stored here");
      note(defect.flagRead, "this load can see the new flag with the old payload");
      advise("store both at once, within one aligned unit of " + unit + " bytes");
      break;
    case Kind::SecondLoad:
      warn(defect.payloadRead->id, payload + " is read by a second load, not by the one that saw its flag");
      note(defect.flagWrite, "flag and payload are stored together here, with no release");
      note(defect.flagRead, "the flag is seen here, and nothing orders the second load after it");
      advise("take the payload from the value that the poll loaded");
      break;
    default:
      warn(defect.flagRead->id,
           "this poll takes payload from a unit of " + unit + " bytes in which it tests no flag");
      note(defect.payloadRead, thread(0) + " uses byte " + std::to_string(defect.offset) + " of " + payload +
                                   ", which can be old while " + flag + " is new");
      advise("test a flag in each aligned unit, or set the publication unit to what the hardware "
             "delivers whole");
      break;
    }
  }

  const model::Kernel &kernel;
  const Setting &setting;
  const Defect &defect;
  std::string flag;
  std::string payload;
  report::Finding result;
};

} // namespace

void checkTornPublication(const KernelInput &input, KernelOutput &output) {
  const model::PointsTo pointsTo(input.kernel);
  if (!Traffic::mayObserveFlags(input.kernel, pointsTo))
    return;
  const Traffic traffic(input.kernel, pointsTo);
  const Setting setting = settingOf(input);
  output.ledger.record(model::Reason::ProtocolByForm);
  if (!traffic.observations.empty() && !setting.shapeIsKnown)
    output.ledger.record(model::Reason::BlockAssumed, {}, model::spell(setting.shape));
  else if (!traffic.observations.empty() &&
           input.launches.size() + input.options.shapesGivenFor(input.kernel.name).size() > 1)
    output.ledger.record(model::Reason::ShapesSampled);
  std::vector<const Access *> reported;
  for (const Observation &flag : traffic.observations) {
    // One broken protocol is one finding, however many places read its flag.
    if (llvm::any_of(reported, [&](const Access *other) {
          return other->first == flag.access->first || mayOverlap(other->region, flag.access->region);
        }))
      continue;
    std::optional<Defect> defect = findPackingDefect(traffic, flag, setting);
    if (!defect)
      defect = findOrderingDefect(traffic, flag, setting);
    if (!defect)
      continue;
    output.findings.push_back(Wording(traffic, setting, *defect).finding());
    if (!defect->customary)
      reported.push_back(flag.access);
  }
}

} // namespace warpcheck::checkers
