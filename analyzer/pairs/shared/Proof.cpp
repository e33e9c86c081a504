#include "analyzer/pairs/shared/Proof.h"

#include "analyzer/pairs/shared/Collisions.h"
#include "analyzer/pairs/shared/Overruns.h"
#include "analyzer/support/Tracing.h"

#include <llvm/Support/raw_ostream.h>

namespace warpcheck::proof {
namespace {

using model::Reason;

const char *spellForeign(const model::Op &op) {
  if (op.kind == model::OpKind::Unmodelled)
    return "what is not modelled";
  return op.kind == model::OpKind::Barrier ? "a barrier that threads arrive at without waiting"
                                           : "mbarriers, clusters, bulk copies and asynchronous products";
}

class Prover {
public:
  Prover(const Outline &outline, const Inputs &inputs, Effort &effort, Attempt &attempt)
      : kernel(outline.kernel), attempt(attempt), assumptions(kernel, attempt.assumptions),
        obstacles(kernel, attempt.obstacles), refuter(inputs, effort, attempt.obstacles),
        team(outline, inputs, refuter) {}

  void run() {
    const std::vector<Site> sites = allSites(team);
    attempt.mayTrap = team.outline.mayTrap;
    attempt.liveBlocks.resize(kernel.blocks.size());
    for (const Site site : sites) {
      const model::Op &op = kernel.ops[site.op()];
      attempt.liveBlocks.set(op.block);
      if (site.event->kind == Event::Kind::Foreign) {
        obstacles.record(Reason::BeyondProof, op.site, spellForeign(op));
        return;
      }
      if (site.event->kind == Event::Kind::Access &&
          llvm::any_of(team.outline.pointsTo.objects(site.event->pointer).set_bits(),
                       [&](unsigned object) { return kernel.objects[object].reserved; }))
        assumptions.record(Reason::ReservedMemory);
    }
    Meetings meetings(team, sites);
    const std::vector<Overrun> overruns = findOverruns(team, sites);
    const std::vector<Collision> collisions = findCollisions(team, meetings, sites);
    // Evaluation is cut short once the work is spent, and so is the search for sites and pairs.
    if (!refuter.isExhausted())
      conclude(meetings, overruns, collisions);
    follow(meetings, overruns, collisions);
  }

private:
  /// The three proofs share one induction on time, so none stands without that of races.
  void conclude(const Meetings &meetings, llvm::ArrayRef<Overrun> overruns,
                llvm::ArrayRef<Collision> collisions) {
    const bool valuesHold = llvm::all_of(team.trustedCollectives, [&](OpId id) {
      // A collective that is in doubt can pair only with one of its own kind.
      return !meetings.mayLoseThreads(id) &&
             llvm::none_of(meetings.ofWarps, [&](const Meetings::Doubt &doubt) {
               return kernel.ops[doubt.site.op()].kind == kernel.ops[id].kind;
             });
    });
    if (!valuesHold && meetings.ofWarps.empty())
      obstacles.record(Reason::BeyondProof, kNone, "a vote or a shuffle that some lanes have left");
    if (!valuesHold || !meetings.ofBarriers.empty() || !collisions.empty() ||
        !llvm::all_of(overruns, std::mem_fn(&Overrun::isTrusted)))
      return;
    attempt.claims = {true, meetings.ofWarps.empty(), overruns.empty()};
    for (const Overrun &overrun : overruns)
      assumptions.record(Reason::IndexTrusted, kernel.ops[overrun.site.op()].site);
    if (team.trustsCounters || team.arithmetic.assumedNoWrap())
      assumptions.record(Reason::NoWrap);
    if (team.readsGlobalMemory)
      assumptions.record(Reason::SteadyGlobal);
  }

  void follow(const Meetings &meetings, llvm::ArrayRef<Overrun> overruns,
              llvm::ArrayRef<Collision> collisions) {
    llvm::DenseSet<OpId> doubted;
    for (const Meetings::Doubt &doubt :
         llvm::concat<const Meetings::Doubt>(meetings.ofBarriers, meetings.ofWarps))
      if (doubted.insert(doubt.site.op()).second) {
        leaveOpen(doubt.site, "divergent barrier", doubt.condition);
        if (!doubt.condition.isTrue())
          addLead(Lead::Kind::Divergence, doubt.site, doubt.site, doubt.condition);
      }
    llvm::DenseSet<const Event *> unlimited;
    for (const Overrun &overrun : overruns) {
      if (!overrun.isTrusted)
        leaveOpen(overrun.site, "access out of bounds", overrun.condition);
      if (overrun.isLead && addLead(Lead::Kind::Overrun, overrun.site, overrun.site, overrun.condition))
        attempt.leads.back().isStated = overrun.isStated;
      if (overrun.isUnlimited)
        unlimited.insert(overrun.site.event);
    }
    for (const auto &[earlier, later, condition, mayNeedEqualData] : collisions) {
      leaveOpen(later, "race", condition);
      if (!unlimited.contains(earlier.event) && !unlimited.contains(later.event) &&
          addLead(Lead::Kind::Race, earlier, later, condition))
        attempt.leads.back().mayNeedEqualData = mayNeedEqualData;
    }
  }

  void leaveOpen(Site site, const char *what, Term condition) {
    if (refuter.isExhausted())
      return;
    obstacles.record(Reason::LeadOpen, kernel.ops[site.op()].site, what);
    if (traceLevel() >= 1)
      llvm::errs() << "no proof: " << what << " at line " << kernel.sites[kernel.ops[site.op()].site].line
                   << " if " << smt::toString(condition).substr(0, 2000) << "\n";
  }

  bool addLead(Lead::Kind kind, Site one, Site other, Term condition) {
    std::optional<Lead> lead = makeLead(team, kind, one, other, condition);
    if (!lead)
      return false;
    attempt.leads.push_back(*std::move(lead));
    return true;
  }

  const model::Kernel &kernel;
  Attempt &attempt;
  model::Recorder assumptions;
  model::Recorder obstacles;
  Refuter refuter;
  Team team;
};

} // namespace

Attempt prove(const Outline &outline, const Inputs &inputs, Effort &effort) {
  Attempt attempt;
  Prover(outline, inputs, effort, attempt).run();
  return attempt;
}

} // namespace warpcheck::proof
