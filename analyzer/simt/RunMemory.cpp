// Loads, stores and atomics.
#include "analyzer/simt/Run.h"
#include "analyzer/smt/Integers.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/xxhash.h>

namespace warpcheck::simt {

using model::OpKind;
using model::Space;

namespace {

constexpr unsigned kWidestValue = 8;
constexpr unsigned kDeepestPointerChoice = 4;
// Of a constant table that the inputs index.
constexpr int64_t kMostTableEntries = 32;
// The buffer from which unknown contents are read; no kernel has this many arguments.
constexpr unsigned kUnknownBuffer = 1 << 16;

bool isApproximatePointer(Term address) {
  return llvm::any_of(smt::addendsOf(address), [](Term addend) {
    return addend.offset == 1 && addend.base->kind == smt::Kind::Opaque &&
           addend.base->traits == smt::kApproximate && addend.base->range == smt::Range{};
  });
}

Term readTable(smt::Terms &terms, Machine &machine, llvm::ArrayRef<uint8_t> table, Term offset,
               unsigned size) {
  const auto entry = [&](int64_t at) {
    uint64_t bits = 0;
    std::memcpy(&bits, &table[at], size);
    return Term::constant(llvm::SignExtend64(bits, 8 * size));
  };
  const smt::Range inside = smt::meet(offset.range(), {0, static_cast<int64_t>(table.size()) - size});
  if (offset.isConstant() && !smt::isEmpty(inside))
    return entry(offset.offset);
  const Term identity = Term::constant(
      static_cast<int64_t>(llvm::xxh3_64bits(table.take_front(kMostTableEntries * kWidestValue)) >> 2));
  if (smt::isEmpty(inside) || inside.hi - inside.lo >= kMostTableEntries * size)
    return machine.approximation(smt::kTrue, {offset, identity}, Machine::rangeOf(8 * size));
  llvm::SmallVector<Term> picked;
  const int64_t first = llvm::alignTo(inside.lo, size);
  for (int64_t at = first; at <= inside.hi; at += size)
    picked.push_back(terms.eq(offset, Term::constant(at)));
  Term value =
      machine.approximation(terms.negate(terms.any(picked)), {offset, identity}, Machine::rangeOf(8 * size));
  for (const auto [index, condition] : llvm::enumerate(picked))
    value = terms.ite(condition, entry(first + (index * size)), value);
  return value;
}

/// Calls `visit` with each pointer that `address` chooses between, and the condition for it.
void forEachChoice(smt::Terms &terms, Term address, Term guard, unsigned depth,
                   llvm::function_ref<void(Term, Term)> visit) {
  if (depth < kDeepestPointerChoice)
    for (const Term addend : smt::addendsOf(address)) {
      const smt::Node &node = *addend.base;
      if (node.kind != smt::Kind::Ite || addend.offset != 1 ||
          address.offset >= (1 << AddressMap::kSharedShift) / 2)
        continue;
      const Term rest = terms.sub(address, {&node, 0});
      for (const bool taken : {true, false})
        if (const Term when = terms.both(guard, taken ? node.operands[0] : terms.negate(node.operands[0]));
            !when.isFalse())
          forEachChoice(terms, terms.add(rest, node.operands[taken ? 1 : 2]), when, depth + 1, visit);
      return;
    }
  visit(address, guard);
}

} // namespace

llvm::SmallVector<Run::Target, 1> Run::resolve(OpId pointer, const Lanes &address, const Strand &strand) {
  const llvm::SmallBitVector &objects = plan.pointsTo.objects(pointer);
  if (objects.none())
    return {{kNone, strand.lanes, address, strand.guard}};
  const smt::Range range = address.range();
  if (const auto object = context.addresses.objectAt(range.lo);
      object && object == context.addresses.objectAt(range.hi) &&
      AddressMap::rankOf(range.lo) == AddressMap::rankOf(range.hi))
    return {{*object, strand.lanes, address, strand.guard}};

  struct Choice {
    LaneMask lanes = 0;
    std::array<Term, kWarpSize> address, guard;
  };
  llvm::SmallVector<std::pair<uint32_t, Choice>, 1> choices;
  for (const unsigned lane : EachLane{strand.lanes})
    forEachChoice(terms, address[lane], strand.guard[lane], 0, [&](Term chosen, Term guard) {
      uint32_t object = context.addresses.objectAt(chosen.offset).value_or(kNone);
      const bool global = chosen.offset >= AddressMap::bufferAddress(0) / 2 || chosen.is(0);
      if (!global && (object == kNone || !objects[object])) {
        object = objects.count() == 1 && !plan.pointsTo.mayBeGlobal(pointer) ? objects.find_first() : kNone;
        if (object == kNone && plan.pointsTo.mayBeIn(pointer, Space::Shared) &&
            (isApproximatePointer(chosen) || !plan.pointsTo.mayBeGlobal(pointer)))
          context.gap("a pointer could not be traced to its shared object", pointer);
      }
      auto *choice = llvm::find_if(choices, [&](const auto &each) {
        return each.first == object && !hasLane(each.second.lanes, lane);
      });
      if (choice == choices.end())
        choice = &choices.emplace_back(object, Choice{});
      choice->second.lanes |= laneBit(lane);
      choice->second.address[lane] = chosen;
      choice->second.guard[lane] = guard;
    });
  llvm::SmallVector<Target, 1> targets;
  for (const auto &[object, choice] : choices)
    targets.push_back({object, choice.lanes,
                       Lanes::generate(choice.lanes, [&](unsigned lane) { return choice.address[lane]; }),
                       Lanes::generate(choice.lanes, [&](unsigned lane) { return choice.guard[lane]; })});
  return targets;
}

bool Run::isIn(const Target &target, Space space) const {
  return (target.object == kNone ? Space::Global : kernel.objects[target.object].space) == space;
}

bool Run::isTracked(const Target &target) const {
  return target.object != kNone && plan.trackedObjects[target.object];
}

Memory::Place Run::placeOf(const Warp &warp, const Target &target, unsigned lane) const {
  // A shared address holds its block's rank already.
  return {target.object, isIn(target, Space::Shared) ? 0 : warp.thread(lane), target.address[lane]};
}

Term Run::backing(Term address, unsigned size) {
  const unsigned width = 8 * size;
  const std::optional<uint32_t> index = context.addresses.objectAt(address.offset);
  const model::MemoryObject *object = index ? &kernel.objects[*index] : nullptr;
  const int64_t offset = index ? address.offset - context.addresses.addressOf(*index, 0) : 0;
  if (object && object->reserved)
    return {};
  if (object && object->space == Space::Parameter && address.isConstant()) {
    const auto parameter = std::ranges::find(kernel.parameters, *index, &model::Parameter::object);
    return context.scenario.bytesOfStruct(parameter - kernel.parameters.begin(), offset, size);
  }
  // A table that data indexes gives data.
  if (object && !object->contents.empty() && !address.has(smt::kData))
    return readTable(terms, machine, object->contents, address.plus(offset - address.offset), size);
  // What the kernel may write is read anew after each barrier. Within one interval all threads see the same.
  const int64_t buffer = AddressMap::bufferOf(address.offset);
  const bool isArgument = buffer >= 1 && std::cmp_less_equal(buffer, plan.writtenArguments.size());
  const bool changes = isArgument ? plan.writtenArguments[buffer - 1]
                                  : plan.writesOtherGlobals && std::cmp_less(buffer, kUnknownBuffer) &&
                                        (!object || object->space == Space::Global);
  const uint64_t version = changes ? trace.blockBarriers.size() / context.scenario.blocks() : 0;
  const auto table =
      static_cast<int64_t>(smt::mix(smt::mix(buffer, index.value_or(kNone)), (version << 4) + size) >> 2);
  return terms.load(table, address, Machine::rangeOf(width));
}

Term Run::unknownOrigin(unsigned lane) const {
  constexpr unsigned kBytesPerOrigin = 18;
  return Term::constant(AddressMap::bufferAddress(kUnknownBuffer) +
                        (((int64_t{now} * kWarpSize) + lane) << kBytesPerOrigin));
}

Access *Run::record(const Warp &warp, OpId id, const Target &target, uint32_t size, bool writes) {
  // The reserved memory is the toolkit's own affair: nothing that a user writes can mend or break its
  // protocol.
  if (!isIn(target, Space::Shared) || size == 0 || kernel.objects[target.object].reserved)
    return nullptr;
  context.hazards.executed.set(id);
  budget.spend(2 + (size / 16));
  return &trace.accesses.emplace_back(
      Access{.op = id,
             .firstThread = warp.thread(0),
             .lanes = target.lanes,
             .time = now,
             .object = target.object,
             .size = size,
             .writes = writes,
             .iterations = iterationsAt(warp, kernel.ops[id].block, firstLane(target.lanes)),
             .address = target.address,
             .guard = target.guard,
             .clocks = trace.clocks[warp.index]});
}

Lanes Run::loadFrom(const Warp &warp, OpId id, const Target &target) {
  const Op &op = kernel.ops[id];
  const unsigned size = std::min(op.size, kWidestValue);
  const bool stored = isTracked(target) && !memory.isUntouched(target.object);
  const bool changing =
      isIn(target, Space::Global) && (op.has(model::kVolatile) || op.ordering != model::Ordering::Plain);
  const auto inLane = [&](unsigned lane) {
    const Term address = target.address[lane];
    if (changing)
      return machine.data({address, Term::constant(now)}, op.width);
    const Term value = stored ? memory.load(placeOf(warp, target, lane), size) : backing(address, size);
    return op.width == 1         ? terms.ne(value, {})
           : op.width < 8 * size ? terms.toSigned(value, op.width)
                                 : value;
  };
  if (target.address.isUniform() && (!stored || isIn(target, Space::Shared)))
    return Lanes(inLane(firstLane(target.lanes)));
  budget.spend(std::popcount(target.lanes) / 2);
  return Lanes::generate(target.lanes, inLane);
}

void Run::load(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  LaneMask loaded = 0;
  for (const Target &target : resolve(op.operands[0], operand(warp, id, 0), strand)) {
    record(warp, id, target, op.size, false);
    synchronizeThroughFlag(warp, id, target);
    if (!plan.needsResult[id])
      continue;
    Lanes value = loadFrom(warp, id, target);
    if ((loaded & target.lanes) != 0)
      value = Lanes::generate(target.lanes, [&](unsigned lane) {
        return hasLane(loaded, lane) ? terms.ite(target.guard[lane], value[lane], read(warp, id)[lane])
                                     : value[lane];
      });
    write(warp, id, value, target.lanes);
    loaded |= target.lanes;
  }
}

void Run::describeStoredValue(const Warp &warp, Access &access) const {
  if (plan.needsStoredValue[access.op]) {
    access.value = operand(warp, access.op, 1);
  } else if (const auto found = plan.determinants.find(access.op); found != plan.determinants.end()) {
    access.determinants.emplace();
    for (const OpId id : found->second)
      access.determinants->push_back(read(warp, id));
  }
}

void Run::store(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  const bool hasValue = op.operands.size() > 1 && op.size <= kWidestValue;
  const bool evaluated = hasValue && plan.needsStoredValue[id];
  for (const Target &target : resolve(op.operands[0], operand(warp, id, 0), strand)) {
    if (Access *access = record(warp, id, target, op.size, true); access && op.operands.size() > 1)
      describeStoredValue(warp, *access);
    synchronizeThroughFlag(warp, id, target);
    if (!isTracked(target))
      continue;
    budget.spend(std::popcount(target.lanes) / 2);
    flagChanges += isIn(target, Space::Shared) ? 1 : 0;
    for (const unsigned lane : EachLane{target.lanes}) {
      const Memory::Place place = placeOf(warp, target, lane);
      if (!hasValue) {
        memory.mirror(place, op.size, unknownOrigin(lane), target.guard[lane]);
        continue;
      }
      const Term value = evaluated ? operand(warp, id, 1)[lane]
                                   : machine.data(unknownOrigin(lane), 8 * op.size, smt::kUnevaluated);
      memory.store(place, op.size, value, target.guard[lane]);
    }
  }
}

void Run::atomic(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  const unsigned size = std::min(op.size, kWidestValue);
  for (const Target &target : resolve(op.operands[0], operand(warp, id, 0), strand)) {
    record(warp, id, target, op.size, true);
    synchronizeThroughFlag(warp, id, target);
    if (!isTracked(target) && !plan.needsResult[id])
      continue;
    budget.spend(std::popcount(target.lanes));
    const auto update = [&](unsigned lane) {
      const Term unknown = machine.data(unknownOrigin(lane), 8 * size);
      if (!isTracked(target))
        return unknown;
      const Memory::Place place = placeOf(warp, target, lane);
      const Term old = memory.load(place, size);
      const Term guard = target.guard[lane];
      const auto how = op.as<model::AtomicOp>();
      Term next = unknown;
      if (plan.needsStoredValue[id] && how == model::AtomicOp::Add) // a sum keeps the terms of a counter flat
        next = machine.combine(how, old, terms.ite(guard, operand(warp, id, 1)[lane], {}), {}, 8 * size);
      else if (plan.needsStoredValue[id])
        next = machine.combine(how, old, operand(warp, id, 1)[lane], read(warp, op.operands.back())[lane],
                               8 * size);
      flagChanges += next != old ? 1 : 0;
      memory.store(place, size, machine.bounded(next),
                   plan.needsStoredValue[id] && how == model::AtomicOp::Add ? smt::kTrue : guard);
      return old;
    };
    write(warp, id, Lanes::generate(target.lanes, update), target.lanes);
  }
}

void Run::moveBytes(Warp &warp, OpId id, const Target &to, llvm::ArrayRef<Target> sources, uint64_t size) {
  const Op &op = kernel.ops[id];
  budget.spend(std::popcount(to.lanes));
  for (const unsigned lane : EachLane{to.lanes}) {
    const Memory::Place place = placeOf(warp, to, lane);
    if (op.kind == OpKind::Fill && plan.needsStoredValue[id]) {
      for (uint64_t offset = 0; offset < size; offset += 4) {
        const auto chunk = static_cast<unsigned>(std::min<uint64_t>(4, size - offset));
        const Term pattern = terms.scale(terms.toUnsigned(operand(warp, id, 1)[lane], 8), 0x01010101);
        memory.store(place.plus(offset), chunk, terms.toSigned(pattern, 8 * chunk), to.guard[lane]);
      }
      budget.spend(size / 16);
    } else if (!plan.needsStoredValue[id]) {
      memory.mirror(place, size, unknownOrigin(lane), to.guard[lane]);
    }
    for (const Target &from : sources)
      if (hasLane(from.lanes, lane) && plan.needsStoredValue[id])
        memory.copy(place, placeOf(warp, from, lane), size, terms.both(to.guard[lane], from.guard[lane]));
  }
}

void Run::copyOrFill(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  llvm::SmallMapVector<int64_t, LaneMask, 1> sizes;
  for (const unsigned lane : EachLane{strand.lanes})
    sizes[std::clamp<int64_t>(pin(warp, id, 2, lane), 0, kLargestDynamicShared)] |= laneBit(lane);
  for (const auto &[size, lanes] : sizes) {
    Strand part = strand;
    part.lanes = lanes;
    llvm::SmallVector<Target, 1> sources;
    if (op.kind == OpKind::Copy)
      sources = resolve(op.operands[1], operand(warp, id, 1), part);
    for (const Target &from : sources)
      record(warp, id, from, size, false);
    for (const Target &to : resolve(op.operands[0], operand(warp, id, 0), part)) {
      // Copies from one place that is no thread's own store the same bytes.
      const bool comparable =
          op.kind == OpKind::Fill
              ? plan.needsStoredValue[id]
              : llvm::none_of(sources, [&](const Target &from) { return isIn(from, Space::Private); });
      if (Access *access = record(warp, id, to, size, true); access && comparable)
        access->value = operand(warp, id, 1);
      if (isTracked(to))
        moveBytes(warp, id, to, sources, size);
    }
  }
}

void Run::inSpace(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  std::array<Term, kWarpSize> inside{};
  const Strand unguarded{strand.block, strand.next, strand.lanes, Lanes(smt::kTrue)};
  for (const Target &target : resolve(op.operands[0], operand(warp, id, 0), unguarded))
    if (isIn(target, op.as<Space>()))
      for (const unsigned lane : EachLane{target.lanes})
        inside[lane] = terms.either(inside[lane], target.guard[lane]);
  write(warp, id, Lanes::generate(strand.lanes, [&](unsigned lane) { return inside[lane]; }), strand.lanes);
}

} // namespace warpcheck::simt
