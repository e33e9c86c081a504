#include "analyzer/publication/Demand.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::publication {

using namespace model;

namespace {
constexpr uint64_t kAll = ~uint64_t{0};
} // namespace

Demand::Demand(const Kernel &kernel, const Order &order, llvm::ArrayRef<OpId> results, Thread *thread)
    : kernel(kernel), order(order), thread(thread) {
  for (const OpId result : results)
    need(result, kAll);
  while (!work.empty()) {
    const OpId id = work.back();
    work.pop_back();
    if (!knownValue(id))
      expand(kernel.ops[id], bits[id]);
  }
}

std::optional<int64_t> Demand::knownValue(OpId id) const {
  if (kernel.ops[id].kind == OpKind::Constant)
    return kernel.ops[id].immediate;
  return thread ? thread->valueOf(id) : std::nullopt;
}

void Demand::need(OpId id, uint64_t mask) {
  if (id == kNone)
    return;
  mask &= llvm::maskTrailingOnes<uint64_t>(kernel.ops[id].width);
  if (uint64_t &known = bits[id]; (mask & ~known) != 0) {
    known |= mask;
    work.push_back(id);
  }
}

void Demand::expandPhi(const Op &op, uint64_t mask) {
  const Block &block = kernel.blocks[op.block];
  for (const auto [source, operand] : llvm::zip(block.predecessors, op.operands)) {
    if (thread && !thread->mayPass(order.guardsOf(source)))
      continue;
    need(operand, mask);
    // As in `a && b`, where the branch on `a` chooses the constant.
    if (op.operands.size() > 1 && kernel.ops[operand].kind == OpKind::Constant && op.width <= 8) {
      need(kernel.blocks[source].condition, 1);
      need(kernel.blocks[block.dominator].condition, 1);
    }
  }
}

void Demand::expand(const Op &op, uint64_t mask) {
  const auto known = [&](size_t position) { return knownValue(op.operands[position]); };
  switch (op.kind) {
  case OpKind::Load:
  case OpKind::Atomic: return;
  case OpKind::Phi: expandPhi(op, mask); return;
  case OpKind::Trunc:
  case OpKind::ZExt: need(op.input(), mask); return;
  case OpKind::And:
  case OpKind::Or:
  case OpKind::Xor:
    for (const size_t side : {0, 1}) {
      const std::optional<int64_t> other = op.kind == OpKind::Xor ? std::nullopt : known(1 - side);
      need(op.operands[side], !other ? mask : op.kind == OpKind::And ? mask & *other : mask & ~*other);
    }
    return;
  case OpKind::Shl:
  case OpKind::LShr:
  case OpKind::AShr:
    if (const std::optional<int64_t> amount = known(1)) {
      need(op.left(), op.kind == OpKind::Shl ? mask >> (*amount & 63) : mask << (*amount & 63));
      return;
    }
    break;
  case OpKind::Select:
    need(op.condition(), 1);
    for (const size_t side : {1, 2})
      if (known(0).value_or(side == 1) == (side == 1 ? 1 : 0))
        need(op.operands[side], mask);
    return;
  case OpKind::Shuffle:
    pooled = true;
    need(op.value(), mask);
    return;
  default: pooled |= op.is(kMeets);
  }
  for (const OpId operand : op.operands)
    need(operand, kAll);
}

} // namespace warpcheck::publication
