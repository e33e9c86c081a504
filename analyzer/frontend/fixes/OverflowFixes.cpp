#include "analyzer/frontend/fixes/OverflowFixes.h"

#include "analyzer/frontend/fixes/Casting.h"
#include "analyzer/frontend/fixes/OwnFiles.h"
#include "analyzer/frontend/fixes/Retyping.h"
#include "analyzer/frontend/fixes/Rewrite.h"

#include <clang/Basic/SourceManager.h>

#include <list>

namespace warpcheck::frontend {
namespace {

using namespace clang;

struct Plan {
  report::Fix fix;
  std::string obstacle;
  bool changesAlias = false;
  llvm::DenseSet<SourceLocation> footprint; ///< of the expressions and declarations that it relies on
};

/// Findings that share a fix.
struct Group {
  std::vector<report::Finding *> findings;
  Seeds seeds;
  Plan plan;
};

class Planner {
public:
  Planner(const ASTContext &context, const Preprocessor &preprocessor)
      : sources(context.getSourceManager()), files(preprocessor), flow(context, files) {}

  void addFixes(llvm::ArrayRef<report::Finding *> findings) {
    std::vector<report::Finding *> withAliases;
    for (const Group &group : groupsOf(findings, /*viaAliases=*/true)) {
      offer(group);
      if (group.plan.changesAlias)
        llvm::append_range(withAliases, group.findings);
    }
    for (const Group &group : groupsOf(withAliases, /*viaAliases=*/false))
      offer(group);
  }

private:
  std::list<Group> groupsOf(llvm::ArrayRef<report::Finding *> findings, bool viaAliases) {
    std::list<Group> groups;
    for (report::Finding *finding : findings) {
      // The instantiations of a template mostly repeat one finding.
      const auto same = llvm::find_if(groups, [&](const Group &group) {
        return llvm::any_of(group.findings, [&](const report::Finding *other) {
          return other->culprits == finding->culprits;
        });
      });
      if (same != groups.end())
        same->findings.push_back(finding);
      else if (std::optional<Seeds> seeds = seedsOf(flow, finding->culprits))
        add({{finding}, *std::move(seeds)}, groups, viaAliases);
      else
        groups.push_back({.findings = {finding},
                          .plan = {.obstacle = "the offset passes through memory or a library's code"}});
    }
    return groups;
  }

  void add(Group group, std::list<Group> &groups, bool viaAliases) {
    group.plan = planFor(group.seeds, viaAliases);
    const auto meets = [&](const Group &other) {
      return group.plan.obstacle.empty() && other.plan.obstacle.empty() &&
             llvm::any_of(group.plan.footprint,
                          [&](SourceLocation place) { return other.plan.footprint.contains(place); });
    };
    const auto met = llvm::find_if(groups, meets);
    if (met == groups.end()) {
      groups.push_back(std::move(group));
      return;
    }
    llvm::append_range(group.findings, met->findings);
    group.seeds.add(met->seeds);
    groups.erase(met);
    add(std::move(group), groups, viaAliases);
  }

  static void offer(const Group &group) {
    for (report::Finding *finding : group.findings) {
      if (group.plan.obstacle.empty())
        finding->fixes.push_back(group.plan.fix);
      else if (finding->fixes.empty() && !group.plan.changesAlias)
        finding->notes.push_back({finding->location, "no fix is offered: " + group.plan.obstacle});
    }
  }

  Plan planFor(const Seeds &seeds, bool viaAliases) {
    Rewrite rewrite(flow, files);
    if (seeds.isDoubtful)
      rewrite.doubt("the value may be a hash, or choose a library's instantiation");
    const Widening widening = widen(flow, files, seeds, viaAliases, rewrite);
    retypeDeclarations(flow, files, widening, rewrite);
    addCasts(flow, files, widening, rewrite);
    Plan plan{.fix = {.description = "compute the offset in 64 bits", .edits = rewrite.finish()},
              .obstacle = rewrite.obstacle,
              .changesAlias = !widening.aliases.empty(),
              .footprint = footprintOf(widening)};
    if (plan.changesAlias)
      plan.fix.description = "make '" + widening.aliases.front()->getNameAsString() + "' a 64-bit type";
    plan.fix.safe = rewrite.whyUnsafe.empty();
    if (!plan.fix.safe)
      plan.fix.description += ": " + rewrite.whyUnsafe;
    if (plan.fix.edits.empty() && plan.obstacle.empty())
      plan.obstacle = "the type comes from a template's argument";
    return plan;
  }

  llvm::DenseSet<SourceLocation> footprintOf(const Widening &widening) const {
    llvm::DenseSet<SourceLocation> places;
    for (const Expr *expression : widening.expressions) {
      places.insert(sources.getFileLoc(expression->getBeginLoc()));
      if (const Use &use = flow.useOf(*expression); use.user != nullptr && use.role != Use::Role::Other)
        places.insert(sources.getFileLoc(use.user->getExprLoc()));
    }
    for (const Holder holder : widening.holders) {
      places.insert(holder->getBeginLoc());
      for (const Expr *value : flow.stores.of(holder))
        places.insert(sources.getFileLoc(value->getBeginLoc()));
    }
    return places;
  }

  const SourceManager &sources;
  OwnFiles files;
  ValueFlow flow;
};

} // namespace

void addOverflowFixes(const ASTContext &context, const Preprocessor &preprocessor,
                      llvm::MutableArrayRef<report::Finding> findings) {
  std::vector<report::Finding *> overflows;
  for (report::Finding &finding : findings)
    if (!finding.culprits.empty())
      overflows.push_back(&finding);
  if (!overflows.empty())
    Planner(context, preprocessor).addFixes(overflows);
}

} // namespace warpcheck::frontend
