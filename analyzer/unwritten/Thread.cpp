#include "analyzer/unwritten/Thread.h"

#include "analyzer/smt/Term.h"

namespace warpcheck::unwritten {

using model::Op;
using model::OpKind;
using model::Role;
using model::Special;

namespace {

constexpr int64_t kWord = 4;
constexpr int64_t kLongestCopy = 4096;

} // namespace

Thread::Thread(Block &block, uint32_t index)
    : block(block), kernel(block.kernel), index(index), registers(kernel.ops.size()) {
  for (const auto [id, op] : llvm::enumerate(kernel.ops))
    if (op.is(model::kLeaf))
      registers[id] = leaf(op);
}

Value Thread::special(Special which) const {
  const Inputs &inputs = block.inputs;
  const unsigned axis = model::axisOf(which);
  switch (model::xOf(which)) {
  case Special::ThreadX: return {model::coordinatesOf(index, inputs.block)[axis]};
  case Special::BlockDimX: return {inputs.block[axis]};
  case Special::BlockX: return {inputs.blockIndex[axis]};
  case Special::GridDimX: return {inputs.grid[axis]};
  case Special::Lane: return {index % model::kWarpSize};
  case Special::Warp: return {index / model::kWarpSize};
  default: return data();
  }
}

Value Thread::leaf(const Op &op) const {
  switch (op.kind) {
  case OpKind::Constant: return {op.immediate};
  case OpKind::Special: return special(op.as<Special>());
  case OpKind::ObjectAddress: return {block.memory.addressOf(op.immediate)};
  case OpKind::Argument:
    if (const auto given = block.inputs.arguments.find({op.immediate, 0});
        given != block.inputs.arguments.end())
      return given->second.value;
    return op.has(model::kPointer) ? Value{Memory::globalAddress(op.immediate)} : data(1);
  default: return data();
  }
}

/// What the thread's being here rests on.
Value Thread::control() const {
  Value all;
  for (const Choice &choice : choices)
    all.absorb(choice.condition);
  return all;
}

void Thread::use(Use::Kind kind, OpId id, const Value &value) {
  if (value.isGarbage())
    block.uses.push_back({kind, {id, index}, value.garbage});
}

/// Nothing if the access is not to be made.
std::optional<uint32_t> Thread::locate(OpId id, const Value &address, int64_t size) {
  const Op &op = kernel.ops[id];
  const std::optional<uint32_t> object = block.memory.objectAt(address.bits, size);
  if (op.is(model::kWrites) || object.value_or(kNone) == kNone)
    use(Use::Kind::Address, id, address);
  if (!object && !address.isData && !address.isGarbage() && !control().isData)
    state = State::Invalid;
  return object;
}

Value Thread::load(OpId id, const Value &address, int64_t size) {
  const Op &op = kernel.ops[id];
  const uint32_t object = locate(id, address, size).value_or(kNone);
  if (object == kNone)
    return data(op.has(model::kPointer) ? Memory::globalAddress(0) : block.inputs.loaded);
  Value value = block.memory.read(object, address.bits, size, {id, index});
  if (address.isData)
    value.garbage = kNone;
  value.isOpen = kernel.objects[object].space == model::Space::Parameter;
  return value.absorb(address);
}

void Thread::store(OpId id, const Value &address, int64_t size, Value value) {
  const Op &op = kernel.ops[id];
  const std::optional<uint32_t> object = locate(id, address, size);
  if (object == kNone) {
    use(Use::Kind::Stored, id, value);
    use(Use::Kind::Branch, id, control());
  } else if (object && !address.isData) {
    block.memory.write(*object, address.bits, size, value.absorb(control()), {id, index});
  } else if (overwrites(kernel, op)) {
    block.ledger.record(model::Reason::WritesUnfollowed, op.site);
    for (const unsigned target : block.sides.pointsTo.objects(op.address()).set_bits())
      block.memory.assumeWritten(target, index);
  } else if (object && kernel.objects[*object].space == model::Space::Shared) {
    block.memory.blur(*object);
  }
}

/// Only counting is followed. The order of the threads decides what an atomic gives, so that is data.
Value Thread::update(OpId id) {
  const Op &op = kernel.ops[id];
  const Value &address = registers[op.address()];
  const Value old = load(id, address, op.size);
  Value next = registers[op.value()];
  if (!overwrites(kernel, op)) {
    next.bits =
        op.as<model::AtomicOp>() == model::AtomicOp::Add ? smt::wrappingAdd(old.bits, next.bits) : old.bits;
    next.absorb(old);
  } else if (old.isGarbage() && op.as<model::AtomicOp>() != model::AtomicOp::Exchange) {
    block.ledger.record(model::Reason::WritesUnfollowed, op.site);
  }
  store(id, address, op.size, next.absorb(data()));
  return data(old.bits).absorb(old);
}

/// A struct's padding is garbage too, so a copy to global memory counts only if all of it is.
void Thread::copy(OpId id) {
  const Op &op = kernel.ops[id];
  const Value &bytes = registers[op[Role::Bytes]];
  if (bytes.isData || bytes.bits > kLongestCopy) {
    store(id, data(registers[op.address()].bits), 1, data());
    return;
  }
  const auto moved = [&](Role role, int64_t offset) {
    Value address = registers[op[role]];
    address.bits += offset;
    return address;
  };
  llvm::SmallVector<Value> words;
  for (int64_t offset = 0; offset < bytes.bits; offset += kWord)
    words.push_back(op.kind == OpKind::Copy
                        ? load(id, moved(Role::Source, offset), std::min(kWord, bytes.bits - offset))
                        : data());
  const bool isPadded = block.memory.objectAt(registers[op.address()].bits, 1) == kNone &&
                        !llvm::all_of(words, std::mem_fn(&Value::isGarbage));
  for (const auto [number, word] : llvm::enumerate(words)) {
    const int64_t offset = static_cast<int64_t>(number) * kWord;
    store(id, moved(Role::Address, offset), std::min(kWord, bytes.bits - offset), isPadded ? data() : word);
  }
}

void Thread::execute(OpId id) {
  const Op &op = kernel.ops[id];
  switch (op.kind) {
  case OpKind::Load:
    registers[id] = load(id, registers[op.address()], op.size);
    registers[id].bits &= op.width == 1 ? 1 : -1;
    return;
  case OpKind::Store:
    store(id, registers[op.address()], op.size, op.has(Role::Value) ? registers[op.value()] : data());
    return;
  case OpKind::Atomic: registers[id] = update(id); return;
  case OpKind::Copy:
  case OpKind::Fill:
  case OpKind::AsyncCopy: copy(id); return;
  case OpKind::Assume:
    if (const Value &fact = registers[op.condition()]; fact.bits == 0 && !fact.isData && !fact.isGarbage())
      state = State::Invalid;
    return;
  case OpKind::ActiveMask: registers[id] = data(-1); return;
  case OpKind::AsyncCommit:
  case OpKind::AsyncWait:
  case OpKind::Fence:
  case OpKind::GridWait:
  case OpKind::GridTrigger:
  case OpKind::JumpMark:
  case OpKind::WholeWarp:
  case OpKind::Phi: return;
  default: break;
  }
  if (op.kind == OpKind::Barrier || op.is(model::kWarpCollective))
    state = State::Meeting;
  else if (!op.is(model::kPure) || op.kind == OpKind::MapToRank)
    state = State::Unfollowed;
  else if (!op.is(model::kLeaf))
    compute(id);
}

/// Data that takes the place of garbage has had the benefit of a doubt.
void Thread::compute(OpId id) {
  const Op &op = kernel.ops[id];
  const Value &result = registers[id] = computePure(kernel, op, registers);
  if (result.isData && !result.isGarbage() &&
      llvm::any_of(op.operands, [&](OpId operand) { return registers[operand].isGarbage(); }))
    block.ledger.record(model::Reason::WritesUnfollowed, op.site);
}

void Thread::enter(BlockId next) {
  const model::Block &target = kernel.blocks[next];
  const size_t edge = llvm::find(target.predecessors, at) - target.predecessors.begin();
  Value chosenBy;
  llvm::erase_if(choices, [&](const Choice &choice) {
    if (choice.join == next)
      chosenBy.absorb(choice.condition);
    return choice.join == next;
  });
  llvm::SmallVector<Value, 8> incoming;
  for (const OpId id : target.ops) {
    if (kernel.ops[id].kind != OpKind::Phi)
      break;
    incoming.push_back(registers[kernel.ops[id].operands[edge]]);
  }
  for (const auto [id, value] : llvm::zip(target.ops, incoming))
    registers[id] = value.absorb(chosenBy);
  at = next;
  position = incoming.size();
}

/// Garbage could be anything, so it takes the side that does something, unless that keeps it in a loop.
void Thread::branch() {
  const model::Block &here = kernel.blocks[at];
  if (here.successors.empty()) {
    state = here.traps ? State::Invalid : State::Exited;
    return;
  }
  if (here.successors.size() == 1) {
    enter(here.successors[0]);
    return;
  }
  const Value condition = registers[here.condition];
  size_t side = condition.bits != 0 ? 0 : 1;
  if (condition.isData || condition.isGarbage()) {
    const auto leavesLoop = [&](BlockId next) {
      return here.loop != kNone && !kernel.loops[here.loop].contains(next);
    };
    const bool isIdle = condition.isGarbage() && here.successors[side] == here.postDominator &&
                        llvm::none_of(here.successors, leavesLoop);
    if (kernel.blocks[here.successors[side]].traps ||
        (isIdle && !kernel.blocks[here.successors[1 - side]].traps))
      side = 1 - side;
    if (!condition.isGarbage() && !control().isGarbage())
      for (const unsigned object : block.sides.writtenIn(at, here.successors[1 - side]).set_bits()) {
        block.ledger.record(model::Reason::WritesUnfollowed, here.site);
        block.memory.assumeWritten(object, index);
      }
    if (choices.empty() || choices.back().join != here.postDominator)
      choices.push_back({here.postDominator});
    choices.back().condition.absorb(condition);
  }
  enter(here.successors[side]);
}

void Thread::advance() {
  const std::vector<OpId> &ops = kernel.blocks[at].ops;
  for (++block.steps; position < ops.size(); ++position, ++block.steps)
    if (execute(ops[position]); state != State::Running)
      return;
  branch();
}

void Thread::resume(const Value &result) {
  registers[current()] = result;
  ++position;
  state = State::Running;
}

} // namespace warpcheck::unwritten
