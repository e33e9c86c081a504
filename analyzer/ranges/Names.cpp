#include "analyzer/ranges/Names.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;

namespace {

constexpr unsigned kMaxDepth = 4;
constexpr size_t kMaxLength = 48;

std::string spellSpecial(const Op &op) {
  constexpr std::array<const char *, 4> kVariables{"threadIdx.", "blockDim.", "blockIdx.", "gridDim."};
  return op.mode / 3U < kVariables.size() ? kVariables[op.mode / 3] + std::string(1, "xyz"[op.mode % 3]) : "";
}

std::string spellField(const Dataflow &flow, OpId load) {
  const model::Kernel &kernel = flow.kernel;
  uint64_t offset = 0;
  const Op *address = &kernel.ops[kernel.ops[load].operands[0]];
  for (; address->kind == OpKind::PointerAdd; address = &kernel.ops[address->operands[0]]) {
    const Op &step = kernel.ops[address->operands[1]];
    if (step.kind != OpKind::Constant)
      return "";
    offset += step.immediate * address->immediate;
  }
  for (const model::Parameter &parameter : kernel.parameters)
    for (const model::Parameter::Field &field : parameter.fields)
      if (parameter.object == flow.parameterRead(load) && field.offset == offset)
        return field.name;
  return "";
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
    return spellField(flow, value);
  if (isResize(op))
    return spellAt(flow, op.operands[0], depth, isOperandOfProduct);
  const char *symbol = operatorOf(op.kind);
  if (symbol == nullptr || depth == kMaxDepth)
    return "";
  const bool isSum = op.kind == OpKind::Add || op.kind == OpKind::Sub;
  const std::string left = spellAt(flow, op.operands[0], depth + 1, !isSum);
  const std::string right = spellAt(flow, op.operands[1], depth + 1, op.kind != OpKind::Add);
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
