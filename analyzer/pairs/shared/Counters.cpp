#include "analyzer/pairs/shared/Counters.h"

#include "analyzer/pairs/shared/Thread.h"
#include "analyzer/smt/Integers.h"
#include "analyzer/smt/Literal.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::proof {
namespace {

using Use = Frames::Use;

// A 64-bit counter that is halved, and its last test.
constexpr int64_t kMostUnrolled = 66;
constexpr int64_t kLongestPeriod = 128;
constexpr int64_t kLongestSymbolicPeriod = 4;
constexpr int64_t kLatestCycleStart = 3;
// How far past a symbolic iteration values follow from one another.
constexpr int64_t kFurthestFollowed = 16;

/// If `condition` says `iteration < count`, that count. It may itself depend on the iteration.
std::optional<Term> countIn(smt::Terms &terms, Term condition, Term iteration) {
  const smt::Literal literal = smt::Literal::of(condition);
  const Term form{literal.form, 0};
  for (const Term addend : smt::addendsOf(form)) {
    const bool rises = addend.offset > 0;
    if (addend.base != iteration.base || literal.excluded ||
        (rises ? literal.range.lo != smt::kMin : literal.range.hi != smt::kMax))
      continue;
    const Term rest = terms.sub(form, terms.scale(iteration, addend.offset));
    const Term room = rises ? terms.scale(rest, -1).plus(literal.range.hi) : rest.plus(-literal.range.lo);
    return terms.max({}, terms.floorDiv(room, Term::constant(std::abs(addend.offset))).plus(1));
  }
  return std::nullopt;
}

/// Whether it rests on anything of the probe's iteration but the loop's own variables.
bool readsInLoop(Term term, const Frame &probe) {
  bool reads = false;
  smt::walk(term, [&](const smt::Node &node) {
    reads |=
        node.kind == smt::Kind::Opaque && node.value != kProbed && dependsOn({&node, 0}, probe.iteration);
    return !reads && !node.isVariable();
  });
  return reads;
}

} // namespace

Counters::Counters(Thread &thread) : thread(thread), team(thread.team), terms(team.terms) {}

Term Counters::probed(OpId phi, const Frame &probe) {
  return terms.opaque(kProbed, {Term::constant(phi), probe.key},
                      model::SignedArithmetic::rangeOf(team.kernel.ops[phi].width));
}

std::optional<Term> Counters::stepOf(OpId phi, const Frame &probe) {
  const Term step = terms.sub(thread.control.update(phi, probe), probed(phi, probe));
  return dependsOn(step, probe.iteration) ? std::nullopt : std::optional(step);
}

/// The loop's variables that `term` depends on, over any number of iterations.
llvm::SmallVector<OpId> Counters::variablesBehind(Term term, const Frame &probe) {
  llvm::SmallSetVector<OpId, 4> phis;
  const auto collect = [&](Term root) {
    smt::walk(root, [&](const smt::Node &node) {
      if (node.kind == smt::Kind::Opaque && node.value == kProbed && node.operands[1] == probe.key)
        phis.insert(node.operands[0].offset);
      return node.id > probe.key.base->id;
    });
  };
  collect(term);
  // NOLINTNEXTLINE(modernize-loop-convert): it grows.
  for (size_t next = 0; next < phis.size(); ++next)
    collect(thread.control.update(phis[next], probe));
  llvm::SmallVector<OpId> sorted(phis.begin(), phis.end());
  llvm::sort(sorted);
  return sorted;
}

/// Threads that agree in these agree in the variables, by induction on the iterations.
llvm::SmallVector<Term> Counters::historyOf(llvm::ArrayRef<OpId> phis, const Frame &probe) {
  llvm::SmallVector<Term> history;
  for (const OpId phi : phis)
    llvm::append_values(history, thread.control.choose(phi, *probe.parent),
                        thread.control.update(phi, probe));
  return history;
}

/// Whether no value that the loop reads bears on them.
bool Counters::areSelfContained(llvm::ArrayRef<OpId> phis, const Frame &probe) {
  return llvm::none_of(phis, [&](OpId phi) {
    return team.kernel.ops[phi].has(model::kFloat) || readsInLoop(thread.control.update(phi, probe), probe);
  });
}

Counters::Cycle Counters::cycleOf(OpId phi, llvm::ArrayRef<OpId> phis, const Frame &probe) {
  if (!areSelfContained(phis, probe) ||
      llvm::any_of(phis, [&](OpId each) { return !stepOf(each, probe).value_or(Term{}).is(0); }))
    return {};
  const auto at = [&](OpId each, int64_t iteration) {
    return thread.valueOf(each, team.frames.at(probe.loop, *probe.parent, Term::constant(iteration)));
  };
  Cycle cycle;
  for (int64_t length = 1; length <= kLongestPeriod; ++length) {
    cycle.values.push_back(at(phi, length - 1));
    const auto cameBack = [&](int64_t to) {
      return llvm::all_of(phis, [&](OpId each) { return at(each, length) == at(each, to); });
    };
    for (cycle.start = 0; cycle.start < std::min(length, kLatestCycleStart + 1); ++cycle.start)
      if (cameBack(cycle.start))
        return cycle;
    if (cameBack(length - 1) ||
        (length >= kLongestSymbolicPeriod && at(phi, length).base != cycle.values[0].base))
      break;
  }
  return {};
}

Term Counters::valueIn(const Cycle &cycle, Term iteration) {
  const llvm::ArrayRef<Term> period = llvm::ArrayRef(cycle.values).drop_front(cycle.start);
  const Term phase = terms.floorMod(iteration.plus(-cycle.start), Term::constant(std::ssize(period)));
  const Term step = terms.sub(period.drop_front(period.size() > 1 ? 1 : 0).front(), period.front());
  Term value = terms.add(period.front(), step.isConstant() ? terms.mul(phase, step) : Term{});
  for (const auto [position, each] : llvm::enumerate(period))
    if (!step.isConstant() || each != period.front().plus(step.offset * static_cast<int64_t>(position)))
      value = terms.ite(terms.eq(phase, Term::constant(static_cast<int64_t>(position))), each, value);
  for (int64_t early = 0; early < cycle.start; ++early)
    value = terms.ite(terms.eq(iteration, Term::constant(early)), cycle.values[early], value);
  return value;
}

/// An interval that holds the start, and that an iteration cannot leave.
smt::Range Counters::invariantOf(OpId phi, Term start, const Frame &probe) {
  const smt::Range whole = model::SignedArithmetic::rangeOf(team.kernel.ops[phi].width);
  const smt::Range first = smt::meet(start.range(), whole);
  const int64_t floor = std::min<int64_t>(first.lo, 0);
  for (const smt::Range candidate : {smt::Range{floor, first.hi}, {first.lo, whole.hi}, {floor, whole.hi}}) {
    if (candidate.lo >= candidate.hi)
      continue;
    smt::Rewriter within(terms, true);
    within.replace(probed(phi, probe).base, terms.symbol("state", candidate));
    if (smt::meet(within(thread.control.update(phi, probe)).range(), whole).within(candidate))
      return candidate;
  }
  return whole;
}

Counters::Form Counters::formOf(OpId phi, const Frame &probe) {
  if (const auto known = forms.find({phi, &probe}); known != forms.end())
    return known->second;
  Form form{thread.control.choose(phi, *probe.parent), stepOf(phi, probe)};
  if (!form.step) {
    const llvm::SmallVector<OpId> phis = variablesBehind(probed(phi, probe), probe);
    form.cycle = cycleOf(phi, phis, probe);
    form.causes = historyOf(phis, probe);
    form.range = invariantOf(phi, form.start, probe);
  }
  return forms[{phi, &probe}] = form;
}

Term Counters::valueOf(OpId phi, const Frame &frame) {
  const Term iteration = frame.iteration;
  if (frame.isProbe)
    return probed(phi, frame);
  if (iteration.is(0))
    return thread.control.choose(phi, *frame.parent);
  const auto following = [&] { return thread.control.update(phi, team.frames.next(frame, -1)); };
  const Frame &probe = probeOf(frame.loop, *frame.parent);
  if (iteration.isConstant() && smt::Range{1, kLongestPeriod}.contains(iteration.offset) &&
      !stepOf(phi, probe))
    return following();
  const Form form = formOf(phi, probe);
  if (form.step) {
    team.trustsCounters = true;
    return terms.add(form.start, terms.mul(iteration, *form.step));
  }
  if (!form.cycle.values.empty())
    return valueIn(form.cycle, iteration);
  if (!iteration.isConstant() && iteration.base->kind == smt::Kind::Symbol &&
      smt::Range{0, kFurthestFollowed}.contains(iteration.offset))
    return terms.ite(terms.eq(iteration, {}), form.start, following());
  return thread.unknown(phi, frame, form.causes, smt::kApproximate, form.range);
}

std::optional<Term> Counters::tripCount(uint32_t loop, const Frame &parent) {
  const Frame &any = team.frames.any(loop, parent, Use::Unbounded);
  const Term goesOn = thread.control.goesOn(any);
  if (goesOn.isConstant())
    return goesOn.isFalse() ? std::optional(Term{}) : std::nullopt;
  const std::optional<Term> count = countIn(terms, goesOn, any.iteration);
  return count && !dependsOn(*count, any.iteration) ? count : std::nullopt;
}

std::vector<const Frame *> Counters::unroll(uint32_t loop, const Frame &parent) {
  if (parent.liesInProbe())
    return {};
  const Frame &probe = probeOf(loop, parent);
  const llvm::SmallVector<OpId> phis = variablesBehind(thread.control.goesOn(probe), probe);
  const auto isScaled = [&](OpId phi) { return !stepOf(phi, probe) && areSelfContained(phi, probe); };
  const llvm::SmallVector<OpId> scaled(llvm::make_filter_range(phis, isScaled));
  std::vector<const Frame *> frames;
  Term begins = thread.control.comesTo(team.kernel.loops[loop].header, parent);
  for (int64_t number = 0; !scaled.empty() && number < kMostUnrolled; ++number) {
    const Frame &frame = *frames.emplace_back(&team.frames.at(loop, parent, Term::constant(number)));
    begins = terms.both(begins, thread.control.goesOn(frame));
    if (team.refuter.refutes(begins))
      return frames;
    // A counter that is doubled wraps to zero and stays there. A loop that then goes on never ends.
    const Frame &next = team.frames.next(frame);
    const auto staysZero = [&](OpId phi) {
      return thread.valueOf(phi, frame).is(0) && thread.valueOf(phi, next).is(0);
    };
    const auto stays = [&](OpId phi) { return thread.valueOf(phi, frame) == thread.valueOf(phi, next); };
    if (llvm::any_of(scaled, staysZero) && llvm::all_of(phis, stays) && areSelfContained(phis, probe) &&
        !readsInLoop(thread.control.goesOn(probe), probe)) {
      team.trustsCounters = true;
      return frames;
    }
  }
  return {};
}

llvm::ArrayRef<const Frame *> Counters::unrolled(uint32_t loop, const Frame &parent) {
  // The first thread is any thread, so its answer holds for all.
  Counters &any = team.first().counters;
  if (!any.unrollings.contains({loop, &parent})) {
    std::vector<const Frame *> frames = any.unroll(loop, parent);
    any.unrollings.try_emplace({loop, &parent}, std::move(frames));
  }
  return any.unrollings.find({loop, &parent})->second;
}

llvm::SmallVector<const Frame *, 1> Counters::iterations(uint32_t loop, const Frame &parent, Use use) {
  if (const llvm::ArrayRef<const Frame *> all = unrolled(loop, parent); !all.empty())
    return {all.begin(), all.end()};
  Control &control = team.first().control;
  const Frame &any = team.frames.any(loop, parent, Use::Unbounded);
  const BlockId header = team.kernel.loops[loop].header;
  int64_t last = Frames::kMostIterations;
  const auto limitBy = [&](Term condition, int64_t shift) {
    for (const Term conjunct : smt::conjunctsOf(condition.isConstant() ? smt::kTrue : condition))
      if (const std::optional<Term> count = countIn(terms, conjunct, any.iteration))
        last = std::min(last, std::max<int64_t>(count->range().hi + shift, 0));
  };
  limitBy(control.goesOn(any), 0);
  for (const BlockId next : team.kernel.blocks[header].successors)
    if (team.outline.testsFirst(loop) && team.kernel.loops[loop].contains(next))
      limitBy(control.takes(header, next, any), -1);
  return {&team.frames.any(loop, parent, use, last)};
}

llvm::SmallVector<const Frame *, 1> Counters::lastIterations(uint32_t loop, const Frame &parent) {
  if (const llvm::ArrayRef<const Frame *> all = unrolled(loop, parent); !all.empty())
    return {all.begin(), all.end()};
  if (const std::optional<Term> count = tripCount(loop, parent))
    return {&team.frames.at(loop, parent, *count)};
  const Frame &probe = probeOf(loop, parent);
  const Term goesOn = thread.control.goesOn(probe);
  llvm::SmallVector<Term> identity = historyOf(variablesBehind(goesOn, probe), probe);
  llvm::append_values(identity, probe.key, goesOn);
  return {&team.frames.at(
      loop, parent, terms.opaque(kLastIteration, identity, {0, Frames::kMostIterations}, smt::kApproximate))};
}

} // namespace warpcheck::proof
