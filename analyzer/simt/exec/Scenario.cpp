#include "analyzer/simt/exec/Scenario.h"

#include "analyzer/model/Assumptions.h"
#include "analyzer/model/LaunchFacts.h"
#include "analyzer/simt/exec/AddressMap.h"
#include "analyzer/simt/exec/Machine.h"
#include "analyzer/smt/Variables.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::simt {
using model::coordinatesOf;
using model::kLargestGrid;
using model::Reason;
using model::Special;

namespace {

/// As `n / 128` does, though `n` is positive.
bool roundsDownToZero(Term value) {
  if (value.offset != 0 || value.base->kind != smt::Kind::Div || value.has(smt::kApproximate))
    return false;
  const Term dividend = value.base->operands[0];
  return value.base->operands[1].isConstant() && dividend.offset == 0 &&
         dividend.base->kind == smt::Kind::Symbol;
}

/// Whether `value` is an input that the host neither tests nor sizes the launch by.
bool isPassedOnly(const model::Launch &launch, Term value) {
  std::vector<Term> uses = launch.conditions;
  llvm::append_range(uses, llvm::concat<const Term>(launch.grid, launch.block));
  uses.push_back(launch.dynamicSharedBytes);
  return value.base->kind == smt::Kind::Symbol && value.range().lo == 0 &&
         !llvm::is_contained(smt::variablesOf(uses), value.base);
}

} // namespace

Scenario::Scenario(const Plan &plan, const Setting &setting, smt::Terms &terms, smt::Solver &solver,
                   model::Recorder &ledger)
    : setting(setting), plan(plan), terms(terms), ledger(ledger), usage(plan.usage) {
  if (plan.kernel.clusterShape) {
    cluster = *plan.kernel.clusterShape;
  } else if (setting.launch && setting.launch->cluster) {
    cluster = *setting.launch->cluster;
  } else if (plan.spansCluster && (!setting.launch || setting.launch->mayHaveCluster)) {
    cluster = {2, 1, 1};
    ledger.record(Reason::ClusterAssumed);
  }
  if (setting.shapeAssumed)
    ledger.record(Reason::BlockAssumed, kNone, model::spell(setting.block));
  for (const std::string &name : model::namesIn(setting.assumptions))
    if (const std::optional<Slot> slot = model::slotNamed(plan.kernel, name))
      namedByUser.insert(*slot);
  if (setting.launch)
    importLaunch();
  else
    grid = model::anyGrid(terms);
  placeBlock();
  assumeExpectedSizes();
  llvm::append_range(facts, model::assumedFacts(setting.assumptions, terms,
                                                [&](llvm::StringRef name) { return lookUp(name); }));
  const size_t certain = facts.size();
  llvm::append_range(facts, likelyFacts);
  feasible = solver.solve(facts, assignment);
  if (feasible == smt::Answer::Sat)
    return;
  facts.resize(certain);
  feasible = solver.solve(facts, assignment);
  for (const Term fact : likelyFacts) {
    facts.push_back(fact);
    if (feasible != smt::Answer::Sat || !solver.search(facts, assignment))
      facts.pop_back();
  }
}

void Scenario::assumeExpectedSizes() {
  constexpr unsigned kLargestShift = 24;
  for (const auto &[slot, use] : usage) {
    if (use.multipleOf > 1 && use.isInSlice && !use.testsAlignment) {
      likelyFacts.push_back(terms.eq(
          terms.floorMod(argument(slot.first, slot.second, 32), Term::constant(use.multipleOf)), {}));
      ledger.record(Reason::AlignedSizes);
    }
    if (!use.masksBelow)
      continue;
    const Term size = argument(slot.first, slot.second, 32);
    ledger.record(Reason::PowerOfTwo, kNone, inputs.at(slot).name);
    llvm::SmallVector<Term> choices;
    for (unsigned shift = 0; shift <= kLargestShift; ++shift)
      choices.push_back(terms.eq(size, Term::constant(int64_t{1} << shift)));
    likelyFacts.push_back(terms.any(choices));
  }
}

void Scenario::importLaunch() {
  const model::Launch &launch = *setting.launch;
  llvm::DenseSet<const smt::Node *> positive;
  for (const model::Launch::Argument &argument : launch.arguments)
    if (argument.value.offset == 0 && argument.width > 8 && !argument.isPointer &&
        usage[{argument.parameter, argument.offset}].lowest == 1 &&
        !namedByUser.contains({argument.parameter, argument.offset}))
      positive.insert(argument.value.base);
  model::LaunchFacts known(launch, terms, [&](const smt::Node &symbol) {
    smt::Range range = symbol.range;
    if (positive.contains(&symbol) && range.hi > 1)
      range.lo = std::max<int64_t>(range.lo, 1);
    const Term own = terms.symbol(symbol.name, range, smt::kArgument);
    if ((symbol.traits & smt::kApproximate) == 0)
      traced.insert(own.base);
    return own;
  });
  llvm::append_range(facts, known.fixBlock(setting.block));
  llvm::append_range(facts, known.conditions());
  grid = known.grid();
  if (!launch.dynamicSharedBytes.has(smt::kApproximate))
    dynamicSharedBytes = known.dynamicSharedBytes();
  for (const model::Launch::Argument &argument : launch.arguments)
    importArgument(argument, known.valueOf(argument));
}

void Scenario::importArgument(const model::Launch::Argument &argument, Term value) {
  const Slot slot{argument.parameter, argument.offset};
  ArgumentUsage &use = usage[slot];
  const bool isNumber = !value.isConstant() && !argument.isPointer;
  // The host's unknowns are never negative, but a kernel that tests for it knows better.
  if (isNumber &&
      (use.lowest < 0 || (use.signPicksBarriers && isPassedOnly(*setting.launch, argument.value))))
    return;
  passed[slot] = value;
  use.isPointer |= argument.isPointer;
  if (isNumber && use.lowest == 1 && argument.width > 8 && !(use.boundsLoop && roundsDownToZero(value)))
    likelyFacts.push_back(terms.lt({}, value));
  // What the launch narrows fits; stride-overflow checks that.
  if (argument.width == 32 && !value.isConstant() && argument.narrowed)
    likelyFacts.push_back(terms.le(value, Term::constant(Machine::rangeOf(argument.width).hi)));
}

void Scenario::placeBlock() {
  for (size_t axis = 0; axis < 3; ++axis) {
    const int64_t step = plan.spansCluster ? cluster[axis] : 1;
    const int64_t last = (std::min(grid[axis].range().hi, kLargestGrid[axis]) / step) - 1;
    if (last > 0)
      firstBlock[axis] =
          terms.scale(terms.symbol(model::withAxis("blockIdx", axis), {0, last}, smt::kBlockIndex), step);
    facts.push_back(terms.le(firstBlock[axis].plus(step), grid[axis]));
  }
}

Scenario::Input Scenario::makeInput(Slot slot, unsigned width) {
  const model::Parameter &parameter = plan.kernel.parameters[slot.first];
  const model::Parameter::Field *field = fieldAt(parameter, slot.second);
  const std::string name = field              ? field->name
                           : slot.second != 0 ? llvm::formatv("{0}+{1}", parameter.name, slot.second).str()
                                              : parameter.name;
  const ArgumentUsage use = usage[slot];
  const auto given = passed.find(slot);
  if (use.isPointer || parameter.isPointer || (field && field->isPointer)) {
    constexpr int64_t kStrictestAlignment = 16;
    const size_t buffer = parameter.isPointer ? slot.first : plan.kernel.parameters.size() + inputs.size();
    Term address = Term::constant(AddressMap::bufferAddress(buffer));
    if (use.testsAlignment)
      address = terms.add(address, terms.symbol(name, {0, kStrictestAlignment - 1}, smt::kArgument));
    if (use.lowest > 0)
      return {address, ""};
    return {terms.ite(given != passed.end() ? given->second : terms.symbol(name, {0, 1}, smt::kArgument),
                      address, {}),
            name, true};
  }
  if (use.isFloat || parameter.isFloat)
    return {terms.symbol(name, Machine::rangeOf(width), smt::kData), ""};
  if (given != passed.end())
    return {given->second.isConstant() && width > 1 ? terms.toSigned(given->second, width) : given->second,
            name};
  constexpr unsigned kWidestSize = 48;
  const int64_t lowest = width <= 8 ? 0 : std::min<int64_t>(use.lowest, use.signPicksBarriers ? -1 : 1);
  smt::Range range = Machine::rangeOf(std::min(width, kWidestSize));
  if (!namedByUser.contains(slot))
    range.lo = lowest;
  // The upper half of a narrow unsigned type is in common use. A field of one byte is mostly a flag.
  if (field ? field->isUnsigned && width == 16 : parameter.isUnsigned && (width == 8 || width == 16))
    return {
        terms.toSigned(terms.symbol(name, {lowest, smt::Range::ofUnsigned(width).hi}, smt::kArgument), width),
        name};
  const Term symbol = terms.symbol(name, range, smt::kArgument);
  if (range.lo < lowest)
    likelyFacts.push_back(terms.le(Term::constant(lowest), symbol));
  return {symbol, name};
}

Term Scenario::argument(uint32_t parameter, uint64_t offset, unsigned width) {
  const Slot slot{parameter, offset};
  auto input = inputs.find(slot);
  if (input == inputs.end())
    input = inputs.emplace(slot, makeInput(slot, width)).first;
  input->second.used = true;
  return input->second.value;
}

Term Scenario::bytesOfStruct(uint32_t parameter, uint64_t offset, unsigned size) {
  unsigned first = size;
  for (const model::Parameter::Field &field : plan.kernel.parameters[parameter].fields)
    if (field.offset > offset && field.offset < offset + first)
      first = field.offset - offset;
  const Term low = argument(parameter, offset, 8 * first);
  if (first == size)
    return low;
  return terms.add(
      terms.toUnsigned(low, 8 * first),
      terms.scale(bytesOfStruct(parameter, offset + first, size - first), int64_t{1} << (8 * first)));
}

std::optional<Term> Scenario::lookUp(llvm::StringRef name) {
  const std::optional<Slot> slot = model::slotNamed(plan.kernel, name);
  if (!slot)
    return std::nullopt;
  const model::Parameter &parameter = plan.kernel.parameters[slot->first];
  return argument(slot->first, slot->second, parameter.object == kNone ? parameter.width : 32);
}

Term Scenario::special(Special which, unsigned thread, unsigned rank) {
  const size_t axis = model::axisOf(which);
  const Term step = Term::constant(cluster[axis]);
  const auto blockIndex = [&] {
    usesBlockIndex[axis] = true;
    return firstBlock[axis].plus(coordinatesOf(rank, cluster)[axis]);
  };
  switch (model::xOf(which)) {
  case Special::ThreadX: return Term::constant(coordinatesOf(thread, setting.block)[axis]);
  case Special::BlockDimX: return Term::constant(setting.block[axis]);
  case Special::BlockX: return blockIndex();
  case Special::GridDimX: return grid[axis];
  case Special::ClusterX: return terms.floorDiv(blockIndex(), step);
  case Special::ClusterCountX: return terms.floorDiv(grid[axis], step);
  case Special::BlockInClusterX: return terms.floorMod(blockIndex(), step);
  case Special::ClusterDimX: return step;
  case Special::ClusterRank: {
    const auto at = [&](Special each) { return special(each, thread, rank); };
    const Term row =
        terms.add(at(Special::BlockInClusterY), terms.scale(at(Special::BlockInClusterZ), cluster[1]));
    return terms.add(at(Special::BlockInClusterX), terms.scale(row, cluster[0]));
  }
  case Special::ClusterSize: return Term::constant(volumeOf(cluster));
  case Special::Lane:
    return Term::constant(thread % kWarpSize);
    // A place in the multiprocessor, which other blocks may have filled up to here.
  case Special::Warp: return Term::constant(model::kMostResidentWarps - 1 - (thread / kWarpSize));
  case Special::DynamicSharedSize:
    if (!dynamicSharedBytes && !unknownDynamicBytes)
      unknownDynamicBytes = terms.symbol("dynamic shared bytes", smt::Range::ofUnsigned(18), smt::kArgument);
    return dynamicSharedBytes ? *dynamicSharedBytes : *unknownDynamicBytes;
  default: return terms.opaque(-1, {}, smt::Range::ofUnsigned(31), smt::kData);
  }
}

bool Scenario::restsOnUntraced(Term value) const {
  return llvm::any_of(smt::variablesOf(value), [&](const smt::Node *variable) {
    return variable->traits != smt::kBlockIndex && !traced.contains(variable);
  });
}

std::vector<std::string> Scenario::describe(const smt::Assignment &values) const {
  smt::Evaluator valueOf(values);
  std::vector<std::string> words;
  for (const auto &[slot, input] : inputs) {
    if (!input.used || input.name.empty())
      continue;
    const int64_t value = valueOf(input.value);
    if (input.isPointer)
      words.push_back(input.name + (value == 0 ? " null" : " not null"));
    else
      words.push_back(llvm::formatv("{0} = {1}", input.name, value));
  }
  for (size_t axis = 0; axis < 3; ++axis)
    if (usesBlockIndex[axis] && !firstBlock[axis].isConstant())
      words.push_back(
          llvm::formatv("{0} = {1}", model::withAxis("blockIdx", axis), valueOf(firstBlock[axis])));
  return words;
}

} // namespace warpcheck::simt
