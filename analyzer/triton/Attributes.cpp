#include "analyzer/triton/Attributes.h"

#include "analyzer/triton/Modules.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {
namespace {

bool isInClassBody(Node statement) {
  const Node scope = statement.enclosing("class_definition");
  return scope && statement.enclosing("function_definition") == scope.enclosing("function_definition");
}

} // namespace

Attributes::Attributes(const Module &module) {
  const auto makesProperty = [](Node decorator) { return decorator.text().ends_with("property"); };
  for (const Function &function : module.functions)
    if (llvm::any_of(function.decorators, makesProperty))
      readProperty(function);
  module.root.walk([&](Node node) {
    if (node.is("assignment"))
      readAssignment(node["left"], node["right"]);
    else if (node.is("call"))
      readCall(node);
    return true;
  });
}

void Attributes::add(llvm::StringRef name, Node value, bool isOfSelf) {
  if (value.is("none"))
    return;
  Attribute &attribute = byName[name];
  attribute.values.push_back(value);
  if (isOfSelf)
    attribute.owners.push_back(value.enclosing("class_definition"));
}

/// A field that a class declares gets its value from a constructor that is not written out.
void Attributes::readAssignment(Node target, Node value) {
  if (target.is("attribute") && value)
    add(target["attribute"].text(), value, target["object"].text() == "self");
  else if (target.is("identifier") && isInClassBody(target))
    byName[target.text()].isOpen = true;
  else if (target.isSequence())
    target.walk([&](Node item) {
      if (item.is("attribute"))
        byName[item["attribute"].text()].isOpen = true;
      return true;
    });
}

void Attributes::readProperty(const Function &getter) {
  getter.definition.walk([&](Node node) {
    if (node.is("return_statement") && node.child(0))
      add(getter.name(), node.child(0), /*isOfSelf=*/true);
    return true;
  });
}

void Attributes::readCall(Node call) {
  const Node callee = call["function"];
  if (callee.text() == "setattr")
    byName[unquoted(Arguments(call).get(1, "name"))].isOpen = true;
  else if (const Node tensor =
               callee["attribute"].text() == "register_buffer" ? Arguments(call).get(1, "tensor") : Node())
    add(unquoted(Arguments(call).get(0, "name")), tensor, callee["object"].text() == "self");
}

std::optional<Element> Attributes::elementOf(Node type, llvm::StringRef name, ElementOf evaluate) {
  const auto found = byName.find(name);
  if (found == byName.end() || found->second.isOpen || !llvm::is_contained(found->second.owners, type))
    return std::nullopt;
  Attribute &attribute = found->second;
  if (std::exchange(attribute.isEvaluated, true))
    return attribute.element;
  const std::optional<Element> first = evaluate(attribute.values.front());
  const auto agrees = [&](Node value) { return evaluate(value) == first; };
  if (first && !first->isFloat && llvm::all_of(llvm::drop_begin(attribute.values), agrees))
    attribute.element = first;
  return attribute.element;
}

} // namespace warpcheck::triton
