#include "analyzer/unwritten/Value.h"

#include "analyzer/model/Folding.h"

namespace warpcheck::unwritten {
namespace {

using model::Op;
using model::OpKind;

/// With more, it is a product of matrices, whose operands come from other lanes too.
constexpr size_t kMostOperandsOfOneLane = 3;

Value select(const Value &condition, const Value &then, const Value &otherwise) {
  Value result = condition.bits != 0 ? then : otherwise;
  // Data may be what keeps the garbage out.
  if (condition.isData && !(then.isGarbage() && otherwise.isGarbage()))
    result.garbage = kNone;
  return result.absorb(condition);
}

/// Whether this operand alone decides the result. No float does: 0 * NaN is NaN.
bool decides(const Op &op, const Value &operand) {
  if (operand.isGarbage())
    return false;
  const bool masks = op.kind == OpKind::And || op.kind == OpKind::Mul;
  const bool fills = op.kind == OpKind::Or && op.width == 1;
  return (masks && operand.bits == 0) || (fills && operand.bits != 0) ||
         ((op.kind == OpKind::And || fills) && operand.isData);
}

} // namespace

Value computePure(const model::Kernel &kernel, const Op &op, llvm::ArrayRef<Value> registers) {
  if (op.kind == OpKind::Select)
    return select(registers[op.operands[0]], registers[op.operands[1]], registers[op.operands[2]]);
  Value result;
  for (const OpId operand : op.operands)
    result.absorb(registers[operand]);
  if (op.kind == OpKind::Opaque || op.kind == OpKind::InSpace)
    return op.operands.size() > kMostOperandsOfOneLane ? data() : result.absorb(data());
  const Value &a = registers[op.operands.front()];
  const Value &b = registers[op.operands.back()];
  const unsigned from = kernel.ops[op.operands.front()].width;
  const std::optional<int64_t> bits =
      op.kind == OpKind::Float ? result.isData ? std::nullopt : model::foldFloat(op, from, a.bits, b.bits)
                               : model::foldInteger(op, from, a.bits, b.bits, 0);
  result.bits = bits.value_or(0);
  // An argument that is tested for one value is a mode, of which a sample size may be no valid one.
  const bool picksMode = (op.kind == OpKind::Eq || op.kind == OpKind::Ne) && a.isOpen &&
                         kernel.ops[op.right()].kind == OpKind::Constant;
  result.isData |= !bits || picksMode;
  result.isOpen = op.is(model::kCasts) && a.isOpen;
  // Halves that are packed into a word can be taken apart again.
  const bool packs =
      op.kind == OpKind::Or && a.isGarbage() != b.isGarbage() &&
      llvm::any_of(op.operands, [&](OpId operand) { return kernel.ops[operand].kind == OpKind::Shl; });
  // So can a word in which one field is cleared to be set.
  const bool clearsField = op.kind == OpKind::And && op.width > 1 && !b.isGarbage() && b.bits < -1;
  if (result.isGarbage() && (packs || clearsField || decides(op, a) || decides(op, b)))
    return {.bits = result.bits, .isData = packs || clearsField || (a.isGarbage() ? b : a).isData};
  return result;
}

} // namespace warpcheck::unwritten
