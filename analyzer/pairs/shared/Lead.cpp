#include "analyzer/pairs/shared/Lead.h"

namespace warpcheck::proof {
namespace {

constexpr std::array<int64_t, 7> kIterationBounds{1, 4, 16, 40, 140, 520, 4200};
// Past a byte's wrap, and then as far as the launch may allow.
constexpr std::array<int64_t, 4> kPatience{260, 66, 18, 6};

} // namespace

std::optional<Lead> makeLead(Team &team, Lead::Kind kind, Site one, Site other, Term condition) {
  smt::Terms &terms = team.terms;
  llvm::SmallVector<Term> iterations; // the last is of an outermost loop
  for (const Site site : {one, other})
    for (const Frame *frame = site.frame; frame->loop != kNone; frame = frame->parent)
      iterations.push_back(frame->iteration);
  const auto routeWithin = [&](int64_t most, Term further) -> std::optional<Lead::Route> {
    for (const Term iteration : iterations)
      if (!iteration.isConstant())
        further = terms.both(further, terms.le(iteration, Term::constant(most)));
    std::optional<smt::Assignment> solution = team.refuter.solutionOf(terms.both(condition, further));
    if (!solution)
      return std::nullopt;
    Lead::Route route{*std::move(solution)};
    smt::Evaluator valueOf(route.inputs);
    for (const Term iteration : iterations)
      route.iterations = std::max<int64_t>(route.iterations, valueOf(iteration) + 1);
    return route;
  };
  for (const int64_t most : llvm::ArrayRef(kIterationBounds).take_front(iterations.empty() ? 1 : SIZE_MAX)) {
    std::optional<Lead::Route> shortest = routeWithin(most, smt::kTrue);
    if (!shortest)
      continue;
    Lead lead{kind, {one.op(), other.op()}, *std::move(shortest)};
    for (const int64_t least : kPatience)
      if (!lead.patient && !iterations.empty() && condition.has(smt::kApproximate))
        lead.patient = routeWithin(least + most, terms.le(Term::constant(least), iterations.back()));
    return lead;
  }
  return std::nullopt;
}

} // namespace warpcheck::proof
