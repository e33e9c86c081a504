#include "analyzer/ranges/Products.h"

#include "analyzer/model/Hashes.h"
#include "analyzer/model/Operands.h"

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;

namespace {

/// Whether `value` is `index` or its distance from a size, give or take a constant.
bool mirrors(const Dataflow &flow, OpId value, OpId index) {
  const Op &op = flow.kernel.ops[value];
  if (value == index)
    return true;
  return (op.kind == OpKind::Add || op.kind == OpKind::Sub) && llvm::any_of(op.operands, [&](OpId operand) {
           return !flow.has(otherOperand(op, operand), kGrowing | kLane) && mirrors(flow, operand, index);
         });
}

std::optional<std::pair<OpId, OpId>> factorsOfGrowing(const Dataflow &flow, OpId left, OpId right) {
  const auto isLoaded = [&](OpId value) { return !flow.has(value, kBlock | kCounter | kLane); };
  if (isLoaded(right) || mirrors(flow, right, withoutConstantAddend(flow.kernel, left)))
    return std::pair(left, right);
  return isLoaded(left) || mirrors(flow, left, withoutConstantAddend(flow.kernel, right))
             ? std::optional(std::pair(right, left))
             : std::nullopt;
}

} // namespace

std::optional<int64_t> constantOf(const model::Kernel &kernel, OpId id) {
  const Op &op = kernel.ops[id];
  return op.kind == OpKind::Constant ? std::optional(op.immediate) : std::nullopt;
}

bool isComputedFrom(const model::Kernel &kernel, OpId value, OpId source) {
  bool found = false;
  model::walkOperands(kernel, value, [&](OpId id) { return !(found |= id == source); });
  return found;
}

OpId withoutConstantAddend(const model::Kernel &kernel, OpId value) {
  const Op &op = kernel.ops[value];
  const bool adds = op.kind == OpKind::Add || op.kind == OpKind::Sub;
  return adds && constantOf(kernel, op.right()) ? op.left() : value;
}

std::optional<std::pair<OpId, OpId>> factorsOf(const Dataflow &flow, OpId product) {
  const model::Kernel &kernel = flow.kernel;
  const Op &op = kernel.ops[product];
  if (op.kind == OpKind::Mul && flow.has(op.left(), kGrowing) && flow.has(op.right(), kGrowing))
    return factorsOfGrowing(flow, op.left(), op.right());
  const bool swapped = op.kind == OpKind::Mul && !flow.has(op.left(), kGrowing);
  const OpId index = op.operands[swapped ? 1 : 0];
  const OpId factor = op.operands[swapped ? 0 : 1];
  if (!flow.has(index, kGrowing) || flow.has(factor, kGrowing | kLane))
    return std::nullopt;
  if (const auto constant = constantOf(kernel, factor);
      constant && (*constant < 0 || model::isHashFactor(*constant)))
    return std::nullopt;
  return std::pair(index, factor);
}

bool isStrideOfFlatView(const model::Kernel &kernel, OpId factor) {
  const std::optional<model::Slot> slot = model::slotOf(kernel, factor);
  if (!slot || kernel.ops[factor].kind != OpKind::Load || kernel.ops[factor].width != 64)
    return false;
  const llvm::ArrayRef<model::Parameter::Field> fields = kernel.parameters[slot->first].fields;
  return fields.size() == 3 && fields.front().isPointer && fields.back().offset == slot->second &&
         fields.back().name.ends_with("[0]");
}

OpId extentAddedBy(const Dataflow &flow, const Induction &induction) {
  for (const auto &[addend, coefficient] : induction.step)
    if (coefficient > 0 && flow.has(addend, kExtent) && !flow.has(addend, kGrowing | kLane))
      return addend;
  return kNone;
}

OpId wideProductIn(const Dataflow &flow, OpId value, unsigned depth) {
  const Op &op = flow.kernel.ops[value];
  if (op.width != 64 || depth > 8)
    return kNone;
  if (isProduct(op))
    return factorsOf(flow, value) ? value : kNone;
  if (op.kind == OpKind::Add || op.kind == OpKind::Sub)
    for (const OpId operand : op.operands)
      if (const OpId product = wideProductIn(flow, operand, depth + 1); product != kNone)
        return product;
  return kNone;
}

} // namespace warpcheck::ranges
