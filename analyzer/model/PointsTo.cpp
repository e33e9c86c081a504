#include "analyzer/model/PointsTo.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::model {

PointsTo::PointsTo(const Kernel &kernel)
    : kernel(kernel),
      targets(kernel.ops.size() + kernel.objects.size(), llvm::SmallBitVector(kernel.objects.size())),
      external(targets.size()) {
  for (size_t object = 0; object < kernel.objects.size(); ++object) {
    const Space space = kernel.objects[object].space;
    external[contentsOf(object)] = space != Space::Shared && space != Space::Private;
  }
  for (OpId id = 0; id < kernel.ops.size(); ++id) {
    const Op &op = kernel.ops[id];
    if (op.kind == OpKind::ObjectAddress)
      targets[id].set(op.immediate);
    external[id] = op.kind == OpKind::Argument && op.has(kPointer);
  }
  while (std::exchange(changed, false))
    for (const Block &block : kernel.blocks)
      for (const OpId id : block.ops)
        propagate(id);
}

void PointsTo::flow(size_t to, size_t from) {
  if (targets[from].test(targets[to])) {
    targets[to] |= targets[from];
    changed = true;
  }
  if (external[from] && !external[to])
    external[to] = changed = true;
}

void PointsTo::read(size_t to, OpId address) {
  for (const unsigned object : targets[address].set_bits())
    flow(to, contentsOf(object));
  if (external[address] && !external[to])
    external[to] = changed = true;
}

void PointsTo::write(OpId address, size_t from) {
  for (const unsigned object : targets[address].set_bits())
    flow(contentsOf(object), from);
}

void PointsTo::propagate(OpId id) {
  const Op &op = kernel.ops[id];
  const bool holdsAddress = op.width >= 32 && !op.has(kFloat);
  switch (op.kind) {
  case OpKind::Load:
  case OpKind::Atomic:
    if (holdsAddress && op.width == 64)
      read(id, op.address());
    else if (holdsAddress) // too narrow for a global address
      for (const unsigned object : targets[op.address()].set_bits()) {
        changed |= targets[contentsOf(object)].test(targets[id]);
        targets[id] |= targets[contentsOf(object)];
      }
    [[fallthrough]];
  case OpKind::Store:
    if (op.has(Role::Value))
      write(op.address(), op.value());
    return;
  case OpKind::Copy:
    for (const unsigned object : targets[op.address()].set_bits())
      read(contentsOf(object), op.source());
    return;
  case OpKind::PointerAdd:
    flow(id, kernel.ops[op.base()].kind == OpKind::Constant ? op.index() : op.base());
    return;
  case OpKind::Shuffle: flow(id, op.value()); return;
  case OpKind::Select:
    flow(id, op[Role::Then]);
    flow(id, op[Role::Otherwise]);
    return;
  case OpKind::Sub:
  case OpKind::UDiv:
  case OpKind::SDiv:
  case OpKind::Shl:
  case OpKind::LShr:
  case OpKind::AShr: flow(id, op.left()); return;
  case OpKind::MapToRank: flow(id, op.base()); return;
  case OpKind::Phi:
  case OpKind::Add:
  case OpKind::Mul:
  case OpKind::And:
  case OpKind::Or:
  case OpKind::Xor:
  case OpKind::SMin:
  case OpKind::SMax:
  case OpKind::UMin:
  case OpKind::UMax:
  case OpKind::ZExt:
  case OpKind::SExt:
  case OpKind::Trunc:
    if (holdsAddress)
      for (const OpId operand : op.operands)
        flow(id, operand);
    return;
  case OpKind::Opaque:
    // What an unknown function makes of a pointer may point there still, or anywhere else.
    for (const OpId operand : op.operands)
      if (holdsAddress && mayBeIn(operand, Space::Shared)) {
        flow(id, operand);
        external[id] = true;
      }
    return;
  default: return;
  }
}

bool PointsTo::mayHoldPointerInto(OpId address, Space space) const {
  return llvm::any_of(targets[address].set_bits(),
                      [&](unsigned object) { return mayBeIn(contentsOf(object), space); });
}

bool PointsTo::mayBeIn(OpId value, Space space) const {
  return llvm::any_of(targets[value].set_bits(),
                      [&](unsigned object) { return kernel.objects[object].space == space; });
}

bool PointsTo::mayBeGlobal(OpId value) const {
  return external[value] || targets[value].none() || mayBeIn(value, Space::Global);
}

} // namespace warpcheck::model
