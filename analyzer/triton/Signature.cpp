#include "analyzer/triton/Signature.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warpcheck::triton {

using llvm::StringRef;

namespace {

/// Reads a type as a string annotation spells it: "i64", "fp16" or "tl.int64".
std::optional<Element> elementSpelled(StringRef text) {
  for (const auto &[brief, full] : {std::pair("fp", "float"), {"bf", "bfloat"}, {"i", "int"}, {"u", "uint"}})
    if (StringRef bits = text; bits.consume_front(brief) && !bits.empty() && llvm::isDigit(bits.front()))
      return elementNamed(full + bits.str());
  return text == "int" ? std::nullopt : elementNamed(text);
}

} // namespace

Value Signature::declare(const Parameter &parameter) {
  const Node annotation = parameter.annotation;
  std::string spelling =
      annotation.is("string") ? annotation.text().trim("'\" ").str() : modules.resolve(annotation).external;
  if (StringRef(modules.resolve(annotation["function"]).external).ends_with(".pointer_type"))
    spelling = "*" + modules.resolve(Arguments(annotation).get(0, "element_ty")).external;
  StringRef type = spelling;
  type.consume_front("const ");
  const bool isPointer = type.consume_front("*") || type.consume_back("*");
  return add(parameter.name.str(), annotation.text().contains("constexpr") || type.ends_with("constexpr"),
             elementSpelled(type), isPointer);
}

Value Signature::add(const std::string &name, bool isConstexpr, std::optional<Element> type, bool isPointer) {
  const uint32_t number = build.kernel.parameters.size();
  model::Parameter &parameter = build.kernel.parameters.emplace_back(model::Parameter{name, 64});
  Value value{.kind = Value::Kind::Integer, .base = number};
  unsigned width = 32;
  if (isPointer || pointers.contains(name)) {
    parameter.isPointer = true;
    value.kind = Value::Kind::Pointer;
    width = 64;
    if (isPointer && type)
      value.element = type;
    else if (const auto element = host.elements.find(name); element != host.elements.end())
      value.element = element->second;
  } else if (isConstexpr) {
    parameter.width = 32;
    parameter.isConstexpr = value.isConstexpr = true;
    value.base = kNone;
  } else if (type) {
    parameter.width = width = type->bits;
    parameter.isUnsigned = value.isUnsigned = type->isUnsigned;
    parameter.isFloat = type->isFloat;
  }
  parameter.isFloat |= !parameter.isPointer && !type && host.floats.contains(name);
  // An integer with no annotation is 32 bits wide whenever it fits, so the parameter is wider than its uses.
  value.op = build.emit(OpKind::Argument, width, {}, number);
  build.kernel.ops[value.op].flags = parameter.isPointer ? model::kPointer : 0;
  return declared[name] = parameter.isFloat ? Value{.base = value.base, .floated{std::in_place}} : value;
}

bool Signature::isParameter(const Value &value) const {
  return value.isInteger() && build.kernel.ops[value.op].kind == OpKind::Argument;
}

Value Signature::itemOf(const Value &tuple, ParameterItem item) {
  item.parent = build.kernel.parameters[build.kernel.ops[tuple.op].immediate].name;
  const std::string name = item.name();
  if (const auto known = declared.find(name); known != declared.end())
    return known->second;
  build.lowered.items.push_back(std::move(item));
  return add(name, tuple.isConstexpr, std::nullopt, false);
}

Value Signature::asPointer(Value value) {
  if (!value.isPointer() && value.base != kNone)
    pointersFound.insert(build.kernel.parameters[value.base].name);
  return value;
}

void Signature::markTile(const Value &size) {
  for (const Value &item : size.items)
    markTile(item);
  std::set<OpId> seen;
  for (std::vector<OpId> pending(size.isInteger() ? 1 : 0, size.op); !pending.empty();) {
    const model::Op &op = build.kernel.ops[pending.back()];
    pending.pop_back();
    if (op.kind == OpKind::Argument)
      build.kernel.parameters[op.immediate].isTile = true;
    llvm::copy_if(op.operands, std::back_inserter(pending),
                  [&](OpId next) { return seen.insert(next).second; });
  }
}

} // namespace warpcheck::triton
