#include "analyzer/ranges/Names.h"

#include "analyzer/model/Operands.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;

namespace {

constexpr unsigned kMaxDepth = 4;
constexpr size_t kMaxLength = 48;

std::string spellSpecial(const Op &op) {
  using enum model::Special;
  for (const auto &[x, name] : {std::pair(ThreadX, "threadIdx."),
                                {BlockDimX, "blockDim."},
                                {BlockX, "blockIdx."},
                                {GridDimX, "gridDim."}})
    if (op.isSpecial(x))
      return name + std::string(1, "xyz"[model::axisOf(op.as<model::Special>())]);
  return "";
}

std::string spellField(const model::Kernel &kernel, OpId load) {
  const std::optional<model::Slot> table = model::tableSlotOf(kernel, load);
  const std::optional<model::Slot> slot = table ? table : model::slotOf(kernel, load);
  const model::Parameter::Field *field =
      slot ? model::fieldAt(kernel.parameters[slot->first], slot->second) : nullptr;
  if (field == nullptr)
    return "";
  return table ? llvm::join(llvm::split(field->name, "[0]"), "[...]") : field->name;
}

const char *operatorOf(OpKind kind) {
  switch (kind) {
  case OpKind::Add: return " + ";
  case OpKind::Sub: return " - ";
  case OpKind::Mul: return " * ";
  case OpKind::SDiv:
  case OpKind::UDiv: return " / ";
  case OpKind::SRem:
  case OpKind::URem: return " % ";
  default: return nullptr;
  }
}

std::string spellAt(const Dataflow &flow, OpId value, unsigned depth, bool isOperandOfProduct) {
  const model::Kernel &kernel = flow.kernel;
  const Op &op = kernel.ops[value];
  if (op.kind == OpKind::Constant)
    return std::to_string(op.immediate);
  if (op.kind == OpKind::Argument)
    return kernel.parameters[op.immediate].name;
  for (const auto &[named, name] : kernel.valueNames)
    if (named == value)
      return name;
  if (op.kind == OpKind::Special)
    return spellSpecial(op);
  if (op.kind == OpKind::Load)
    return spellField(kernel, value);
  if (op.is(model::kCasts))
    return spellAt(flow, op.input(), depth, isOperandOfProduct);
  const char *symbol = operatorOf(op.kind);
  if (symbol == nullptr || depth == kMaxDepth)
    return "";
  const bool isSum = op.kind == OpKind::Add || op.kind == OpKind::Sub;
  const std::string left = spellAt(flow, op.left(), depth + 1, !isSum);
  const std::string right = spellAt(flow, op.right(), depth + 1, op.kind != OpKind::Add);
  if (left.empty() || right.empty())
    return "";
  const std::string text = left + symbol + right;
  return isOperandOfProduct && op.kind != OpKind::Mul ? "(" + text + ")" : text;
}

} // namespace

std::string spell(const Dataflow &flow, OpId value) {
  const std::string text = spellAt(flow, value, 0, true);
  return text.size() <= kMaxLength ? text : "";
}

} // namespace warpcheck::ranges
