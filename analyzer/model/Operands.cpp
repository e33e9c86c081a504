#include "analyzer/model/Operands.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace warpcheck::model {

OpId withoutCasts(const Kernel &kernel, OpId id) {
  while (kernel.ops[id].is(kCasts))
    id = kernel.ops[id].input();
  return id;
}

namespace {

std::optional<Slot> slotLoadedBy(const Kernel &kernel, const Op &load, bool isIndexed) {
  if (load.kind != OpKind::Load)
    return std::nullopt;
  uint64_t offset = 0;
  bool hasIndex = false;
  const Op *op = &kernel.ops[load.address()];
  for (; op->kind == OpKind::PointerAdd; op = &kernel.ops[op->base()])
    if (const Op &index = kernel.ops[op->index()]; index.kind == OpKind::Constant)
      offset += op->immediate * index.immediate;
    else
      hasIndex = true;
  if (op->kind != OpKind::ObjectAddress || hasIndex != isIndexed)
    return std::nullopt;
  for (const auto [index, parameter] : llvm::enumerate(kernel.parameters))
    if (std::cmp_equal(parameter.object, op->immediate))
      return Slot(index, offset);
  return std::nullopt;
}

} // namespace

std::optional<Slot> slotOf(const Kernel &kernel, OpId id) {
  const Op &op = kernel.ops[withoutCasts(kernel, id)];
  return op.kind == OpKind::Argument ? Slot(op.immediate, 0) : slotLoadedBy(kernel, op, /*isIndexed=*/false);
}

std::optional<Slot> tableSlotOf(const Kernel &kernel, OpId id) {
  return slotLoadedBy(kernel, kernel.ops[id], /*isIndexed=*/true);
}

const Parameter::Field *fieldAt(const Parameter &parameter, uint64_t offset) {
  const auto found = std::ranges::find(parameter.fields, offset, &Parameter::Field::offset);
  return found == parameter.fields.end() ? nullptr : &*found;
}

std::optional<Slot> slotNamed(const Kernel &kernel, llvm::StringRef name) {
  for (const auto [index, parameter] : llvm::enumerate(kernel.parameters)) {
    if (parameter.name == name && parameter.object == kNone && !parameter.isFloat)
      return Slot(index, 0);
    for (const Parameter::Field &field : parameter.fields)
      if (field.name == name)
        return Slot(index, field.offset);
  }
  return std::nullopt;
}

void walkOperands(const Kernel &kernel, OpId root, llvm::function_ref<bool(OpId)> visit) {
  llvm::DenseSet<OpId> seen{root};
  llvm::SmallVector<OpId> work{root};
  while (!work.empty())
    if (const OpId id = work.pop_back_val(); visit(id))
      for (const OpId operand : kernel.ops[id].operands)
        if (seen.insert(operand).second)
          work.push_back(operand);
}

llvm::BitVector computedFrom(const Kernel &kernel, llvm::function_ref<bool(OpId)> isSource) {
  llvm::BitVector result(kernel.ops.size());
  for (OpId id = 0; id < kernel.ops.size(); ++id)
    result[id] = isSource(id);
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block &block : kernel.blocks)
      for (const OpId id : block.ops)
        if (!result[id] && llvm::any_of(kernel.ops[id].operands, [&](OpId from) { return result[from]; })) {
          result.set(id);
          changed = true;
        }
  }
  return result;
}

} // namespace warpcheck::model
