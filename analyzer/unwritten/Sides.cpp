#include "analyzer/unwritten/Sides.h"

#include "analyzer/model/Operands.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::unwritten {

using model::BlockId;
using model::Op;
using model::OpId;
using model::OpKind;

bool overwrites(const model::Kernel &kernel, const Op &write) {
  // Bits that are cleared are defined, and garbage is not followed in part of a word.
  if (write.kind == OpKind::Atomic)
    return write.as<model::AtomicOp>() == model::AtomicOp::Exchange ||
           write.as<model::AtomicOp>() == model::AtomicOp::And;
  bool updates = false;
  if (write.kind == OpKind::Store && write.has(model::Role::Value))
    model::walkOperands(kernel, write.value(), [&](OpId id) {
      const Op &op = kernel.ops[id];
      updates |= op.kind == OpKind::Load && op.address() == write.address();
      return op.block == write.block && op.is(model::kPure) && op.kind != OpKind::Select;
    });
  return !updates;
}

const llvm::SmallBitVector &Sides::writtenIn(BlockId branch, BlockId side) {
  const auto [entry, isNew] = known.try_emplace({branch, side}, kernel.objects.size());
  llvm::SmallSetVector<BlockId, 16> reached;
  if (isNew)
    reached.insert(side);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (reached[next] == kernel.blocks[branch].postDominator)
      continue;
    const model::Block &block = kernel.blocks[reached[next]];
    reached.insert_range(block.successors);
    for (const OpId id : block.ops)
      if (const Op &op = kernel.ops[id]; op.is(model::kWrites) && overwrites(kernel, op))
        for (const unsigned object : pointsTo.objects(op.address()).set_bits())
          entry->second[object] = kernel.objects[object].space == model::Space::Shared && !isOnlySet(object);
  }
  return entry->second;
}

bool Sides::isOnlySet(unsigned object) const {
  std::optional<int64_t> mark;
  return llvm::all_of(kernel.ops, [&](const Op &op) {
    if (op.block == model::kNone || !op.is(model::kWrites) || !pointsTo.objects(op.address())[object])
      return true;
    const bool isConstant = op.kind == OpKind::Store && op.has(model::Role::Value) &&
                            kernel.ops[op.value()].kind == OpKind::Constant;
    if (!isConstant || kernel.objects[object].size != op.size)
      return false;
    const int64_t value = kernel.ops[op.value()].immediate;
    return std::exchange(mark, value).value_or(value) == value;
  });
}

bool Sides::readsShared() const {
  return llvm::any_of(kernel.ops, [&](const Op &op) {
    return op.block != model::kNone && op.is(model::kReads) &&
           pointsTo.mayBeIn(op.has(model::Role::Source) ? op.source() : op.address(), model::Space::Shared);
  });
}

} // namespace warpcheck::unwritten
