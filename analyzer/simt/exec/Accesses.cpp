#include "analyzer/simt/exec/Accesses.h"

#include "analyzer/model/Folding.h"

#include <llvm/ADT/MapVector.h>

namespace warpcheck::simt {

using model::Space;

namespace {

constexpr uint32_t kWidestCosted = 256;

Term datumFor(const model::Op &load, int8_t number) {
  const model::Op conversion{.kind = model::OpKind::Float,
                             .width = load.width,
                             .mode = static_cast<uint8_t>(model::FloatOp::FromSigned)};
  return Term::constant(load.has(model::kFloat) ? foldFloat(conversion, 8, number, 0).value_or(number)
                                                : number);
}

} // namespace

Accesses::Accesses(const RunPart &run, Choices &choices, MemoryOrder &order, Targets &targets)
    : RunPart(run), choices(choices), order(order), targets(targets), backing(run),
      memory(terms, machine, [this](Term address, unsigned size) { return backing.read(address, size); }) {}

bool Accesses::isTracked(const Target &target) const {
  return target.object != kNone && plan.trackedObjects[target.object];
}

Memory::Place Accesses::placeOf(const Warp &warp, const Target &target, unsigned lane) {
  // A shared address holds its block's rank already.
  return {target.object, target.space == Space::Shared ? 0 : warp.thread(lane), target.address[lane]};
}

Access *Accesses::record(const Warp &warp, OpId id, const Target &target, uint32_t size, bool writes) {
  // The reserved memory is the toolkit's own affair: nothing that a user writes can mend or break its
  // protocol.
  const bool reserved = target.space == Space::Shared && kernel.objects[target.object].reserved;
  if (reserved)
    ledger.record(Reason::ReservedMemory);
  if ((target.space != Space::Shared && target.space != Space::Tensor) || size == 0 || reserved) {
    trace.elsewhere.insert(id);
    return nullptr;
  }
  budget.spend(2 + (std::min(size, kWidestCosted) / 16));
  trace.lastAccesses[warp.index] = trace.now;
  if (writes && !trace.mbarrierWrites.empty())
    noteMbarrierWrites(warp, id, target, size);
  return &trace.accesses.emplace_back(
      Access{.op = id,
             .firstThread = warp.thread(0),
             .lanes = target.lanes,
             .time = trace.now,
             .object = target.object,
             .size = size,
             .writes = writes,
             .iterations = warps.iterationsAt(warp, kernel.ops[id].block, firstLane(target.lanes)),
             .address = target.address,
             .guard = target.guard,
             .clocks = trace.clocks[warp.index]});
}

void Accesses::noteMbarrierWrites(const Warp &warp, OpId id, const Target &target, uint32_t size) {
  constexpr int64_t kMbarrierBytes = 8;
  auto &written = trace.mbarrierWrites;
  const smt::Range span = target.address.range();
  if (!target.address.isConstant() ||
      written.upper_bound(span.lo - kMbarrierBytes) == written.lower_bound(span.hi + size))
    return;
  for (const unsigned lane : EachLane{target.lanes}) {
    const int64_t start = target.address[lane].offset;
    for (auto hit = written.upper_bound(start - kMbarrierBytes);
         hit != written.end() && hit->first < start + size; ++hit)
      if (path.truthOf(target.guard[lane]) == true)
        hit->second = {id, warp.thread(lane), trace.now};
  }
}

Lanes Accesses::loadFrom(const Warp &warp, OpId id, const Target &target) {
  const Op &op = kernel.ops[id];
  const unsigned size = std::min(op.size, Backing::kWidestValue);
  const bool stored = isTracked(target) && !memory.isUntouched(target.object);
  const bool changing = target.space == Space::Global && op.isStrong();
  if (excursion.datum && target.object == kNone && !op.has(model::kPointer))
    return Lanes(datumFor(op, *excursion.datum));
  const auto inLane = [&](unsigned lane) {
    const Term address = target.address[lane];
    if (changing)
      return machine.data({address, Term::constant(trace.now)}, op.width);
    const Term value = stored ? memory.load(placeOf(warp, target, lane), size) : backing.read(address, size);
    return op.width == 1         ? terms.ne(value, {})
           : op.width < 8 * size ? terms.toSigned(value, op.width)
                                 : value;
  };
  if (target.address.isUniform() && (!stored || target.space == Space::Shared))
    return Lanes(inLane(firstLane(target.lanes)));
  budget.spend(std::popcount(target.lanes) / 2);
  return Lanes::generate(target.lanes, inLane);
}

void Accesses::load(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  LaneMask loaded = 0;
  for (const Target &target : targetsOf(warp, strand, op.address())) {
    record(warp, id, target, op.size, false);
    order.synchronizeThroughFlag(warp, id, target);
    if (!plan.needsResult[id])
      continue;
    Lanes value = loadFrom(warp, id, target);
    if ((loaded & target.lanes) != 0)
      value = Lanes::generate(target.lanes, [&](unsigned lane) {
        return hasLane(loaded, lane) ? terms.ite(target.guard[lane], value[lane], warps.read(warp, id)[lane])
                                     : value[lane];
      });
    warps.write(warp, id, value, target.lanes);
    loaded |= target.lanes;
  }
}

void Accesses::describeStoredValue(const Warp &warp, Access &access) const {
  if (plan.needsStoredValue[access.op]) {
    access.value = warps.operand(warp, access.op, Role::Value);
  } else if (const auto found = plan.determinants.find(access.op); found != plan.determinants.end()) {
    access.determinants.emplace();
    for (const OpId id : found->second)
      access.determinants->push_back(warps.read(warp, id));
  }
}

void Accesses::store(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];

  const bool hasValue = op.has(Role::Value) && op.size <= Backing::kWidestValue;
  const bool evaluated = hasValue && plan.needsStoredValue[id];
  for (const Target &target : targetsOf(warp, strand, op.address())) {
    if (Access *access = record(warp, id, target, op.size, true); access && op.has(Role::Value))
      describeStoredValue(warp, *access);
    order.synchronizeThroughFlag(warp, id, target);
    if (!isTracked(target))
      continue;
    budget.spend(std::popcount(target.lanes) / 2);
    changes += target.space == Space::Shared ? 1 : 0;
    // The fragments of products are too many to give each a term before it is read.
    const bool isDeferred = hasValue && !evaluated && plan.readsDescriptors;
    for (const unsigned lane : EachLane{target.lanes}) {
      const Memory::Place place = placeOf(warp, target, lane);
      if (!hasValue || isDeferred) {
        memory.mirror(place, op.size,
                      isDeferred ? backing.unevaluatedOrigin(lane) : backing.unknownOrigin(lane),
                      target.guard[lane]);
        continue;
      }
      const Term value = evaluated
                             ? warps.operand(warp, id, Role::Value)[lane]
                             : machine.data(backing.unknownOrigin(lane), 8 * op.size, smt::kUnevaluated);
      memory.store(place, op.size, value, target.guard[lane]);
    }
  }
}

void Accesses::atomic(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  const unsigned size = std::min(op.size, Backing::kWidestValue);
  for (const Target &target : targetsOf(warp, strand, op.address())) {
    record(warp, id, target, op.size, true);
    order.synchronizeThroughFlag(warp, id, target);
    if (!isTracked(target) && !plan.needsResult[id])
      continue;
    budget.spend(std::popcount(target.lanes));
    const auto update = [&](unsigned lane) {
      if (plan.steadyReads.contains(id))
        return backing.read(target.address[lane], size);
      const Term unknown = machine.data(backing.unknownOrigin(lane), 8 * size);
      if (!isTracked(target))
        return unknown;
      const Memory::Place place = placeOf(warp, target, lane);
      const Term old = memory.load(place, size);
      const Term guard = target.guard[lane];
      const auto how = op.as<model::AtomicOp>();
      Term next = unknown;
      if (plan.needsStoredValue[id] && how == model::AtomicOp::Add) // a sum keeps the terms of a counter flat
        next = machine.combine(how, old, terms.ite(guard, warps.operand(warp, id, Role::Value)[lane], {}), {},
                               8 * size);
      else if (plan.needsStoredValue[id])
        next = machine.combine(how, old, warps.operand(warp, id, Role::Value)[lane],
                               warps.read(warp, op.operands.back())[lane], 8 * size);
      changes += next != old ? 1 : 0;
      memory.store(place, size, machine.bounded(next),
                   plan.needsStoredValue[id] && how == model::AtomicOp::Add ? smt::kTrue : guard);
      return old;
    };
    warps.write(warp, id, Lanes::generate(target.lanes, update), target.lanes);
  }
}

void Accesses::moveBytes(Warp &warp, OpId id, const Target &to, llvm::ArrayRef<Target> sources,
                         uint64_t size) {
  const Op &op = kernel.ops[id];
  budget.spend(std::popcount(to.lanes));
  for (const unsigned lane : EachLane{to.lanes}) {
    const Memory::Place place = placeOf(warp, to, lane);
    if (op.kind == OpKind::Fill && plan.needsStoredValue[id]) {
      for (uint64_t offset = 0; offset < size; offset += 4) {
        const auto chunk = static_cast<unsigned>(std::min<uint64_t>(4, size - offset));
        const Term pattern =
            terms.scale(terms.toUnsigned(warps.operand(warp, id, Role::Value)[lane], 8), 0x01010101);
        memory.store(place.plus(offset), chunk, terms.toSigned(pattern, 8 * chunk), to.guard[lane]);
      }
      budget.spend(size / 16);
    } else if (!plan.needsStoredValue[id]) {
      memory.mirror(place, size, backing.unknownOrigin(lane), to.guard[lane]);
    }
    for (const Target &from : sources)
      if (hasLane(from.lanes, lane) && plan.needsStoredValue[id])
        memory.copy(place, placeOf(warp, from, lane), size, terms.both(to.guard[lane], from.guard[lane]));
  }
}

void Accesses::copyOrFill(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  llvm::SmallMapVector<int64_t, LaneMask, 1> sizes;
  for (const unsigned lane : EachLane{strand.lanes})
    sizes[std::clamp<int64_t>(choices.pin(warp, id, Role::Bytes, lane), 0, kLargestDynamicShared)] |=
        laneBit(lane);
  for (const auto &[size, lanes] : sizes) {
    Strand part = strand;
    part.lanes = lanes;
    llvm::SmallVector<Target, 1> sources;
    if (op.kind == OpKind::Copy)
      sources = targetsOf(warp, part, op.source());
    for (const Target &from : sources)
      record(warp, id, from, size, false);
    for (const Target &to : targetsOf(warp, part, op.address())) {
      // Copies from one place that is no thread's own store the same bytes.
      const bool comparable =
          op.kind == OpKind::Fill
              ? plan.needsStoredValue[id]
              : llvm::none_of(sources, [&](const Target &from) { return from.space == Space::Private; });
      if (Access *access = record(warp, id, to, size, true); access && comparable)
        access->value = warps.read(warp, op.kind == OpKind::Copy ? op.source() : op.value());
      if (isTracked(to))
        moveBytes(warp, id, to, sources, size);
    }
  }
}

void Accesses::overwrite(const Warp &warp, const Target &target, uint64_t size) {
  if (isTracked(target))
    for (const unsigned lane : EachLane{target.lanes})
      memory.mirror(placeOf(warp, target, lane), size, backing.unknownOrigin(lane), target.guard[lane]);
}

} // namespace warpcheck::simt
