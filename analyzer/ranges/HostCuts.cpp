#include "analyzer/ranges/HostCuts.h"

#include "analyzer/smt/Variables.h"

namespace warpcheck::ranges {

using model::Launch;
using model::OpKind;

namespace {

const Launch::Argument *argumentAt(const Launch &launch, model::Slot slot) {
  const auto found = llvm::find_if(launch.arguments, [&](const Launch::Argument &argument) {
    return model::Slot(argument.parameter, argument.offset) == slot;
  });
  return found != launch.arguments.end() ? &*found : nullptr;
}

/// Host terms do not wrap, so a 32-bit argument that is as large as a 64-bit input was cut somewhere.
bool isCut(const Launch::Argument *argument) {
  if (argument == nullptr || argument->width != 32)
    return argument != nullptr && argument->bitsKept != 0;
  const auto isWide = [](const smt::Node *size) { return size->range.hi > Launch::kBeyondSumsOfInts; };
  return argument->narrowed || (argument->value.range().hi > Launch::kBeyondSumsOfInts &&
                                llvm::any_of(smt::magnitudesOf(argument->value), isWide));
}

/// Whether `start` has the sizes of the grid and of all strides in `address`, and so steps over all that the
/// kernel covers. One with fewer, such as the start of the keys in a packed row, lies within a row.
bool stepsOverAll(const Dataflow &flow, Layout &layout, const Launch &launch, Term start, OpId address) {
  std::set<const smt::Node *> covered = smt::magnitudeSetOf(launch.grid[0]);
  for (const Monomial &term : layout.expand(address)) {
    for (const OpId extent :
         term.grows() || term.lane ? llvm::ArrayRef(term.extents) : llvm::ArrayRef<OpId>()) {
      const std::optional<model::Slot> slot = model::slotOf(flow.kernel, extent);
      const Launch::Argument *stride = slot ? argumentAt(launch, *slot) : nullptr;
      if (stride == nullptr)
        return false;
      covered.merge(smt::magnitudeSetOf(stride->value));
    }
  }
  const std::set<const smt::Node *> sizes = smt::magnitudeSetOf(start);
  return sizes.size() > 1 && std::ranges::includes(sizes, covered);
}

} // namespace

std::optional<model::Slot> narrowSlotOf(const model::Kernel &kernel, OpId value) {
  const model::Op &op = kernel.ops[value];
  const bool isPassed = op.width == 32 && (op.kind == OpKind::Argument || op.kind == OpKind::Load);
  return isPassed ? model::slotOf(kernel, value) : std::nullopt;
}

bool isCutBySome(const model::Kernel &kernel, llvm::ArrayRef<Launch> launches, OpId value) {
  const OpKind kind = kernel.ops[value].kind;
  if (kind != OpKind::Argument && kind != OpKind::Load)
    return false;
  const auto slot =
      model::slotOf(kernel, value) ? model::slotOf(kernel, value) : model::tableSlotOf(kernel, value);
  return slot &&
         llvm::any_of(launches, [&](const Launch &launch) { return isCut(argumentAt(launch, *slot)); });
}

unsigned bitsKept(const Launch &launch, model::Slot slot) { return argumentAt(launch, slot)->bitsKept; }

bool cutsOnHost(const Launch &launch, const Candidate &candidate, model::Recorder &ledger) {
  const Launch::Argument *argument = argumentAt(launch, *candidate.slot);
  if (!isCut(argument))
    return false;
  // A check on a value that the host interpreter lost is lost with it.
  const bool staysSmall = argument->isOwnSize || argument->value.has(smt::kApproximate) ||
                          (candidate.isUsuallyNarrow && !argument->narrowed);
  if (staysSmall)
    ledger.record(model::Reason::SmallOffset);
  return !staysSmall;
}

bool isNarrowProduct(const Launch &launch, model::Slot slot) {
  const Launch::Argument *argument = argumentAt(launch, slot);
  return argument != nullptr && !argument->narrowed && smt::contains(argument->value, smt::Kind::Mul);
}

std::vector<Launch::NarrowCount> twinsOnHost(const Thread &thread, Term count) {
  std::vector<Launch::NarrowCount> twins;
  llvm::copy_if(thread.gridCounts(), std::back_inserter(twins), [&](const Launch::NarrowCount &other) {
    return smt::magnitudeSetOf(other.value) == smt::magnitudeSetOf(count);
  });
  return twins;
}

std::vector<Term> fitsOfOtherSizes(const Thread &thread, Term count) {
  const std::set<const smt::Node *> sizes = smt::magnitudeSetOf(count);
  std::vector<Term> fits;
  llvm::copy_if(thread.hostSizesFit(), std::back_inserter(fits), [&](Term fit) {
    bool isTwin = false;
    smt::walk(fit, [&](const smt::Node &node) {
      isTwin |= node.kind == smt::Kind::AtMost && smt::magnitudeSetOf(node.operands[0]) == sizes;
      return !isTwin && node.kind != smt::Kind::AtMost;
    });
    return !isTwin;
  });
  return fits;
}

std::vector<Candidate> findCutStarts(const Dataflow &flow, Layout &layout, llvm::ArrayRef<Launch> launches,
                                     model::Recorder &ledger) {
  std::vector<Candidate> found;
  for (const model::Block &block : flow.kernel.blocks) {
    for (const OpId id : block.ops) {
      const std::optional<model::Slot> slot = narrowSlotOf(flow.kernel, id);
      const auto cuts = [&](const Launch &launch) { return isCut(argumentAt(launch, *slot)); };
      if (!slot || llvm::none_of(launches, cuts))
        continue;
      std::vector<Route> routes = routesFrom(flow, layout, id, {}, ledger);
      std::erase_if(routes, [&](const Route &route) {
        return route.divided || llvm::none_of(launches, [&](const Launch &launch) {
                 return cuts(launch) &&
                        stepsOverAll(flow, layout, launch, argumentAt(launch, *slot)->value, route.address);
               });
      });
      if (!routes.empty())
        found.push_back({.kind = Candidate::Kind::NarrowedStart,
                         .op = id,
                         .value = id,
                         .root = id,
                         .routes = std::move(routes),
                         .slot = slot});
    }
  }
  return found;
}

} // namespace warpcheck::ranges
