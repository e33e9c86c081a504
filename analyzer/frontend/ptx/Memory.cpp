#include "analyzer/frontend/ptx/Instructions.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace warpcheck::ptx {
namespace {

using model::AtomicOp;
using model::Op;
using model::OpKind;
using model::Ordering;
using model::Scope;

/// Calls `emit` for each scalar of an access, with its operation, its address and its position.
void forEachScalar(Step &step, OpKind kind, size_t addressIndex, size_t count,
                   llvm::function_ref<void(Op, Value, size_t)> emit) {
  const Type type = step.type();
  const bool isAtomic = kind == OpKind::Atomic;
  Op op{.kind = kind,
        .width = kind == OpKind::Store ? uint8_t{0} : type.width,
        .flags = static_cast<uint8_t>(step.spaceFlag() | (step.has("volatile") ? model::kVolatile : 0) |
                                      (type.isFloat && kind != OpKind::Store ? model::kFloat : 0)),
        .ordering = step.ordering(isAtomic ? Ordering::Relaxed : Ordering::Plain),
        .scope = step.scope(isAtomic ? Scope::Device : Scope::System),
        .size = std::max(1U, type.width / 8U),
        .immediate = step.has("nc") ? model::kNonCoherent : 0};
  Value base = step.address(addressIndex);
  for (size_t index = 0; index < count; ++index, op.flags |= model::kVectorPart) {
    if (!isAtomic)
      op.mode = std::countr_zero((index == 0 ? count : index) * op.size);
    emit(op, step.emitter.binary(OpKind::Add, base, static_cast<int64_t>(index * op.size)), index);
  }
}

/// A 128-bit scalar keeps its size, which is what makes it indivisible, and its value is not followed.
Value emitAccess(Step &step, Op op, llvm::SmallVector<Value, 3> operands) {
  if (op.size <= 8)
    return step.emitter.emit(op, operands);
  op.width = std::min<uint8_t>(op.width, 64);
  for (Value &value : llvm::drop_begin(operands))
    value = step.emitter.resize(value, 64);
  if (op.kind == OpKind::Store)
    operands.resize(1);
  Value result = step.emitter.emit(op, operands);
  if (op.width == 0)
    return nullptr;
  Value high = step.emitter.resize(step.emitter.opaque("high half", 0, 64, result), 128);
  high = step.emitter.binary(OpKind::Shl, high, 64);
  return step.emitter.binary(OpKind::Or, high, step.emitter.opaque("low half", 0, 64, result));
}

} // namespace

AtomicOp atomicOpOf(const Step &step) {
  const Type type = step.type();
  if (step.has("exch"))
    return AtomicOp::Exchange;
  if (step.has("cas"))
    return AtomicOp::CompareSwap;
  const std::array kinds{AtomicOp::Add,
                         AtomicOp::And,
                         AtomicOp::Or,
                         AtomicOp::Xor,
                         AtomicOp::Increment,
                         AtomicOp::Decrement,
                         type.isSigned ? AtomicOp::SMin : AtomicOp::UMin,
                         type.isSigned ? AtomicOp::SMax : AtomicOp::UMax};
  const auto position = step.choice({"add", "and", "or", "xor", "inc", "dec", "min", "max"});
  return position && !type.isFloat ? kinds[*position] : AtomicOp::Other;
}

void lowerLoad(Step &step) {
  const llvm::ArrayRef<Operand> results = step.elements(0);
  forEachScalar(step, OpKind::Load, 1, results.size(), [&](const Op &op, Value address, size_t index) {
    step.write(results[index], emitAccess(step, op, {address}), step.type().isSigned);
  });
}

void lowerStore(Step &step) {
  if (step.has("async") && step.operandCount() > 2) {
    lowerAsyncStore(step);
    return;
  }
  if (step.has("bulk")) {
    step.emitter.emit({.kind = OpKind::Fill, .flags = model::kSharedSpace},
                      {step.address(0), step.emitter.constant(8, 0), step.in(1, 64)});
    return;
  }
  const llvm::ArrayRef<Operand> values = step.elements(1);
  forEachScalar(step, OpKind::Store, 0, values.size(), [&](const Op &op, Value address, size_t index) {
    if (values[index].name != "_")
      emitAccess(step, op, {address, step.read(values[index], step.type().width)});
  });
}

void lowerAtomic(Step &step) {
  if (step.has("async") && step.operandCount() > 2) {
    lowerAsyncStore(step);
    return;
  }
  const bool returns = step.opcode() == "atom";
  const size_t addressIndex = returns ? 1 : 0;
  const AtomicOp kind = atomicOpOf(step);
  const llvm::ArrayRef<Operand> values =
      step.elements(addressIndex + (kind == AtomicOp::CompareSwap ? 2 : 1));
  forEachScalar(step, OpKind::Atomic, addressIndex, values.size(), [&](Op op, Value address, size_t index) {
    op.mode = modeOf(op.size > 8 ? AtomicOp::Other : kind);
    llvm::SmallVector<Value, 3> operands{address, step.read(values[index], op.width)};
    if (op.as<AtomicOp>() == AtomicOp::CompareSwap)
      operands.push_back(step.in(addressIndex + 1));
    Value old = emitAccess(step, op, operands);
    if (returns && index < step.elements(0).size())
      step.write(step.elements(0)[index], old);
  });
}

void lowerTensorMap(Step &step) {
  constexpr uint32_t kMapBytes = 128;
  Emitter &emitter = step.emitter;
  // Where a field lies in the map is not public, so a change touches all of it.
  if (step.has("replace"))
    emitter.emit({.kind = OpKind::Store, .flags = step.spaceFlag(), .size = kMapBytes}, step.address(0));
  else if (step.has("cp_fenceproxy"))
    emitter.emit({.kind = OpKind::Load, .flags = model::kSharedSpace, .size = kMapBytes}, step.address(1));
  else
    lowerUnmodelled(step);
}

void lowerFence(Step &step) {
  Op op{.kind = OpKind::Fence,
        .ordering = step.ordering(Ordering::AcquireRelease),
        .scope = step.scope(step.has("gl") ? Scope::Device : Scope::System)};
  if (step.has("mbarrier_init")) {
    op.mode = modeOf(model::FenceMode::MbarrierInit);
  } else if (step.has("proxy")) {
    if (!step.choice({"async", "async::generic", "async_generic"}) || step.has("global"))
      return;
    op.mode = modeOf(model::FenceMode::AsyncProxy);
  }
  step.emitter.emit(op);
}

void lowerSpaceTest(Step &step) {
  // In the order of model::Space.
  const auto space = step.choice({"shared", "local", "param", "global", "const"});
  step.out(
      step.emitter.emit({.kind = OpKind::InSpace,
                         .width = 1,
                         .mode = modeOf(space.value_or(0)),
                         .immediate = step.choice({"shared::cluster", "cluster"}) ? 0 : model::kOwnBlockOnly},
                        step.address(1)));
}

void lowerMapToRank(Step &step) {
  const auto width = std::min<uint8_t>(step.type().width, 64);
  step.out(step.emitter.emit({.kind = OpKind::MapToRank, .width = width, .flags = model::kPointer},
                             {step.in(1, width), step.in(2, 32)}));
}

} // namespace warpcheck::ptx
