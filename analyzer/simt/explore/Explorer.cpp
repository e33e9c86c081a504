#include "analyzer/simt/explore/Explorer.h"

#include "analyzer/simt/exec/Run.h"
#include "analyzer/simt/explore/Exhaustion.h"
#include "analyzer/simt/explore/Guesses.h"
#include "analyzer/simt/explore/Proofs.h"
#include "analyzer/simt/explore/Shapes.h"
#include "analyzer/simt/explore/Steering.h"
#include "analyzer/simt/judge/Judge.h"
#include "analyzer/simt/judge/LostPointers.h"
#include "analyzer/simt/judge/Reachability.h"
#include "analyzer/support/Tracing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace warpcheck::simt {
namespace {

// A ring with mbarriers cannot leap, and its steps are cheap: most values are the same in all lanes.
constexpr double kPipelineBudget = 3;
// Proofs that stand in for runs make a kernel costly as runs would, but should not use up their budget.
constexpr uint64_t kMostChargedForProof = 100000;

bool neverEnds(const model::Kernel &kernel, const model::Loop &loop) {
  return llvm::all_of(llvm::seq_inclusive(loop.header, loop.last), [&](BlockId block) {
    return llvm::all_of(kernel.blocks[block].successors, [&](BlockId next) { return loop.contains(next); });
  });
}

bool keepsLowAddressBits(const Plan &plan) {
  const model::Kernel &kernel = plan.kernel;
  return plan.readsDescriptors || llvm::any_of(plan.needsResult.set_bits(), [&](OpId id) {
           const model::Op &op = kernel.ops[id];
           return op.kind == model::OpKind::And && plan.pointsTo.mayBeIn(id, model::Space::Shared) &&
                  llvm::any_of(op.operands, [&](OpId mask) {
                    return kernel.ops[mask].kind == model::OpKind::Constant &&
                           AddressMap::needsPacking(kernel.ops[mask].immediate);
                  });
         });
}

class Explorer {
public:
  Explorer(const model::Kernel &kernel, const Request &request, smt::Solver &solver)
      : kernel(kernel), request(request), solver(solver), firstPlan(kernel, exactStores),
        addresses(kernel, keepsLowAddressBits(*plan)), proofs(firstPlan, addresses, request.budget),
        owed(obligationsOf(kernel, plan->pointsTo)),
        budget(solver, ledger,
               request.budget * (plan->usesAsyncProxy && plan->hasPhases ? kPipelineBudget : 1)) {}

  Hazards run() {
    Hazards all = blank();
    model::Recorder recorder(kernel, all.ledger);
    for (const model::Loop &loop : kernel.loops)
      if (neverEnds(kernel, loop))
        recorder.record(Reason::EndlessLoop, kernel.blocks[loop.header].site, "a loop never ends");
    recordLostPointers(kernel, plan->pointsTo, recorder);
    const bool isProvable = !all.ledger.hasGap();
    if (!plan->hasWork) {
      all.claims = isProvable ? model::Claims::all() : model::Claims();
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
    evidence = findShapeEvidence(*plan);
    Hazards found = blank();
    for (const model::Launch &launch : request.launches)
      found.merge(runLaunch(&launch));
    // Host code that seems never to reach its launches has been misread, or is dead for this architecture.
    if (!found.someRunEnded && !found.ledger.hasGap())
      found.merge(runLaunch(nullptr));
    all.merge(std::move(found));
    for (const model::Launch &launch : request.hypothetical)
      if (budget.isCheapSoFar() && !all.hasWarnings())
        all.addFindings(notesOn(launch));
    if (!request.triesProofs || !isProvable || !all.someRunEnded || all.hasFindings() ||
        ledger.has(Reason::Undecided) || all.ledger.has(Reason::NoShapeFits))
      all.claims.reset();
    all.ledger.merge(ledger);
    closeUnreachable(*plan, all.reach, all.obligations);
    all.steps = budget.spent();
    all.proofSeconds = proofs.solverSeconds();
    return all;
  }

private:
  Hazards blank() const {
    Hazards hazards(kernel);
    hazards.obligations = owed;
    return hazards;
  }

  /// Only under the shape of its witness, since what another guess shows may be discarded with that guess.
  bool recursIn(const Hazards &hazards, const Setting &setting) const {
    return hazards.outOfBounds.empty() && hazards.someRunEnded &&
           llvm::any_of(request.earlier, [&](const Conflict *conflict) {
             return conflict->witness.setting.block == setting.block &&
                    hazards.conflicts.contains(std::minmax(conflict->first.op, conflict->second.op));
           });
  }

  Hazards runLaunch(const model::Launch *launch) {
    const auto runShape = [&](const Shape &shape, bool assumed) {
      return runSetting({launch, shape, assumed, request.assumptions});
    };
    const ShapeChoice choice = request.shapes.empty() ? chooseShapes(kernel, evidence, launch, solver, ledger)
                                                      : ShapeChoice{request.shapes.vec()};
    if (choice.guesses)
      return runGuesses(kernel, launch, *choice.guesses, budget,
                        [&](const Shape &shape) { return runShape(shape, true); });
    Hazards all = blank();
    std::set<Shape> tried;
    for (const auto [index, shape] : llvm::enumerate(choice.shapes))
      if (!request.shapes.empty() || budget.isCheapSoFar() ||
          ledger.allows(limits::kShapes, static_cast<double>(index))) {
        all.merge(runShape(shape, false));
        tried.insert(shape);
      }
    if (launch != nullptr && (choice.isSample || tried.size() < choice.shapes.size()))
      proveOtherShapes(*launch, tried, all);
    return all;
  }

  void proveOtherShapes(const model::Launch &launch, const std::set<Shape> &tried, Hazards &all) {
    const auto isWorthGoingOn = [&] { return all.claims && all.claims->hasNoRace && !all.hasFindings(); };
    if (!request.triesProofs || !request.mayBeProved)
      all.restrictClaims({});
    if (!isWorthGoingOn())
      return;
    std::optional<std::vector<Shape>> shapes;
    proofs.effort.spendOn([&] { shapes = allShapes(kernel, launch, proofs.effort.solver, all.ledger); });
    if (!shapes)
      all.restrictClaims({});
    for (const Shape &shape : shapes.value_or(std::vector<Shape>()))
      if (!tried.contains(shape) && isWorthGoingOn()) {
        Hazards hazards = blank();
        proofs.conclude(*proofs.attempt({&launch, shape, false, request.assumptions}, Proofs::Patience::Full),
                        hazards);
        all.merge(std::move(hazards));
      }
  }

  /// What a launch that the program never makes would suffer. It has no bearing on the verdict.
  Hazards notesOn(const model::Launch &launch) {
    const model::Ledger before = ledger;
    Hazards notes = runLaunch(&launch);
    ledger = before;
    notes.doubt();
    return notes;
  }

  /// Without a loop, the run is mostly exhaustive, and cheaper than the proof.
  Hazards runSetting(const Setting &setting) {
    using enum Proofs::Patience;
    if (hasRecurred)
      return blank();
    if (!request.triesProofs)
      return runWidening(setting);
    const uint64_t before = proofs.effort.spent();
    std::unique_ptr<Proofs::Case> tried = request.audit          ? proofs.attempt(setting, Full)
                                          : kernel.loops.empty() ? nullptr
                                                                 : proofs.attempt(setting, Short);
    if (tried && !request.audit && tried->makesRunNeedless()) {
      budget.spend(std::min(proofs.effort.spent() - before, kMostChargedForProof));
      return byProofAlone(*tried);
    }
    model::Ledger beforeRun = ledger;
    const bool seeksOnlyOverruns = tried && tried->provesOrder() && !request.audit;
    Hazards hazards = seeksOnlyOverruns ? runForOverruns(setting) : runWidening(setting);
    if (request.audit)
      request.audit(tried->attempt.claims, hazards);
    if (hazards.claims && !(tried && tried->attempt.claims.isWhole()))
      return hazards;
    const bool isWorthMore = request.mayBeProved && !hazards.hasFindings();
    if (!tried || (tried->wasGivenUp() && isWorthMore))
      tried = proofs.attempt(setting, isWorthMore ? Full : Short);
    // What the run had to leave out no longer matters, but for the indices that the proof says it trusts.
    const bool fellShort = hazards.someRunEnded && (hazards.ledger.hasGap() || ledger.hasGap());
    if (!hazards.hasFindings() && (tried->makesRunNeedless() || (fellShort && tried->provesOrder()))) {
      ledger = std::move(beforeRun);
      if (!tried->attempt.claims.staysInBounds)
        ledger.record(Reason::AddressesSampled);
      return byProofAlone(*tried);
    }
    proofs.conclude(*tried, hazards);
    return hazards;
  }

  Hazards byProofAlone(Proofs::Case &tried) {
    Hazards hazards = blank();
    hazards.someRunEnded = true;
    proofs.conclude(tried, hazards);
    return hazards;
  }

  /// An overrun breaks the premise of the proof, so then the whole run is needed.
  Hazards runForOverruns(const Setting &setting) {
    model::Ledger before = ledger;
    budget.startOfRunForOverruns = budget.spent();
    Hazards hazards = runWidening(setting);
    budget.startOfRunForOverruns.reset();
    if (!hazards.hasFindings())
      return hazards;
    ledger = std::move(before);
    return runWidening(setting);
  }

  Hazards runWidening(const Setting &setting) {
    for (unsigned widenings = 0;; ++widenings) {
      Hazards hazards = runPaths(setting);
      if (hazards.wantedStores.empty())
        return hazards;
      const size_t before = exactStores.size();
      addWantedStores(*plan, hazards.wantedStores, exactStores);
      model::Recorder recorder(kernel, hazards.ledger);
      const model::SiteId site = kernel.ops[*llvm::min_element(hazards.wantedStores)].site;
      if (exactStores.size() == before)
        recorder.record(Reason::Approximated, site, "race");
      if (exactStores.size() == before || !recorder.allows(limits::kSliceWidenings, widenings, site))
        return hazards;
      plan = &widerPlan.emplace(kernel, exactStores);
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
    if (const model::Launch *launch = setting.launch; scenario.feasible == smt::Answer::Unsat && !launch)
      recorder.record(Reason::Contradiction, kNone, llvm::join(setting.assumptions, ", "));
    else if (scenario.feasible == smt::Answer::Unsat)
      ledger.record(Reason::DeadLaunch, {launch->file, launch->line, launch->column});
    if (scenario.feasible != smt::Answer::Sat)
      return hazards;
    Memo memo;
    const Context context{
        {*plan, kernel, addresses, terms, machine, scenario, budget, recorder, hazards.reach, {}},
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
      steering.finishRun(path, end);
      if (traceLevel() >= 1)
        llvm::errs() << kernel.name.substr(0, 60) << ": " << scenario.threads() << " threads, "
                     << budget.spent() << " steps, " << solver.stats().work << " in the solver, "
                     << terms.size() << " terms, " << llvm::join(scenario.describe(path.assignment()), ", ")
                     << "\n";
      hazards.someRunEnded |= end != End::Trapped;
      return path.assignment();
    };
    // A run in which another test of an mbarrier could fail is repeated with all tests failing.
    size_t peeksTried = 0;
    const auto runBothWays = [&](smt::Assignment start) {
      smt::Assignment reached = runOnce(std::move(start), false);
      const size_t peeks = hazards.reach.failablePeeks.size();
      if (std::exchange(peeksTried, peeks) == peeks)
        return;
      steering.followAssignment();
      runOnce(std::move(reached), true);
    };
    runBothWays(scenario.assignment);
    while (!budget.isExhausted() && hazards.wantedStores.empty()) {
      if (hasRecurred = recursIn(hazards, setting); hasRecurred)
        return hazards;
      std::optional<smt::Assignment> next = steering.nextRun(budget);
      if (!next)
        break;
      runBothWays(*std::move(next));
    }
    steering.recordWhatIsLeft(budget);
    if (machine.assumedNoWrap())
      recorder.record(Reason::NoWrap);
    recordSampledState(*plan, recorder);
    if (!mayBeExhaustive(*plan, hazards.ledger) || machine.guesses() > 0 || ledger.has(Reason::StepBudget) ||
        !hazards.wantedStores.empty() || !hazards.halts.empty())
      return hazards;
    if (steering.coversAllPaths(scenario.facts))
      hazards.claims = {true, true, !hazards.ledger.has(Reason::IndexTrusted)};
    else
      recorder.record(Reason::PathsSampled);
    return hazards;
  }

  const model::Kernel &kernel;
  const Request &request;
  smt::Solver &solver;
  llvm::DenseSet<OpId> exactStores;
  const Plan firstPlan;
  std::optional<Plan> widerPlan;
  const Plan *plan = &firstPlan;
  AddressMap addresses;
  Proofs proofs;
  ShapeEvidence evidence;
  model::Obligations owed;
  model::Ledger ledger; ///< what holds whichever guess is kept
  Budget budget;
  bool hasRecurred = false;
};

} // namespace

Hazards explore(const model::Kernel &kernel, const Request &request, smt::Solver &solver) {
  return Explorer(kernel, request, solver).run();
}

} // namespace warpcheck::simt
