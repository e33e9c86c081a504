#include "analyzer/simt/explore/Steering.h"

#include "analyzer/smt/Integers.h"

namespace warpcheck::simt {
namespace {

// Threads whose conditions stand for all in a query for a split.
constexpr size_t kSplitSample = 48;
constexpr unsigned kFewestGroupedTrips = 3;

template <class Item>
llvm::SmallVector<Item> sample(llvm::ArrayRef<Item> items, size_t count) {
  if (items.size() <= count)
    return llvm::SmallVector<Item>(items);
  llvm::SmallVector<Item> chosen{items[1]};
  for (size_t i = 0; i < count; ++i)
    chosen.push_back(items[i * (items.size() - 1) / (count - 1)]);
  return chosen;
}

} // namespace

Steering::Edge Steering::edgeOf(const Fork &fork, Outcome outcome, bool paired) const {
  const bool split = outcome == Outcome::SplitWarp || outcome == Outcome::SplitBlock;
  // Only a loop's own test tells all the iterations of the prefix apart.
  const unsigned distinct = fork.exit && !split && !paired ? prefixAt(fork) : 1;
  unsigned iteration = std::min(fork.iteration, distinct);
  if (fork.exit && outcome == (*fork.exit ? Outcome::All : Outcome::None) && iteration < distinct &&
      groupsTripCounts())
    iteration = iteration > plan.stages    ? plan.stages + 1
                : iteration == plan.stages ? iteration
                                           : std::min(iteration, kFewestGroupedTrips);
  return {fork.block, fork.lastBarrier, iteration, outcome, paired ? fork.previous + 1 : 0};
}

bool Steering::covered(const Fork &fork, bool taken, bool paired) const {
  const auto found = progress.find(edgeOf(fork, taken ? Outcome::All : Outcome::None, paired));
  return found != progress.end() && found->second.covered;
}

/// That some threads have left a loop shows only if the others go round it once more.
bool Steering::followsParting(const Fork &fork) const {
  const auto parting = partings.find(plan.kernel.blocks[fork.block].loop);
  return parting != partings.end() && fork.block < parting->second.block &&
         fork.iteration == parting->second.iteration + 1;
}

std::optional<bool> Steering::choose(const Fork &fork) const {
  // With known sizes the ragged tile comes in the last iteration alone, so one run goes all the way.
  const bool stays =
      fork.mustStay || followsParting(fork) || (fork.sizesKnown && !ranOut.contains(fork.block));
  if (fork.exit && (stays || fork.iteration >= prefixAt(fork)))
    return *fork.exit != stays;
  for (const bool paired : {false, true})
    for (const bool taken : {fork.preferred, !fork.preferred})
      if (!covered(fork, taken, paired))
        return taken;
  if (fork.exit)
    return fork.exit;
  const bool leaves =
      plan.blocks[plan.kernel.blocks[fork.block].successors[fork.preferred ? 1 : 0]].onlyExits;
  return leaves ? std::optional(fork.preferred) : std::nullopt;
}

Steering::Visit &Steering::visitOf(Path &path, const Fork &fork, llvm::ArrayRef<Term> conditions) {
  const auto [entry, isNew] = visitOfInstance.try_emplace(fork.instance, history.visits.size());
  if (!isNew)
    return history.visits[entry->second];
  forks.insert(fork.block);
  Visit visit{fork, path.conditions().size()};
  const bool overdue = fork.exit && fork.iteration > 2 * prefixAt(fork);
  const std::optional<bool> choice = target && !overdue && !fork.mustStay ? std::nullopt : choose(fork);
  visit.steered = !target || choice;
  visit.wanted = choice.value_or(path.valueOf(conditions.front()) != 0);
  if (target == fork.instance) {
    target.reset();
    // The first warp goes on before the others show that the threads part here.
    if (fork.exit && (pursued->outcome == Outcome::SplitWarp || pursued->outcome == Outcome::SplitBlock))
      partings.try_emplace(plan.kernel.blocks[fork.block].loop, fork);
  }
  return history.visits.emplace_back(std::move(visit));
}

void Steering::steer(Path &path, const Fork &fork, Visit &visit, llvm::ArrayRef<Term> conditions) {
  llvm::SmallVector<Term> wanted;
  for (const Term term : conditions)
    if (!path.truthOf(term))
      wanted.push_back(visit.wanted ? term : terms.negate(term));
  if (!wanted.empty())
    llvm::append_range(wanted, promised);
  // What a quick search misses becomes a goal. Only a loop that has to end cannot wait for that.
  const bool urgent =
      fork.exit && (fork.iteration > prefixAt(fork) + 1 || fork.mustStay) && (fork.iteration % 4 == 0);
  visit.steered =
      path.steerTo(wanted, urgent ? smt::Method::Complete : smt::Method::Quick) == smt::Answer::Sat;
}

/// Warps that work on their own items can come to one fork by different edges, and each has to be covered.
void Steering::noteOtherEdge(const Fork &fork, Visit &visit, LaneMask taken, LaneMask lanes) {
  if (fork.lastBarrier == visit.fork.lastBarrier)
    return;
  if (llvm::none_of(visit.others, [&](const Fork &other) { return other.lastBarrier == fork.lastBarrier; }))
    visit.others.push_back(fork);
  if (taken == 0 || taken == lanes)
    progress[edgeOf(fork, taken != 0 ? Outcome::All : Outcome::None, false)].covered = true;
}

LaneMask Steering::decide(Path &path, const Fork &fork, const Lanes &condition, LaneMask lanes) {
  llvm::SmallVector<Term, 1> distinct;
  for (const unsigned lane : EachLane{lanes})
    if (!llvm::is_contained(distinct, condition[lane]))
      distinct.push_back(condition[lane]);
  Visit &visit = visitOf(path, fork, distinct);
  if (visit.steered)
    steer(path, fork, visit, distinct);

  LaneMask taken = 0;
  for (const unsigned lane : EachLane{lanes})
    taken |= path.valueOf(condition[lane]) != 0 ? laneBit(lane) : 0;
  noteOtherEdge(fork, visit, taken, lanes);
  visit.someTook |= taken != 0;
  visit.someSkipped |= taken != lanes;
  visit.splitWarp |= taken != 0 && taken != lanes;
  if (!llvm::is_contained(visit.conditions, distinct))
    visit.conditions.push_back(distinct);
  const bool split = visit.someTook && visit.someSkipped;
  for (const Term term : distinct) {
    history.visitOfCondition[path.conditions().size()] = &visit - history.visits.data();
    path.addChoice(terms, term, split);
  }
  if (split && fork.exit)
    partings.try_emplace(plan.kernel.blocks[fork.block].loop, fork);
  if (split)
    llvm::copy_if(visit.conditions.front(), std::back_inserter(path.doubtful),
                  [](Term term) { return term.has(smt::kApproximate | smt::kUnevaluated); });
  else
    for (const bool paired : {false, true})
      progress[edgeOf(visit.fork, taken != 0 ? Outcome::All : Outcome::None, paired)].covered = true;
  return taken;
}

void Steering::pin(Path &path, const Fork &fork, Term equality) {
  ledger.record(Reason::ValuesPinned, siteOf(fork.block));
  history.visitOfCondition[path.conditions().size()] = history.visits.size();
  history.visits.push_back(
      {.fork = fork, .pathLength = path.conditions().size(), .pins = true, .conditions = {{equality}}});
  if (target == fork.instance)
    target.reset();
  if (equality.has(smt::kApproximate | smt::kUnevaluated))
    path.doubtful.push_back(equality);
  path.add(equality);
}

/// A loop that was left past its prefix is not asked whether it could have gone on.
void Steering::recordLeaving(const Fork &fork) {
  ledger.record(Reason::LoopCut, siteOf(fork.block), std::to_string(fork.iteration));
  reached.shortenedLoops.set(plan.kernel.blocks[fork.block].loop);
}

void Steering::addGoal(const std::shared_ptr<const History> &finished, size_t index, const Edge &edge) {
  Progress &state = progress[edge];
  if (state.covered)
    return;
  // An outcome that is impossible after one history may be possible after another.
  const unsigned earlier = state.goals++;
  if (edge.isRequired() ? optionalWork.allows(limits::kGoalsPerEdge, earlier) : earlier == 0)
    (edge.isRequired() ? goals : pairGoals).push_back({finished, index, edge.outcome, edge});
}

void Steering::addGoals(const std::shared_ptr<const History> &finished, size_t index) {
  const Visit &visit = finished->visits[index];
  const Fork &fork = visit.fork;
  const auto add = [&](Outcome outcome, bool paired) {
    addGoal(finished, index, edgeOf(fork, outcome, paired));
  };
  if (visit.pins) {
    add(Outcome::OtherValue, false);
    return;
  }
  for (const bool taken : {false, true}) {
    if (fork.exit && fork.iteration >= prefixAt(fork) && taken != *fork.exit) {
      if (*fork.exit ? visit.someTook : visit.someSkipped)
        recordLeaving(fork);
      continue;
    }
    const Outcome outcome = taken ? Outcome::All : Outcome::None;
    add(outcome, false);
    add(outcome, true);
    for (const Fork &other : visit.others)
      addGoal(finished, index, edgeOf(other, outcome, false));
  }
  if (llvm::any_of(visit.conditions, [](const auto &warp) { return warp.size() > 1; }))
    add(Outcome::SplitWarp, false);
  if (visit.conditions.size() > 1)
    add(Outcome::SplitBlock, false);
  if (visit.someTook && visit.someSkipped)
    addOtherSplit(finished, index);
}

/// Which threads go which way can matter too, so a few more splits are tried while that is cheap.
void Steering::addOtherSplit(const std::shared_ptr<const History> &finished, size_t index) {
  const Visit &visit = finished->visits[index];
  const Fork &fork = visit.fork;
  llvm::SmallVector<Term> ways;
  for (size_t position = visit.pathLength; position < finished->path.size(); ++position)
    if (const auto owner = finished->visitOfCondition.find(position);
        owner != finished->visitOfCondition.end() && owner->second == index)
      ways.push_back(finished->path[position]);
  std::vector<Term> &seen = splits[fork.block];
  if (const Term split = terms.all(ways);
      !llvm::is_contained(seen, split) &&
      optionalWork.allows(limits::kSplitsPerBranch, static_cast<double>(seen.size()))) {
    seen.push_back(split);
    pairGoals.push_back(
        {finished, index, Outcome::OtherSplit, {fork.block, kNone, 0, Outcome::OtherSplit, seen.size()}});
  }
}

/// The other outcome of each fork, after the very same outcomes before it.
void Steering::addPathGoals(const std::shared_ptr<const History> &finished) {
  uint64_t before = 0;
  for (const auto [index, visit] : llvm::enumerate(finished->visits)) {
    if (!optionalWork.allows(limits::kWholePaths, static_cast<double>(index)))
      break;
    const Fork &fork = visit.fork;
    const bool staysTooLong = fork.exit && fork.iteration >= prefixAt(fork);
    for (const bool taken : {false, true}) {
      const Edge edge{fork.block, kNone, 0, taken ? Outcome::All : Outcome::None, before | 1};
      Progress &state = progress[edge];
      state.covered |= taken ? !visit.someSkipped : !visit.someTook;
      if (!visit.pins && !staysTooLong && !state.covered && state.goals++ == 0)
        pathGoals.push_back({finished, index, edge.outcome, edge});
    }
    before = smt::mix(before + fork.instance, (visit.someTook ? 2 : 0) + (visit.someSkipped ? 1 : 0));
  }
}

void Steering::finishRun(const Path &path, End end) {
  // Any other end has its own entry in the ledger.
  const bool wentAllTheWay = end == End::Finished || end == End::Trapped;
  if (const std::optional<Goal> goal = std::exchange(pursued, std::nullopt)) {
    Progress &state = progress[goal->edge];
    state.covered |= !target || !wentAllTheWay;
    state.missed |= goal->edge.isRequired();
  }
  history.path.assign(path.conditions().begin(), path.conditions().end());
  std::vector<Term> &choices = choicesOfRuns.emplace_back();
  for (const auto [index, condition] : llvm::enumerate(history.path))
    if (history.visitOfCondition.contains(index))
      choices.push_back(condition);
  history.assignment = path.assignment();
  const auto finished = std::make_shared<const History>(std::exchange(history, History()));
  visitOfInstance.clear();
  partings.clear();
  target.reset();
  for (const Visit &visit : finished->visits)
    if (visit.someTook && visit.someSkipped)
      progress[edgeOf(visit.fork, visit.splitWarp ? Outcome::SplitWarp : Outcome::SplitBlock, false)]
          .covered = true;
  addPathGoals(finished);
  for (size_t index = 0; index < finished->visits.size(); ++index) {
    addGoals(finished, index);
    if (const Fork &fork = finished->visits[index].fork; fork.exit && fork.sizesKnown)
      ranOut.insert(fork.block);
  }
}

Term Steering::conditionFor(const Visit &visit, Outcome outcome) {
  if (outcome == Outcome::OtherSplit)
    return terms.negate(
        terms.either(terms.any(splits[visit.fork.block]),
                     terms.either(conditionFor(visit, Outcome::All), conditionFor(visit, Outcome::None))));
  llvm::SmallVector<Term> all;
  llvm::SmallVector<Term> allInWarp;
  llvm::SmallVector<Term> noneInWarp;
  llvm::SmallVector<Term> splitInWarp;
  for (const auto &warp : visit.conditions) {
    // A thread whose way is fixed does not keep the others from going the other way together.
    llvm::copy_if(warp, std::back_inserter(all), [](Term term) { return !term.isConstant(); });
    if (outcome == Outcome::All || outcome == Outcome::None)
      continue;
    allInWarp.push_back(terms.all(warp));
    noneInWarp.push_back(terms.negate(terms.any(warp)));
    splitInWarp.push_back(terms.negate(terms.either(allInWarp.back(), noneInWarp.back())));
  }
  switch (outcome) {
  case Outcome::All: return terms.all(all);
  case Outcome::OtherValue:
  case Outcome::None: return terms.negate(terms.any(all));
  case Outcome::SplitWarp: return terms.any(sample<Term>(splitInWarp, kSplitSample / 8));
  default: break;
  }
  return terms.both(terms.any(sample<Term>(allInWarp, kSplitSample)),
                    terms.any(sample<Term>(noneInWarp, kSplitSample)));
}

smt::Answer Steering::reach(const Goal &goal, smt::Assignment &assignment) {
  const History &from = *goal.history;
  const Visit &visit = from.visits[goal.visit];
  std::vector<Term> conditions{conditionFor(visit, goal.outcome)};
  for (size_t index = 0; index < from.path.size(); ++index) {
    // Later warps make the earlier choices after the first warp has made this one.
    const auto owner = from.visitOfCondition.find(index);
    if (index < visit.pathLength || (owner != from.visitOfCondition.end() && owner->second < goal.visit))
      conditions.push_back(from.path[index]);
  }
  assignment = from.assignment;
  promised = goal.edge.isRequired() && goal.edge.lastBarrier != visit.fork.lastBarrier ? conditions
                                                                                       : std::vector<Term>();
  // Once the kernel is partial anyway, proofs that an outcome is impossible are not worth their cost.
  const bool needsProof = goal.edge.isRequired() && llvm::none_of(progress, [](const auto &entry) {
                            return entry.second.undecided && !entry.second.covered;
                          });
  return solver.solve(conditions, assignment, needsProof ? smt::Method::Complete : smt::Method::Quick);
}

std::optional<smt::Assignment> Steering::nextRun(const Budget &budget) {
  while (!budget.isExhausted()) {
    const bool required = !goals.empty();
    std::deque<Goal> &queue = required ? goals : pairGoals.empty() ? pathGoals : pairGoals;
    if (queue.empty() ||
        (!required && (!budget.isCheapSoFar() ||
                       (&queue == &pathGoals && !optionalWork.allows(limits::kWholePaths, pathsTried++)))))
      break;
    const Goal goal = std::move(queue.front());
    queue.pop_front();
    Progress &state = progress[goal.edge];
    if (state.covered || state.undecided)
      continue;
    smt::Assignment assignment;
    const smt::Answer answer = reach(goal, assignment);
    state.undecided |= required && answer == smt::Answer::Unknown;
    if (answer == smt::Answer::Sat) {
      pursued = goal;
      target = goal.history->visits[goal.visit].fork.instance;
      return assignment;
    }
  }
  return std::nullopt;
}

void Steering::recordWhatIsLeft(const Budget &budget) {
  if (const std::optional<BlockId> branch = unexplored(); branch && !budget.isExhausted())
    ledger.record(Reason::Undecided, siteOf(*branch), "whether a branch can go the other way");
  if (groupsTripCounts())
    ledger.record(Reason::PathsSampled);
  if (pairGoals.empty() && pathGoals.empty() && !optionalWork.has(Reason::PathsSampled))
    return;
  ledger.record(Reason::PathsSampled);
  for (const BlockId block : forks)
    reached.sampledForks.set(block);
}

bool Steering::coversAllPaths(llvm::ArrayRef<Term> facts) {
  std::vector<Term> another = facts.vec();
  for (const std::vector<Term> &choices : choicesOfRuns)
    another.push_back(terms.negate(terms.all(choices)));
  smt::Assignment any;
  return solver.solve(another, any) == smt::Answer::Unsat;
}

std::optional<BlockId> Steering::unexplored() const {
  for (const Goal &goal : goals)
    if (!progress.at(goal.edge).covered)
      return goal.edge.block;
  for (const auto &[edge, state] : progress)
    if ((state.undecided || state.missed) && !state.covered)
      return edge.block;
  return std::nullopt;
}

} // namespace warpcheck::simt
