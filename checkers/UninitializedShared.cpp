#include "checkers/UninitializedShared.h"

#include "analyzer/report/CallChain.h"
#include "analyzer/report/Elements.h"
#include "analyzer/simt/explore/Candidates.h"
#include "analyzer/unwritten/Sampler.h"
#include "analyzer/unwritten/Search.h"
#include "checkers/OtherCalls.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers {
namespace {

using llvm::formatv;
using unwritten::Leak;
using unwritten::Use;

constexpr unsigned kRank = 73;
constexpr size_t kMostSizes = 6;

/// The block that fills the kernel's arrays, and then the usual ones.
std::vector<Shape> guessShapes(const model::Kernel &kernel) {
  const simt::Plan plan(kernel, {});
  simt::Candidates candidates = simt::candidatesFor(simt::findShapeEvidence(plan), kernel.maxThreads);
  if (!candidates.pinned.empty()) {
    std::erase(candidates.others, candidates.pinned.front());
    candidates.others.insert(candidates.others.begin(), candidates.pinned.front());
  }
  // A matrix instruction spreads its tile over the lanes in ways that say nothing of the block.
  if (llvm::is_contained(llvm::map_range(kernel.ops, std::mem_fn(&model::Op::kind)),
                         model::OpKind::WholeWarp))
    std::erase_if(candidates.others, [](const Shape &shape) { return shape[0] < model::kWarpSize; });
  return candidates.others;
}

class Wording {
public:
  Wording(const model::Kernel &kernel, const Leak &leak, const model::Launch *launch, bool isGuessed)
      : kernel(kernel), leak(leak), launch(launch), isGuessed(isGuessed),
        object(kernel.objects[leak.read.object]) {}

  report::Finding finding() const {
    const char *harm = leak.use.kind == Use::Kind::Stored    ? "is stored to global memory"
                       : leak.use.kind == Use::Kind::Address ? "forms an address"
                                                             : "decides whether global memory is written";
    const report::Location place = placeOf(leak.read.at.op);
    report::Finding finding{
        .rule = "uninitialized-shared",
        .location = place,
        .message =
            formatv("'{0}' is read where no thread has written it, and the value {1}", object.name, harm),
        .notes = {{place, formatv("{0} reads {1}", thread(leak.read.at),
                                  report::spellElement(object, leak.read.offset))},
                  cause(),
                  {placeOf(leak.use.at.op), formatv("in {0} it {1} here", thread(leak.use.at), harm)},
                  {launch != nullptr ? report::Location{launch->file, launch->line, launch->column} : place,
                   setting()}},
        .rank = kRank};
    if (auto chain = report::callChain(kernel, kernel.ops[leak.read.at.op].site); !chain.empty())
      finding.callChains.push_back(std::move(chain));
    return finding;
  }

private:
  report::Location placeOf(model::OpId id) const {
    return model::locationOf(kernel, model::userSite(kernel, kernel.ops[id].site));
  }

  std::string thread(const unwritten::Moment &moment) const {
    return "thread " + model::spell(model::coordinatesOf(moment.thread, leak.inputs.block));
  }

  report::Note cause() const {
    const std::string exits =
        leak.exitedEarly == 0 ? "" : formatv("; {0} threads have exited early", leak.exitedEarly).str();
    if (!leak.writeBefore)
      return {model::locationOf(kernel, object.site),
              "it starts as garbage, and nothing up to that element is written" + exits};
    const auto &[write, offset] = *leak.writeBefore;
    const int64_t element =
        offset - (offset % std::max<int64_t>(
                               model::isCarvedUp(object) && !object.dynamic ? 1 : object.elementSize, 1));
    return {placeOf(write.op), formatv("the writes stop at {0}, from {1}{2}",
                                       report::spellElement(object, element), thread(write), exits)};
  }

  std::string setting() const {
    const unwritten::Inputs &inputs = leak.inputs;
    llvm::SmallVector<std::string> parts{
        formatv("with block {0}{1}", model::spell(inputs.block), isGuessed ? " assumed" : ""),
        formatv("blockIdx = ({0},{1},{2})", inputs.blockIndex[0], inputs.blockIndex[1],
                inputs.blockIndex[2])};
    for (const auto &[name, value] : llvm::ArrayRef(inputs.openSizes).take_front(kMostSizes))
      parts.push_back(formatv("{0} = {1}", name, value));
    return llvm::join(parts, ", ");
  }

  const model::Kernel &kernel;
  const Leak &leak;
  const model::Launch *launch;
  bool isGuessed;
  const model::MemoryObject &object;
};

using Leaks = std::map<uint32_t, Leak>;

void narrowOrWiden(std::optional<Leaks> &all, const Leaks &more, bool narrows) {
  if (!all)
    all = more;
  else if (narrows)
    std::erase_if(*all, [&](const auto &leak) { return !more.contains(leak.first); });
  else
    all->insert(more.begin(), more.end());
}

class Check {
public:
  Check(const KernelInput &input, KernelOutput &output)
      : input(input), output(output), ledger(input.kernel, output.ledger),
        search(input.kernel, input.options, ledger) {}

  void run() {
    if (!search.readsShared())
      return;
    ledger.record(model::Reason::WritesSampled);
    if (input.launches.empty())
      runLaunch(nullptr);
    for (const auto [index, launch] : llvm::enumerate(input.launches))
      if (ledger.allows(model::limits::kSampledLaunches, index))
        runLaunch(&launch);
  }

private:
  /// Threads that leave early are one bug, whatever they leave unwritten, and so is a store to the wrong
  /// place.
  bool hasKnownCause(const Leak &leak) const {
    const model::Kernel &kernel = input.kernel;
    const auto isAtWrite = [&](const report::Location &place) {
      return leak.writeBefore &&
             place == model::locationOf(kernel,
                                        model::userSite(kernel, kernel.ops[leak.writeBefore->first.op].site));
    };
    return llvm::any_of(output.findings, [&](const report::Finding &finding) {
      if (finding.level != report::Level::Warning || !input.options.enabled(finding.rule) ||
          finding.rule == "global-race" || finding.rule == "stride-overflow")
        return false;
      return leak.exitedEarly != 0 || isAtWrite(finding.location);
    });
  }

  /// By object. With `inAll`, only those that leak in every sample that the kernel is meant for. Nothing if
  /// it is meant for none.
  std::optional<Leaks> leaksUnder(llvm::ArrayRef<unwritten::Inputs> samples, bool inAll) {
    std::optional<Leaks> all;
    for (const auto [index, inputs] : llvm::enumerate(samples)) {
      const std::optional<std::vector<Leak>> leaks = search.run(inputs, samples.size() - index);
      if (!leaks)
        continue;
      Leaks found;
      for (const Leak &leak : *leaks)
        found.try_emplace(leak.read.object, leak);
      narrowOrWiden(all, found, inAll);
      if (inAll && all->empty())
        break;
    }
    return all;
  }

  /// A guessed block may not be meant for some sizes, nor the kernel for some blocks, so then all have to
  /// leak.
  void runLaunch(const model::Launch *launch) {
    unwritten::Sampler sampler(input.kernel, launch, input.options);
    const llvm::ArrayRef<Shape> given = input.options.shapesGivenFor(input.kernel.name);
    const bool isGuessed = given.empty() && sampler.leavesBlockOpen();
    std::optional<Leaks> leaks;
    if (!isGuessed && given.empty())
      leaks = leaksUnder(sampler.samplesWith(std::nullopt), false);
    for (const Shape &shape : isGuessed ? guessShapes(input.kernel) : given.vec())
      if (!isGuessed || !leaks || !leaks->empty())
        if (const auto more = leaksUnder(sampler.samplesWith(shape), isGuessed))
          narrowOrWiden(leaks, *more, isGuessed);
    if (!leaks) {
      ledger.record(model::Reason::WritesUnfollowed);
      return;
    }
    for (const auto &[object, leak] : *leaks)
      if (hasKnownCause(leak))
        ledger.record(model::Reason::WritesUnfollowed, input.kernel.ops[leak.read.at.op].site);
      else if (reported.insert(object).second)
        output.findings.push_back(Wording(input.kernel, leak, launch, isGuessed).finding());
  }

  const KernelInput &input;
  KernelOutput &output;
  model::Recorder ledger;
  unwritten::Search search;
  std::set<uint32_t> reported;
};

void search(const KernelInput &input, KernelOutput &output) { Check(input, output).run(); }

} // namespace

void checkUninitializedShared(const KernelInput &input, KernelOutput &output) {
  search(input, output);
  noteOtherCalls(input, output, search);
}

} // namespace warpcheck::checkers
