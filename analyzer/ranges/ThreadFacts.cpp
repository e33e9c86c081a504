// What the launch, the options and the control flow say about a symbolic thread.

#include "analyzer/model/Assumptions.h"
#include "analyzer/model/ControlFlow.h"
#include "analyzer/model/LaunchFacts.h"
#include "analyzer/model/Operands.h"
#include "analyzer/ranges/Thread.h"
#include "analyzer/smt/Variables.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::ranges {

using model::OpKind;
using smt::Kind;
using smt::Node;
using smt::Range;

namespace {

constexpr std::array<int64_t, 2> kLargestSide{32, 10}; // of a block that is a square, or a cube
constexpr int64_t kMaxTile = 1 << 15;
constexpr int64_t kMaxInput = int64_t{1} << 48;
constexpr size_t kMaxFactNodes = 150;
constexpr unsigned kMaxDepth = 400;

/// Empty for a term that is too large to be worth the solver's time.
llvm::SmallVector<const Node *, 8> variablesOf(Term term, size_t limit) {
  llvm::SmallVector<const Node *, 8> variables;
  size_t count = 0;
  smt::walk(term, [&](const Node &node) {
    if (node.isVariable())
      variables.push_back(&node);
    return ++count <= limit && !node.isVariable();
  });
  if (count > limit)
    variables.clear();
  return variables;
}

/// `i != n` holds again beyond `n`, so that the last iteration went on does not show that all before it did.
std::optional<Term> endIsNotPassed(smt::Terms &terms, Term goesOn, Term iteration) {
  const smt::Node *ends = terms.negate(goesOn).base;
  if (ends == nullptr || ends->kind != smt::Kind::Equals)
    return std::nullopt;
  const Term distance = terms.sub(ends->operands[0], Term::constant(ends->value));
  const auto at = [&](Term number) {
    smt::Rewriter other(terms, true);
    other.replace(iteration.base, number);
    return other(distance);
  };
  const Term step = terms.sub(distance, at(iteration.plus(-1)));
  if (!step.isConstant() || step.is(0))
    return std::nullopt;
  const int64_t sign = step.offset > 0 ? 1 : -1;
  const Term start = terms.scale(at({}), sign);
  const Term meetsEnd =
      terms.both(terms.le(start, {}), terms.eq(terms.floorMod(start, terms.scale(step, sign)), {}));
  return terms.either(terms.negate(meetsEnd), terms.le(terms.scale(distance, sign), {}));
}

} // namespace

Thread::Thread(const Dataflow &flow, const model::Launch *launch, const Options &options, Fidelity fidelity)
    : flow(flow), kernel(flow.kernel), fidelity(fidelity) {
  if (launch != nullptr) {
    importLaunch(*launch);
  } else {
    grid = model::anyGrid(terms);
    for (unsigned axis = 0; axis < 3; ++axis)
      block[axis] = terms.symbol(model::withAxis("blockDim", axis), {1, model::kLargestBlock[axis]});
  }
  bindShape(options);
  // One axis is within the limit by its range, and free axes can always be chosen so.
  if (launch != nullptr && llvm::count_if(block, [](Term size) { return !size.is(1); }) > 1)
    facts.push_back(
        terms.le(terms.mul(terms.mul(block[0], block[1]), block[2]), Term::constant(model::kMostThreads)));
  bindAssumptions(options);
}

void Thread::importLaunch(const model::Launch &launch) {
  // What the host interpreter lost is as free as it would be with no launch in sight.
  model::LaunchFacts known(launch, terms, [&](const Node &node) {
    Range range{std::min(std::max<int64_t>(node.range.lo, 0), node.range.hi), node.range.hi};
    if (const auto axes = llvm::count(launch.block, Term{&node, 0}); axes > 1)
      range.hi = std::clamp(kLargestSide[axes - 2], range.lo, range.hi);
    const Term symbol = terms.symbol(node.name, range, smt::kArgument);
    inputs[symbol.base] = (node.traits & smt::kApproximate) == 0;
    return symbol;
  });
  grid = known.grid();
  block = known.block();
  facts = known.conditions();
  for (const model::Launch::Argument &given : launch.arguments) {
    if (given.isPointer || given.parameter >= kernel.parameters.size())
      continue;
    const model::Parameter &parameter = kernel.parameters[given.parameter];
    const Term value = arguments[{given.parameter, given.offset}] = known.valueOf(given);
    const model::Parameter::Field *field = model::fieldAt(parameter, given.offset);
    const bool isUnsigned = field ? field->isUnsigned : parameter.isUnsigned;
    if (parameter.isTile && !value.isConstant())
      facts.push_back(terms.le(value, Term::constant(kMaxTile)));
    else if (given.width == 64 && (parameter.width != 32 || parameter.isConstexpr) && !value.isConstant() &&
             value.range().hi > Range::ofUnsigned(33).hi)
      wideInputs.insert_range(smt::magnitudesOf(value));
    if (given.width != 32 || value.isConstant())
      continue;
    const Term fit = terms.le(value, Term::constant(Range::ofUnsigned(isUnsigned ? 32 : 31).hi));
    if (given.value.has(smt::kApproximate)) {
      fitsOnceRead[{given.parameter, given.offset}] = fit;
      continue;
    }
    facts.push_back(fit);
    fits[{given.parameter, given.offset}] = fit;
  }
  sizesFit = known.sizesFit();
  countsInGrid = launch.gridCounts;
  for (model::Launch::NarrowCount &count : countsInGrid)
    count.value = known.valueOf(count);
}

void Thread::bindShape(const Options &options) {
  const llvm::ArrayRef<Shape> given = options.shapesGivenFor(kernel.name);
  for (unsigned axis = 0; axis < 3; ++axis) {
    // The largest shape reaches the largest offsets.
    if (!given.empty())
      block[axis] = Term::constant((*std::ranges::max_element(given, {}, model::volumeOf))[axis]);
    facts.push_back(terms.inRange(grid[axis], {1, model::kLargestGrid[axis]}));
    facts.push_back(terms.inRange(block[axis], {1, model::kLargestBlock[axis]}));
    const auto index = [&](const char *name, Term limit, int64_t largest, unsigned traits) {
      const int64_t last = std::min(limit.range().hi, largest) - 1;
      const Term symbol = last <= 0 ? Term{} : terms.symbol(model::withAxis(name, axis), {0, last}, traits);
      facts.push_back(terms.lt(symbol, limit));
      return symbol;
    };
    blockIndex[axis] = index("blockIdx", grid[axis], model::kLargestGrid[axis], smt::kBlockIndex);
    threadIndex[axis] = index("threadIdx", block[axis], model::kLargestBlock[axis], 0);
  }
}

void Thread::bindAssumptions(const Options &options) {
  const auto lookup = [&](llvm::StringRef name) -> std::optional<Term> {
    const std::optional<model::Slot> slot = model::slotNamed(kernel, name);
    if (!slot)
      return std::nullopt;
    const model::Parameter &parameter = kernel.parameters[slot->first];
    if (const model::Parameter::Field *field = model::fieldAt(parameter, slot->second))
      return argument(slot->first, slot->second, 64, field->isUnsigned, field->isPointer, name);
    return argument(slot->first, 0, parameter.width, parameter.isUnsigned, parameter.isPointer, name);
  };
  llvm::append_range(facts, model::assumedFacts(options.assumptions, terms, lookup));
}

Term Thread::argument(uint32_t parameter, uint64_t offset, unsigned width, bool isUnsigned, bool isPointer,
                      llvm::StringRef name) {
  const int64_t largest =
      std::min(Range::ofUnsigned(isUnsigned || width == 1 ? width : width - 1).hi, kMaxInput);
  const auto [entry, isNew] = arguments.try_emplace({parameter, offset});
  if (!isNew) {
    if (const auto fit = fitsOnceRead.find(entry->first); fit != fitsOnceRead.end())
      facts.push_back(std::exchange(fit->second, smt::kTrue));
    // An assumption names a field before its width is known.
    if (width < 64 && kernel.parameters[parameter].object != kNone && entry->first != narrowed)
      facts.push_back(terms.le(entry->second, Term::constant(largest)));
    return entry->second;
  }
  if (isPointer)
    return entry->second = terms.symbol(name, {0, kMaxInput}, smt::kGlobalPointer);
  const Range range = kernel.parameters[parameter].isTile ? Range{1, kMaxTile} : Range{0, largest};
  entry->second = terms.symbol(name, range, smt::kArgument);
  inputs[entry->second.base] = true;
  return entry->second;
}

void Thread::allowNarrowing(model::Slot slot) {
  narrowed = slot;
  // Only one copy goes: the host may have checked the very same.
  if (const auto fit = fits.find(slot); fit != fits.end())
    facts.erase(llvm::find(facts, fit->second));
}

std::vector<Term> Thread::argumentValues() const {
  const auto values = llvm::make_second_range(arguments);
  return {values.begin(), values.end()};
}

bool Thread::restsOnWideInput(Term term) const {
  return llvm::any_of(variablesOf(term, kMaxFactNodes), [&](const Node *variable) {
    return inputs.lookup(variable) &&
           (variable->range.hi > Range::ofUnsigned(32).hi || wideInputs.contains(variable));
  });
}

bool Thread::restsOnInputsAlone(Term term) const {
  const auto variables = variablesOf(term, kMaxFactNodes);
  return !variables.empty() && llvm::all_of(variables, [&](const Node *node) { return inputs.lookup(node); });
}

bool Thread::isSizeOfTensor(Term term) const {
  return !term.isConstant() && inputs.lookup(term.base) && term.range() == Range{1, Range::ofUnsigned(31).hi};
}

Term Thread::counter(uint32_t loop) {
  const auto [entry, isNew] = counters.try_emplace(loop);
  if (isNew) {
    entry->second = terms.symbol("iteration", Range::ofUnsigned(31));
    loopsWithoutFacts.push_back(loop);
  }
  return entry->second;
}

Term Thread::edge(BlockId from, BlockId to) {
  const model::Block &source = kernel.blocks[from];
  if (source.successors.size() < 2 || source.successors[0] == source.successors[1])
    return smt::kTrue;
  const Term taken = terms.ne(value(source.condition), smt::kFalse);
  return source.successors[0] == to ? taken : terms.negate(taken);
}

/// The condition for taking the edge, once `dominator` has run.
Term Thread::pathFrom(BlockId dominator, BlockId from, BlockId to) {
  llvm::SmallVector<Term> parts{edge(from, to)};
  for (BlockId at = from; at != dominator && at != 0; at = kernel.blocks[at].dominator)
    parts.push_back(local(at));
  return terms.all(parts);
}

Term Thread::local(BlockId id) {
  if (const auto found = locals.find(id); found != locals.end())
    return found->second;
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const model::Block &here = kernel.blocks[id];
  llvm::SmallVector<BlockId, 2> entries;
  llvm::copy_if(here.predecessors, std::back_inserter(entries), [&](BlockId from) { return from < id; });
  if (id == 0 || depth > kMaxDepth ||
      (entries.size() > 1 && model::postDominates(kernel, id, here.dominator)))
    return smt::kTrue;
  llvm::SmallVector<Term, 2> ways;
  for (const BlockId from : entries)
    ways.push_back(pathFrom(here.dominator, from, id));
  return locals[id] = terms.any(ways);
}

void Thread::addGuards(BlockId id, std::vector<Term> &guards) {
  for (; id != kNone; id = id == 0 ? kNone : kernel.blocks[id].dominator) {
    guards.push_back(local(id));
    for (const OpId op : kernel.blocks[id].ops)
      if (kernel.ops[op].kind == OpKind::Assume)
        guards.push_back(terms.ne(value(kernel.ops[op].condition()), smt::kFalse));
  }
}

void Thread::dropEndsOfLoops(BlockId inner, BlockId later, std::vector<Term> &guards) const {
  for (const uint32_t loop : model::loopsAround(kernel, inner))
    if (const Term iteration = counters.lookup(loop); !kernel.loops[loop].contains(later))
      std::erase_if(guards, [&](Term guard) {
        return llvm::is_contained(variablesOf(guard, SIZE_MAX), iteration.base);
      });
}

Term Thread::conditionFor(OpId choice, unsigned operand) {
  const model::Op &op = kernel.ops[choice];
  if (op.kind == OpKind::Select) {
    const Term taken = terms.ne(value(op.condition()), smt::kFalse);
    return operand == 1 ? taken : terms.negate(taken);
  }
  const model::Block &join = kernel.blocks[op.block];
  return pathFrom(join.dominator, join.predecessors[operand], op.block);
}

/// Iteration k runs only if iteration k - 1 went round again.
void Thread::addLoopFacts() {
  while (!loopsWithoutFacts.empty()) {
    const uint32_t number = loopsWithoutFacts.back();
    loopsWithoutFacts.pop_back();
    const model::Loop &loop = kernel.loops[number];
    const Term iteration = counters[number];
    llvm::SmallVector<Term, 2> ways;
    for (const BlockId from : kernel.blocks[loop.header].predecessors)
      if (loop.contains(from))
        ways.push_back(pathFrom(loop.header, from, loop.header));
    smt::Rewriter previous(terms, true);
    previous.replace(iteration.base, iteration.plus(-1));
    for (const Term part : smt::conjunctsOf(terms.any(ways))) {
      const auto variables = variablesOf(part, kMaxFactNodes);
      // The counter of an inner loop is that of this iteration, and says nothing of the one before.
      const auto countsInside = [&](const auto &other) {
        return other.first != number && loop.contains(kernel.loops[other.first].header) &&
               llvm::is_contained(variables, other.second.base);
      };
      if (!part.has(smt::kApproximate) && llvm::is_contained(variables, iteration.base) &&
          llvm::none_of(counters, countsInside)) {
        facts.push_back(terms.either(terms.eq(iteration, Term{}), previous(part)));
        if (const std::optional<Term> fact = endIsNotPassed(terms, part, iteration))
          facts.push_back(*fact);
      }
    }
  }
}

std::vector<Term> Thread::exactness(Term term) {
  std::vector<Term> conditions;
  smt::walk(term, [&](const Node &node) {
    if (node.kind == Kind::Symbol && (node.traits & smt::kApproximate) != 0)
      conditions.push_back(exactWhen.lookup_or(&node, terms.eq({&node, 0}, Term{})));
    return (node.traits & smt::kApproximate) != 0 && (fidelity == Fidelity::Value || !node.isVariable());
  });
  return conditions;
}

bool Thread::canBeExact(Term term) const {
  bool can = true;
  smt::walk(term, [&](const Node &node) {
    const bool isApproximate = (node.traits & smt::kApproximate) != 0;
    can &= !isApproximate || node.kind != Kind::Symbol || exactWhen.contains(&node);
    return can && isApproximate;
  });
  return can;
}

std::vector<Term> Thread::withFacts(Term subject, llvm::ArrayRef<Term> goals, llvm::ArrayRef<Term> guards) {
  addLoopFacts();
  std::vector<Term> chosen(goals.begin(), goals.end());
  llvm::DenseSet<const Node *> variables;
  for (const Term goal : llvm::concat<const Term>(llvm::ArrayRef(subject), goals))
    variables.insert_range(variablesOf(goal, SIZE_MAX));
  std::vector<std::pair<Term, llvm::SmallVector<const Node *, 8>>> pending;
  llvm::DenseSet<Term> seen;
  for (const Term known : llvm::concat<const Term>(guards, facts)) {
    if (known.isFalse())
      return {smt::kFalse};
    for (const Term part : smt::conjunctsOf(known))
      if (seen.insert(part).second)
        pending.emplace_back(part, variablesOf(part, kMaxFactNodes));
  }
  const auto take = [&](const auto &fact) {
    if (llvm::none_of(fact.second, [&](const Node *variable) { return variables.contains(variable); }))
      return false;
    chosen.push_back(fact.first);
    variables.insert_range(fact.second);
    return true;
  };
  while (std::erase_if(pending, take) != 0) {
  }
  return chosen;
}

} // namespace warpcheck::ranges
