#include "analyzer/simt/explore/Explorer.h"

#include "analyzer/simt/exec/Run.h"
#include "analyzer/simt/explore/Shapes.h"
#include "analyzer/simt/explore/Steering.h"
#include "analyzer/simt/judge/Judge.h"
#include "analyzer/simt/judge/Reachability.h"
#include "analyzer/support/Tracing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace warpcheck::simt {
namespace {

constexpr size_t kGuessesToAgree = 3;

template <class Map>
void keepCommon(Map &found, const Map &other,
                llvm::function_ref<bool(const typename Map::key_type &)> wasExecuted) {
  std::erase_if(found,
                [&](const auto &entry) { return wasExecuted(entry.first) && !other.contains(entry.first); });
}

bool divergesAt(const Hazards &hazards, OpId op) { return hazards.divergences.contains(op); }

bool hasFault(const Hazards &hazards, const ProtocolError &error) {
  return llvm::any_of(hazards.protocolErrors, [&](const ProtocolError &own) {
    return own.fault == error.fault && own.at.op == error.at.op;
  });
}

/// Keeps what holds under the other guess too, if that one got there.
void intersect(Hazards &found, const Hazards &other) {
  const auto executed = [&](OpId op) { return other.obligations.wasJudged(op); };
  keepCommon(found.conflicts, other.conflicts,
             [&](const auto &ops) { return executed(ops.first) && executed(ops.second); });
  std::erase_if(found.divergences, [&](const auto &entry) { return !divergesAt(other, entry.first); });
  std::erase_if(found.protocolErrors, [&](const ProtocolError &error) { return !hasFault(other, error); });
  // What the other guess left open may be why it lacks a warning.
  found.ledger.merge(other.ledger);
}

/// A broken barrier or protocol that `other` does not have ends runs early, and marks the guess as wrong.
bool breaksAlone(const Hazards &hazards, const Hazards &other) {
  return llvm::any_of(hazards.divergences,
                      [&](const auto &entry) { return !divergesAt(other, entry.first); }) ||
         llvm::any_of(hazards.protocolErrors,
                      [&](const ProtocolError &error) { return !hasFault(other, error); });
}

void merge(Hazards &into, Hazards from) {
  into.conflicts.merge(from.conflicts);
  into.divergences.merge(from.divergences);
  into.outOfBounds.merge(from.outOfBounds);
  llvm::append_range(into.protocolErrors, from.protocolErrors);
  into.halts.merge(from.halts);
  into.ledger.merge(from.ledger);
  into.obligations.merge(from.obligations);
  into.reach.merge(from.reach);
  into.someRunEnded |= from.someRunEnded;
}

bool neverEnds(const model::Kernel &kernel, const model::Loop &loop) {
  return llvm::all_of(llvm::seq_inclusive(loop.header, loop.last), [&](BlockId block) {
    return llvm::all_of(kernel.blocks[block].successors, [&](BlockId next) { return loop.contains(next); });
  });
}

class Explorer {
public:
  Explorer(const model::Kernel &kernel, const Request &request, smt::Solver &solver)
      : kernel(kernel), request(request), solver(solver), addresses(kernel),
        plan(std::in_place, kernel, exactStores), owed(obligationsOf(kernel, plan->pointsTo)),
        budget(solver, ledger, request.budget) {}

  Hazards run() {
    Hazards all = blank();
    model::Recorder recorder(kernel, all.ledger);
    for (const model::Loop &loop : kernel.loops)
      if (neverEnds(kernel, loop))
        recorder.record(Reason::EndlessLoop, kernel.blocks[loop.header].site, "a loop never ends");
    if (!plan->hasWork) {
      all.someRunEnded =
          llvm::any_of(kernel.blocks,
                       [](const model::Block &block) { return block.successors.empty() && !block.traps; }) ||
          !kernel.loops.empty();
      return all;
    }
    if (!addresses.fits()) {
      recorder.record(Reason::Unmodelled, kNone, "a kernel with so many shared variables");
      return all;
    }
    Hazards found = blank();
    for (const model::Launch &launch : request.launches)
      merge(found, runLaunch(&launch));
    // Host code that seems never to reach its launches has been misread, or is dead for this architecture.
    if (!found.someRunEnded && !found.ledger.hasGap())
      merge(found, runLaunch(nullptr));
    merge(all, std::move(found));
    all.ledger.merge(ledger);
    closeUnreachable(*plan, all.reach, all.obligations);
    all.steps = budget.spent();
    return all;
  }

private:
  Hazards blank() const {
    Hazards hazards(kernel);
    hazards.obligations = owed;
    return hazards;
  }

  Hazards runLaunch(const model::Launch *launch) {
    const ShapeChoice choice =
        request.shapes.empty() ? chooseShapes(*plan, launch, solver) : ShapeChoice{request.shapes.vec()};
    if (choice.assumed)
      return runGuesses(launch, choice.shapes);
    Hazards all = blank();
    for (const Shape &shape : choice.shapes)
      merge(all, runSetting({launch, shape, false, request.assumptions}));
    return all;
  }

  Hazards runGuesses(const model::Launch *launch, llvm::ArrayRef<Shape> shapes) {
    std::optional<Hazards> agreed;
    std::optional<Hazards> misfit;
    size_t fitting = 0;
    for (const Shape &shape : shapes) {
      if (agreed && (volumeOf(shape) <= kWarpSize || !agreed->hasWarnings() || fitting == kGuessesToAgree))
        break;
      Hazards hazards = runSetting({launch, shape, true, request.assumptions});
      if (!hazards.outOfBounds.empty() || (!hazards.someRunEnded && !hazards.ledger.hasGap())) {
        if (!misfit)
          misfit = std::move(hazards);
        continue;
      }
      ++fitting;
      if (!agreed || (breaksAlone(*agreed, hazards) && !breaksAlone(hazards, *agreed)))
        agreed = std::move(hazards);
      else if (!breaksAlone(hazards, *agreed) || breaksAlone(*agreed, hazards))
        intersect(*agreed, hazards);
    }
    if (agreed)
      return *std::move(agreed);
    Hazards none = blank();
    if (!misfit || !misfit->someRunEnded)
      return none;
    none.someRunEnded = true;
    // A launch that sizes the memory by the block is wrong whatever size its caller picks.
    if (launch && !launch->dynamicSharedBytes.isConstant() &&
        kernel.objects[misfit->outOfBounds.begin()->second.element.object].dynamic)
      none.outOfBounds = std::move(misfit->outOfBounds);
    else
      none.ledger.record(Reason::NoShapeFits);
    return none;
  }

  /// The other stores to the same objects are likely to be wanted next, and each widening starts over.
  void widenSlice(const llvm::DenseSet<OpId> &wanted) {
    exactStores.insert_range(wanted);
    const auto isStore = [&](OpId id) { return kernel.ops[id].kind == model::OpKind::Store; };
    const auto targets = [&](OpId id) { return plan->pointsTo.objects(kernel.ops[id].address()); };
    for (const BlockPlan &block : plan->blocks)
      for (const OpId id : llvm::make_filter_range(block.ops, isStore))
        if (llvm::any_of(wanted,
                         [&](OpId other) { return isStore(other) && targets(other).anyCommon(targets(id)); }))
          exactStores.insert(id);
  }

  Hazards runSetting(const Setting &setting) {
    for (unsigned widenings = 0;; ++widenings) {
      Hazards hazards = runPaths(setting);
      if (hazards.wantedStores.empty())
        return hazards;
      const size_t before = exactStores.size();
      widenSlice(hazards.wantedStores);
      model::Recorder recorder(kernel, hazards.ledger);
      const model::SiteId site = kernel.ops[*llvm::min_element(hazards.wantedStores)].site;
      if (exactStores.size() == before)
        recorder.record(Reason::Approximated, site, "race");
      if (exactStores.size() == before || !recorder.allows(limits::kSliceWidenings, widenings, site))
        return hazards;
      plan.emplace(kernel, exactStores);
    }
  }

  Hazards runPaths(const Setting &setting) {
    Hazards hazards = blank();
    smt::Terms terms;
    Machine machine(kernel, terms);
    model::Recorder recorder(kernel, hazards.ledger);
    Scenario scenario(*plan, setting, terms, solver, recorder);
    if (scenario.feasible == smt::Answer::Unknown)
      recorder.record(Reason::Undecided, kNone, "whether a launch can happen");
    if (scenario.feasible != smt::Answer::Sat)
      return hazards;
    Memo memo;
    const Context context{
        {*plan, kernel, addresses, terms, machine, scenario, budget, recorder, hazards.reach},
        solver,
        hazards,
        memo};
    Steering steering(context, solver);
    const auto runOnce = [&](smt::Assignment start, bool peeksFail) {
      Path path(solver, std::move(start));
      for (const Term fact : scenario.facts)
        path.add(fact);
      path.facts = path.conditions().size();
      Trace trace;
      Judge judge(context, path, trace);
      const End end = simt::run(context, steering, judge, path, trace, peeksFail);
      steering.finishRun(path, end == End::Finished);
      if (traceLevel() >= 1)
        llvm::errs() << kernel.name.substr(0, 60) << ": " << scenario.threads() << " threads, "
                     << budget.spent() << " steps, " << solver.stats().work << " in the solver, "
                     << terms.size() << " terms, " << llvm::join(scenario.describe(path.assignment()), ", ")
                     << "\n";
      hazards.someRunEnded |= end != End::Trapped;
    };
    runOnce(scenario.assignment, false);
    if (plan->hasPeeks)
      runOnce(scenario.assignment, true);
    while (!budget.isExhausted() && hazards.wantedStores.empty()) {
      std::optional<smt::Assignment> next = steering.nextRun(budget);
      if (!next)
        break;
      runOnce(*std::move(next), false);
    }
    steering.recordWhatIsLeft(budget);
    if (machine.assumedNoWrap())
      recorder.record(Reason::NoWrap);
    return hazards;
  }

  const model::Kernel &kernel;
  const Request &request;
  smt::Solver &solver;
  AddressMap addresses;
  llvm::DenseSet<OpId> exactStores;
  std::optional<Plan> plan;
  model::Obligations owed;
  model::Ledger ledger; ///< what holds whichever guess is kept
  Budget budget;
};

} // namespace

Hazards explore(const model::Kernel &kernel, const Request &request, smt::Solver &solver) {
  return Explorer(kernel, request, solver).run();
}

} // namespace warpcheck::simt
