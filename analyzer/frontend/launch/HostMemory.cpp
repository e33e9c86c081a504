#include "analyzer/frontend/launch/HostMemory.h"

#include "analyzer/smt/Integers.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::frontend::launch {
namespace {

constexpr unsigned kMaxChoiceDepth = 6;
constexpr size_t kMaxMergedFacts = 16;              // past that, a join knows less, which hides nothing
constexpr size_t kMaxJoinedConditions = 24;         // past that, a join forgets how it was reached
constexpr int64_t kLargestInput = int64_t{1} << 48; // past any memory, and sums of inputs stay in 64 bits

bool isChoice(Term term) { return term.base != nullptr && term.base->kind == smt::Kind::Ite; }
Term branchOf(Term choice, unsigned operand) { return choice.base->operands[operand].plus(choice.offset); }

const Cells &cellsOf(const State &state, uint32_t region) {
  static const Cells kNone;
  const auto found = state.objects.find(region);
  return found == state.objects.end() || !found->second ? kNone : *found->second;
}

const Cell *firstOverlap(const Cells &cells, int64_t offset, int64_t size) {
  const auto *found = llvm::partition_point(cells, [&](const Cell &cell) { return cell.end() <= offset; });
  return found != cells.end() && found->offset < offset + size ? found : nullptr;
}

/// What is left of a value that is partly overwritten is read from `unknown`.
void insert(Cells &cells, const Cell &cell, llvm::function_ref<Term()> unknown) {
  Cells result;
  const auto keep = [&](const Cell &old, int64_t from, int64_t to) {
    if (from < to)
      result.push_back(to - from == old.size ? old : Cell{from, to - from, old.type ? unknown() : old.value});
  };
  for (const Cell &old : cells)
    keep(old, old.offset, std::min(old.end(), cell.offset));
  result.push_back(cell);
  for (const Cell &old : cells)
    keep(old, std::max(old.offset, cell.end()), old.end());
  cells = std::move(result);
}

std::string unnamed() { return "a host value"; }

/// What any entry of this type can be, in an object that holds constants from its start on and has no unknown
/// part.
std::optional<smt::Range> rangeOfTable(const Cells &cells, Scalar type) {
  std::optional<smt::Range> range;
  int64_t end = 0;
  for (const Cell &cell : cells) {
    if (type.isPointer || !cell.type || cell.offset != std::exchange(end, cell.end()))
      return std::nullopt;
    if (cell.type->isPointer || cell.type->bits != type.bits)
      continue;
    if (!cell.value.isConstant())
      return std::nullopt;
    range = smt::hull(range.value_or(cell.value.range()), cell.value.range());
  }
  return cells.size() > 1 ? range : std::nullopt;
}

/// What holds on one side alone is kept under that side's condition, if there is one.
std::vector<Term> mergeFacts(smt::Terms &terms, std::optional<Term> isFirst, llvm::ArrayRef<Term> first,
                             llvm::ArrayRef<Term> second) {
  std::vector<Term> merged;
  for (const Term fact : first)
    if (llvm::is_contained(second, fact))
      merged.push_back(fact);
    else if (isFirst && merged.size() < kMaxMergedFacts)
      merged.push_back(terms.either(terms.negate(*isFirst), fact));
  for (const Term fact : second)
    if (isFirst && merged.size() < kMaxMergedFacts && !llvm::is_contained(first, fact))
      merged.push_back(terms.either(*isFirst, fact));
  return merged;
}

} // namespace

Term HostMemory::newRegion(Origin origin, Term nonNull) {
  const Term address = terms.symbol("address", {kWhole, 2 * kWhole}, smt::kApproximate);
  regionNumbers[address.base] = regions.size();
  regions.push_back({address, origin, nonNull});
  return address;
}

Term HostMemory::fresh(Scalar type, Origin origin, llvm::StringRef name) {
  if (origin == Origin::Zero)
    return Term::constant(0);
  if (origin == Origin::Local)
    origin = Origin::Unknown;
  if (type.isPointer)
    return newRegion(origin, fresh(kBool, origin, name));
  smt::Range range = smt::Range::ofUnsigned(type.bits - (type.isSigned ? 1 : 0));
  range.hi = std::min(range.hi, kLargestInput);
  if (origin == Origin::Unknown && type.isSigned)
    range.lo = -range.hi - 1;
  const Term symbol =
      terms.symbol(name, range, smt::kArgument | (origin == Origin::Input ? 0 : smt::kApproximate));
  if (origin == Origin::Machine && type.bits == kInt.bits)
    machineValues.insert(symbol.base);
  return symbol;
}

std::optional<uint32_t> HostMemory::regionOf(Term address) const {
  const auto found = regionNumbers.find(address.base);
  return found == regionNumbers.end() ? std::nullopt : std::optional(found->second);
}

std::optional<uint32_t> HostMemory::regionIndexedBy(Term address) const {
  for (const Term addend : smt::addendsOf(address))
    if (const auto region = regionOf(addend))
      return region;
  return std::nullopt;
}

void HostMemory::alternatives(Term pointer, llvm::function_ref<void(Term, Term)> visit, unsigned limit) {
  llvm::SmallVector<std::pair<Term, Term>> pending{{pointer, smt::kTrue}};
  for (unsigned splits = 0; !pending.empty();) {
    const auto [address, condition] = pending.pop_back_val();
    if (condition.isFalse())
      continue;
    if (!isChoice(address) || ++splits > limit) {
      visit(address, condition);
      continue;
    }
    const Term selector = address.base->operands[0];
    pending.emplace_back(branchOf(address, 2), terms.both(condition, terms.negate(selector)));
    pending.emplace_back(branchOf(address, 1), terms.both(condition, selector));
  }
}

Term HostMemory::nonNull(Term pointer) {
  Term result = smt::kFalse;
  alternatives(pointer, [&](Term address, Term condition) {
    Term here = Term::constant(address.is(0) ? 0 : 1);
    if (const auto region = regionIndexedBy(address))
      here = regions[*region].nonNull;
    else if (!address.isConstant())
      here = fresh(kBool, Origin::Unknown, "a pointer");
    result = terms.either(result, terms.both(condition, here));
  });
  return result;
}

void HostMemory::declare(State &state, Term object) const {
  state.objects[regionNumbers.lookup(object.base)] = nullptr;
}

void HostMemory::forget(State &state, Term object) const {
  state.objects.erase(regionNumbers.lookup(object.base));
}

Term HostMemory::readUntouched(Term address, Scalar type, Name name, unsigned depth) {
  if (isChoice(address) && depth < kMaxChoiceDepth)
    return terms.ite(address.base->operands[0], readUntouched(branchOf(address, 1), type, name, depth + 1),
                     readUntouched(branchOf(address, 2), type, name, depth + 1));
  const std::pair<Term, unsigned> key{address, type.isPointer ? 0 : type.bits};
  if (const auto found = untouched.find(key); found != untouched.end())
    return found->second;
  const auto region = regionIndexedBy(address);
  const Origin origin = region ? regions[*region].origin : Origin::Unknown;
  return untouched[key] = fresh(type, origin, origin == Origin::Zero ? "" : name());
}

Term HostMemory::sourceAt(const Cells &cells, uint32_t region, int64_t offset) const {
  const Cell *cell = firstOverlap(cells, offset, 1);
  return cell != nullptr && !cell->type ? cell->value : regions[region].address;
}

bool HostMemory::isUnwritten(const Cells &cells, uint32_t region, int64_t offset) const {
  const Cell *cell = firstOverlap(cells, offset, 1);
  if (cell != nullptr && cell->type)
    return false;
  const auto source = regionOf(sourceAt(cells, region, offset));
  return source && regions[*source].origin == Origin::Local;
}

Term HostMemory::read(const Cells &cells, uint32_t region, int64_t offset, Scalar type, Name name) {
  const Cell *cell = firstOverlap(cells, offset, type.size());
  if (cell == nullptr)
    return readUntouched(regions[region].address.plus(offset), type, name);
  if (!cell->type && cell->offset <= offset && offset + type.size() <= cell->end())
    return readUntouched(cell->value.plus(offset), type, name);
  if (cell->type && cell->offset == offset && cell->type->bits == type.bits &&
      cell->type->isPointer == type.isPointer)
    return cell->value;
  return fresh(type, Origin::Unknown, name());
}

Term HostMemory::load(const State &state, Term address, Scalar type, Name name) {
  Term value = loadWithin(state, address, type, name, 0);
  while (isChoice(value)) {
    const Term selector = decide(state, value.base->operands[0]);
    if (!selector.isConstant())
      break;
    value = branchOf(value, selector.isTrue() ? 1 : 2);
  }
  return value;
}

void HostMemory::noteRead(State &state, Term address) const {
  if (const auto region = regionIndexedBy(address))
    if (const Term fact = regions[*region].nonNull;
        !fact.isConstant() && !llvm::is_contained(state.nonNull, fact))
      state.nonNull.push_back(fact);
}

Term HostMemory::loadWithin(const State &state, Term address, Scalar type, Name name, unsigned depth) {
  if (const auto region = regionOf(address))
    return read(cellsOf(state, *region), *region, address.offset, type, name);
  if (isChoice(address) && depth < kMaxChoiceDepth) {
    const auto side = [&](unsigned operand) {
      return loadWithin(state, branchOf(address, operand), type, name, depth + 1);
    };
    // A null pointer is never read.
    if (address.base->operands[1].isConstant() || address.base->operands[2].isConstant())
      return side(address.base->operands[1].isConstant() ? 2 : 1);
    const Term then = side(1);
    return terms.ite(address.base->operands[0], then, side(2));
  }
  const auto region = regionIndexedBy(address);
  if (region && cellsOf(state, *region).empty())
    return readUntouched(address, type, name);
  if (const auto range = region ? rangeOfTable(cellsOf(state, *region), type) : std::nullopt)
    return range->lo == range->hi ? Term::constant(range->lo)
                                  : terms.symbol(name(), *range, smt::kArgument | smt::kApproximate);
  return fresh(type, Origin::Unknown, name());
}

void HostMemory::write(State &state, uint32_t region, const Cell &cell) {
  auto cells = std::make_shared<Cells>(cellsOf(state, region));
  insert(*cells, cell, [&] { return newObject(Origin::Unknown); });
  state.objects[region] = std::move(cells);
}

void HostMemory::store(State &state, Term address, Scalar type, Term value) {
  alternatives(address, [&](Term target, Term condition) {
    const auto region = regionOf(target);
    if (!region) {
      clobberAnyIn(state, target);
      return;
    }
    const Term stored =
        condition.isTrue() ? value : terms.ite(condition, value, load(state, target, type, unnamed));
    write(state, *region, {target.offset, type.size(), stored, type});
  });
}

void HostMemory::copy(State &state, Term to, Term from, int64_t size) {
  if (size <= 0)
    return;
  const auto target = regionOf(to);
  const auto source = regionOf(from);
  if (target && isChoice(from) && !isChoice(branchOf(from, 1))) {
    State other = state;
    copy(state, to, branchOf(from, 1), size);
    copy(other, to, branchOf(from, 2), size);
    state.objects[*target] = std::make_shared<Cells>(
        mergeCells(*target, from.base->operands[0], cellsOf(state, *target), cellsOf(other, *target)));
    return;
  }
  if (!target || !source) {
    const auto indexed = regionIndexedBy(from);
    if (target && indexed && cellsOf(state, *indexed).empty()) {
      write(state, *target, {to.offset, size, from.plus(-to.offset)});
      return;
    }
    clobber(state, to, size, Origin::Unknown);
    return;
  }
  const auto unknown = [&] { return newObject(Origin::Unknown); };
  auto cells = std::make_shared<Cells>(cellsOf(state, *target));
  insert(*cells, {to.offset, size, from.plus(-to.offset)}, unknown);
  const int64_t shift = to.offset - from.offset;
  for (const Cell &cell : cellsOf(state, *source)) {
    const int64_t begin = std::max(cell.offset, from.offset);
    const int64_t length = std::min(cell.end(), from.offset + size) - begin;
    if (length <= 0)
      continue;
    if (cell.type && length == cell.size)
      insert(*cells, {begin + shift, length, cell.value, cell.type}, unknown);
    else
      insert(*cells, {begin + shift, length, cell.type ? unknown() : cell.value.plus(-shift)}, unknown);
  }
  state.objects[*target] = std::move(cells);
}

void HostMemory::clobber(State &state, Term address, int64_t size, Origin origin) {
  if (size <= 0)
    return;
  alternatives(address, [&](Term target, Term condition) {
    if (const auto region = regionOf(target)) {
      const Origin now = condition.isTrue() ? origin : Origin::Unknown;
      write(state, *region, {target.offset, size, now == Origin::Zero ? zeros : newObject(now)});
    } else {
      clobberAnyIn(state, target);
    }
  });
}

/// Loses every object that an address with an open index, or with too many choices, can point into.
void HostMemory::clobberAnyIn(State &state, Term address) {
  smt::walk(address, [&](const smt::Node &node) {
    if (const auto region = regionOf({&node, 0}))
      write(state, *region, {-kWhole, 2 * kWhole, newObject(Origin::Unknown)});
    return node.kind == smt::Kind::Ite || node.kind == smt::Kind::Sum;
  });
}

void HostMemory::clobberAll(State &state) {
  for (auto &[region, cells] : state.objects)
    cells = std::make_shared<Cells>(Cells{{-kWhole, 2 * kWhole, newObject(Origin::Unknown)}});
}

void HostMemory::clobberPointees(State &state, Term address) {
  const auto region = regionOf(address);
  if (!region)
    return;
  const Cells cells = cellsOf(state, *region);
  for (const Cell &cell : cells) {
    const auto pointee = cell.type == kPointer ? regionOf(cell.value) : std::nullopt;
    if (pointee && regions[*pointee].origin == Origin::Local)
      clobber(state, cell.value, kWhole, Origin::Unknown);
  }
}

Cells HostMemory::cellsFrom(const State &state, Term address) const {
  Cells cells;
  if (const auto region = regionOf(address))
    for (const Cell &cell : cellsOf(state, *region))
      if (cell.offset >= address.offset)
        cells.push_back({cell.offset - address.offset, cell.size, cell.value, cell.type});
  return cells;
}

int64_t HostMemory::version(const State &state, Term address) const {
  uint64_t hash = 0;
  if (const auto region = regionOf(address))
    for (const Cell &cell : cellsOf(state, *region))
      for (const int64_t part :
           {cell.offset, cell.value.offset, cell.value.base ? int64_t{cell.value.base->id} : -1})
        hash = (hash ^ static_cast<uint64_t>(part)) * 0x100000001b3 + 1;
  return static_cast<int64_t>(hash);
}

Term HostMemory::decide(const State &state, Term condition) {
  if (condition.isConstant())
    return condition;
  if (llvm::is_contained(state.path, condition))
    return smt::kTrue;
  return llvm::is_contained(state.path, terms.negate(condition)) ? smt::kFalse : condition;
}

void HostMemory::assume(State &state, Term condition) {
  condition = decide(state, condition);
  if (condition.isFalse())
    state = {};
  if (condition.isConstant() || !state.alive)
    return;
  // Kept whole, so that a join can tell its two sides by one term.
  state.path.push_back(condition);
  const auto parts = smt::conjunctsOf(condition);
  if (parts.size() > 1)
    llvm::append_range(state.path, parts);
}

Cells HostMemory::mergeCells(uint32_t region, Term selector, const Cells &a, const Cells &b) {
  llvm::SmallVector<int64_t, 16> borders;
  for (const Cell &cell : llvm::concat<const Cell>(a, b))
    if (!cell.type)
      borders.append({cell.offset, cell.end()});
  llvm::sort(borders);
  borders.erase(llvm::unique(borders), borders.end());
  Cells merged;
  for (size_t i = 1; i < borders.size(); ++i) {
    const int64_t at = borders[i - 1];
    merged.push_back(
        {at, borders[i] - at, terms.ite(selector, sourceAt(a, region, at), sourceAt(b, region, at))});
  }
  for (const Cell &cell : llvm::concat<const Cell>(a, b)) {
    const Cell *done = firstOverlap(merged, cell.offset, cell.size);
    if (!cell.type || (done != nullptr && done->type == cell.type && done->offset == cell.offset))
      continue;
    Cell joined = cell;
    // A correct program does not read the side that was never written.
    if (!isUnwritten(a, region, cell.offset) && !isUnwritten(b, region, cell.offset)) {
      const Term then = read(a, region, cell.offset, *cell.type, unnamed);
      joined.value = terms.ite(selector, then, read(b, region, cell.offset, *cell.type, unnamed));
    }
    insert(merged, joined, [&] { return newObject(Origin::Unknown); });
  }
  return merged;
}

State HostMemory::merge(State a, State b) {
  if (!a.alive || !b.alive)
    return a.alive ? std::move(a) : std::move(b);
  const size_t shared = std::ranges::mismatch(a.path, b.path).in1 - a.path.begin();
  const auto restOfA = llvm::ArrayRef(a.path).drop_front(shared);
  const auto restOfB = llvm::ArrayRef(b.path).drop_front(shared);
  const bool split = !restOfA.empty() && !restOfB.empty() && restOfA[0] == terms.negate(restOfB[0]);
  const bool brief = restOfA.size() + restOfB.size() <= kMaxJoinedConditions;
  Term selector = split ? restOfA[0] : brief ? terms.all(restOfA) : smt::kTrue;
  if (selector.isTrue())
    selector = restOfB.empty() || !brief ? fresh(kBool, Origin::Unknown, "a path")
                                         : terms.negate(terms.all(restOfB));
  const auto onlyTheTest = [](llvm::ArrayRef<Term> rest) {
    return rest.size() == 1 || rest.drop_front() == llvm::ArrayRef(smt::conjunctsOf(rest[0]));
  };
  const Term joined = !brief || (split && onlyTheTest(restOfA) && onlyTheTest(restOfB))
                          ? smt::kTrue
                          : terms.either(terms.all(restOfA), terms.all(restOfB));

  // In a fixed order, since the order in which terms are made shows in witnesses.
  llvm::SmallVector<uint32_t> changed;
  for (const auto &[region, cells] : b.objects)
    if (a.objects.try_emplace(region).first->second != cells)
      changed.push_back(region);
  for (const auto &[region, cells] : a.objects)
    if (cells && !b.objects.contains(region))
      changed.push_back(region);
  llvm::sort(changed);
  for (const uint32_t region : changed) {
    const bool onOneSide = cellsOf(a, region).empty() || cellsOf(b, region).empty();
    if (!onOneSide || regions[region].origin != Origin::Local)
      a.objects[region] =
          std::make_shared<Cells>(mergeCells(region, selector, cellsOf(a, region), cellsOf(b, region)));
    else if (!cellsOf(b, region).empty())
      a.objects[region] = b.objects[region];
  }
  a.result = terms.ite(selector, a.result, b.result);
  a.sizesFit = mergeFacts(terms, split ? std::optional(selector) : std::nullopt, a.sizesFit, b.sizesFit);
  std::erase_if(a.nonNull, [&](Term fact) { return !llvm::is_contained(b.nonNull, fact); });
  a.path.resize(shared);
  assume(a, joined);
  return a;
}

bool HostMemory::widen(State &head, const State &after, Widened &widened, size_t objects) {
  const size_t known = widened.size();
  for (const auto &[region, cells] : after.objects) {
    const bool declaredInside = regions[region].origin == Origin::Local && !head.objects.contains(region);
    if (!cells || region >= objects || declaredInside || head.objects.lookup(region) == cells)
      continue;
    for (const Cell &cell : *cells) {
      const Cells &before = cellsOf(head, region);
      const bool same =
          cell.type ? llvm::is_contained(before, cell) : sourceAt(before, region, cell.offset) == cell.value;
      const auto covers = [&, number = region](const auto &entry) {
        return entry.first == number && entry.second.offset <= cell.offset &&
               cell.end() <= entry.second.end();
      };
      if (!same && llvm::none_of(widened, covers))
        widened.emplace_back(region, cell);
    }
  }
  for (const auto &[region, cell] : llvm::drop_begin(widened, known))
    write(head, region, {cell.offset, cell.size, newObject(Origin::Unknown)});
  return widened.size() > known;
}

} // namespace warpcheck::frontend::launch
