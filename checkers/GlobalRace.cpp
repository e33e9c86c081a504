#include "checkers/GlobalRace.h"

#include "analyzer/model/Operands.h"
#include "analyzer/pairs/global/GlobalRaces.h"
#include "analyzer/report/CallChain.h"
#include "checkers/OtherCalls.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::checkers {
namespace {

using llvm::formatv;
using pairs::GlobalRace;
using Kind = pairs::Access::Kind;

constexpr unsigned kRank = 74;
constexpr unsigned kRankInOneWarp = 55; // today's lanes mostly run in step
constexpr size_t kMostSizes = 6;

std::string spell(const std::array<int64_t, 3> &axes) {
  return formatv("({0},{1},{2})", axes[0], axes[1], axes[2]);
}

/// What the first index on the way to the access counts, or 0 if that is not plain.
int64_t elementSizeOf(const model::Kernel &kernel, model::OpId access) {
  const model::Op &op = kernel.ops[access];
  if (!op.is(model::kScalarAccess))
    return 0;
  int64_t size = op.size;
  for (const model::Op *step = &kernel.ops[op.address()]; step->kind == model::OpKind::PointerAdd;
       step = &kernel.ops[step->base()])
    if (kernel.ops[step->index()].kind != model::OpKind::Constant)
      size = std::abs(step->immediate);
  return size;
}

class Wording {
public:
  Wording(const model::Kernel &kernel, const GlobalRace &race)
      : kernel(kernel), race(race),
        head(race.sides[1].kind == Kind::Write || race.sides[0].kind == Kind::Read ? 1 : 0) {}

  report::Finding finding(const Options &options) const {
    const bool inOneWarp = race.witness.needsOneWarp;
    report::Finding finding{
        .rule = "global-race",
        .level = inOneWarp && options.deliberateAsNotes ? report::Level::Note : report::Level::Warning,
        .location = placeOf(head),
        .message = problem(),
        .notes = {{placeOf(head), action(head)}, {placeOf(1 - head), "while " + action(1 - head)}},
        .rank = inOneWarp ? kRankInOneWarp : kRank};
    if (const model::Launch *launch = race.launch)
      finding.notes.push_back({{launch->file, launch->line, launch->column}, setting(", launched here")});
    else
      finding.notes.push_back({finding.location, setting(", as no launch is in sight")});
    finding.notes.push_back({finding.location, advice()});
    for (const GlobalRace::Side &side : race.sides)
      if (auto chain = report::callChain(kernel, kernel.ops[side.op].site);
          !chain.empty() && !llvm::is_contained(finding.callChains, chain))
        finding.callChains.push_back(std::move(chain));
    return finding;
  }

  report::Note consequence() const {
    return {placeOf(head), formatv("the same missing barrier leaves a race in global memory: {0} while {1}",
                                   action(head), action(1 - head))};
  }

private:
  report::Location placeOf(size_t side) const {
    return model::locationOf(kernel, model::userSite(kernel, kernel.ops[race.sides[side].op].site));
  }

  std::string bufferOf(size_t side) const {
    const model::OpId origin = race.sides[side].origin;
    if (kernel.ops[origin].kind == model::OpKind::ObjectAddress)
      return kernel.objects[kernel.ops[origin].immediate].name;
    const std::optional<model::Slot> slot = model::slotOf(kernel, origin);
    if (!slot)
      return "";
    const model::Parameter &parameter = kernel.parameters[slot->first];
    const model::Parameter::Field *field = model::fieldAt(parameter, slot->second);
    return field != nullptr ? field->name : parameter.name;
  }

  std::string problem() const {
    const std::string name = bufferOf(head);
    const Kind other = race.sides[1 - head].kind;
    return formatv("{0} is written while {1} {2}", name.empty() ? "global memory" : "'" + name + "'",
                   !race.inOneBlock            ? "another block can be"
                   : race.witness.needsOneWarp ? "another lane of the warp can be"
                                               : "another thread of the block can be",
                   other == Kind::Read    ? "reading the same element"
                   : other == Kind::Write ? "writing a different value to the same element"
                                          : "updating the same element atomically");
  }

  std::string action(size_t side) const {
    const Kind kind = race.sides[side].kind;
    const pairs::Witness::Place &place = race.witness.threads[side];
    const std::string name = bufferOf(side);
    const int64_t size = elementSizeOf(kernel, race.sides[side].op);
    std::string element = name.empty() ? "the element" : "the element of '" + name + "'";
    if (const std::optional<int64_t> byte = race.witness.byte; byte && !name.empty())
      element = size != 0 ? formatv("{0}[{1}]", name, *byte / size).str()
                          : formatv("byte {0} of '{1}'", *byte, name).str();
    return formatv("thread {0} of block {1} {2} {3}", spell(place.thread), spell(place.block),
                   kind == Kind::Read    ? "reads"
                   : kind == Kind::Write ? "writes"
                                         : "updates",
                   element);
  }

  std::string setting(const char *source) const {
    const pairs::Witness &witness = race.witness;
    std::string text =
        formatv("with grid {0} and block {1}{2}", spell(witness.grid), spell(witness.block), source);
    llvm::SmallVector<std::string> sizes;
    for (const auto &[name, value] : llvm::ArrayRef(witness.sizes).take_front(kMostSizes))
      sizes.push_back(formatv("{0} = {1}", name, value));
    if (!sizes.empty())
      text += ", and " + llvm::join(sizes, ", ");
    if (bufferOf(0) != bufferOf(1))
      text += formatv("; '{0}' and '{1}' are one buffer", bufferOf(0), bufferOf(1));
    return text;
  }

  std::string advice() const {
    if (race.sides[0].kind == Kind::Write && race.sides[1].kind == Kind::Write &&
        race.sides[0].op == race.sides[1].op)
      return "give each thread an element of its own, or combine the values with an atomic";
    return race.inOneBlock
               ? "put a barrier between the two, or let one thread do both"
               : "no '__syncthreads()' or fence makes one block wait for another: use an atomic, a "
                 "second buffer or a second launch";
  }

  const model::Kernel &kernel;
  const GlobalRace &race;
  const size_t head; ///< the side at which it is reported: the later plain store, or else the atomic
};

std::vector<GlobalRace> racesIn(const model::Kernel &kernel, const KernelInput &input, model::Ledger &ledger,
                                double &solverSeconds) {
  model::Recorder recorder(kernel, ledger);
  return pairs::findGlobalRaces(kernel, input.launches, input.options, recorder, solverSeconds);
}

/// One missing barrier is one bug, in whichever memory it leaves accesses unordered. Takes the races whose
/// buffers have none left with `barrier`, and makes notes of them on its finding.
void absorb(const MissingBarrier &barrier, std::vector<GlobalRace> &races, const KernelInput &input,
            KernelOutput &output) {
  if (llvm::none_of(races, std::mem_fn(&GlobalRace::inOneBlock)))
    return;
  model::Ledger ledger;
  std::set<model::OpId> stillRacing;
  for (const GlobalRace &left : racesIn(barrier.mended, input, ledger, output.solverSeconds))
    stillRacing.insert({left.sides[0].origin, left.sides[1].origin});
  if (ledger.hasGap())
    return;
  std::erase_if(races, [&](const GlobalRace &race) {
    if (!race.inOneBlock || stillRacing.contains(race.sides[0].origin) ||
        stillRacing.contains(race.sides[1].origin))
      return false;
    output.findings[barrier.finding].notes.push_back(Wording(input.kernel, race).consequence());
    return true;
  });
}

void search(const KernelInput &input, KernelOutput &output) {
  std::vector<GlobalRace> races = racesIn(input.kernel, input, output.ledger, output.solverSeconds);
  for (const MissingBarrier &barrier : output.missingBarriers)
    absorb(barrier, races, input, output);
  for (const GlobalRace &race : races)
    output.findings.push_back(Wording(input.kernel, race).finding(input.options));
}

} // namespace

void checkGlobalRace(const KernelInput &input, KernelOutput &output) {
  search(input, output);
  noteOtherCalls(input, output, search);
}

} // namespace warpcheck::checkers
