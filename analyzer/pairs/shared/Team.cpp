#include "analyzer/pairs/shared/Team.h"

#include "analyzer/pairs/shared/Thread.h"

namespace warpcheck::proof {

Team::Team(const Outline &outline, const Inputs &inputs, Refuter &refuter)
    : outline(outline), kernel(outline.kernel), inputs(inputs), terms(inputs.terms), refuter(refuter),
      size(model::volumeOf(inputs.block)), frames(terms), arithmetic(kernel, terms) {
  const auto upTo = [&](const char *name, int64_t last) {
    return last == 0 ? Term{} : terms.symbol(name, {0, last});
  };
  for (Term &warp : warps)
    warp = upTo("warp", (size - 1) / model::kWarpSize);
  for (Term &lane : lanes)
    lane = upTo("lane", std::min<int64_t>(size, model::kWarpSize) - 1);
}

Team::~Team() = default;

Thread &Team::thread(Term warp, Term lane) {
  std::unique_ptr<Thread> &known = threads[{warp, lane}];
  if (!known)
    known = std::make_unique<Thread>(*this, warp, lane);
  return *known;
}

Thread &Team::warpOf(const Thread &member) { return thread(member.warp, lanes[2]); }

Term Team::areTwo(const Thread &one, const Thread &other) {
  return terms.all({one.exists(), other.exists(), terms.ne(one.index, other.index)});
}

Term Team::with(Term term, Term symbol, int64_t value) {
  if (symbol.isConstant())
    return term;
  smt::Rewriter rewriter(terms, true);
  rewriter.replace(symbol.base, Term::constant(value));
  return rewriter(term);
}

} // namespace warpcheck::proof
