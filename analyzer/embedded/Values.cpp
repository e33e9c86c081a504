#include "analyzer/embedded/Values.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::embedded {
namespace {

using llvm::StringRef;
using triton::Node;

/// Names may stand for each other in a ring.
constexpr unsigned kDeepest = 16;

/// What each binding of the name in the scope gives it; none for a loop, an update or an unpacking.
llvm::SmallVector<Node, 2> bindingsIn(Node body, StringRef name) {
  llvm::SmallVector<Node, 2> values;
  body.walk([&](Node node) {
    const bool binds = node.is("assignment") || node.is("augmented_assignment") || node.is("for_statement") ||
                       node.is("for_in_clause");
    const Node target = node["left"];
    if (binds && !target.is("attribute") && !target.is("subscript") && triton::mentions(target.text(), name))
      values.push_back(node.is("assignment") && target.is("identifier") ? node["right"] : Node());
    return !node.is("function_definition") && !node.is("class_definition");
  });
  return values;
}

} // namespace

std::string calleeOf(Node call) {
  const Node function = call["function"];
  if (!function.is("identifier"))
    return function["attribute"].text().str();
  const std::string imported = function.module().imports.lookup(function.text());
  return imported.empty() ? function.text().str() : imported.substr(imported.rfind('.') + 1);
}

Node Values::valueOfName(Node name) const {
  if (!name.is("identifier"))
    return modules.resolve(name).value;
  for (Node scope = name.enclosing("function_definition");; scope = scope.enclosing("function_definition")) {
    if (scope && llvm::any_of(triton::parametersOf(scope),
                              [&](const auto &parameter) { return parameter.name == name.text(); }))
      return {};
    if (const auto values = bindingsIn(scope ? scope["body"] : name.module().root, name.text());
        !values.empty())
      return values.size() == 1 ? values.front() : Node();
    if (!scope)
      return modules.resolve(name).value;
  }
}

Node Values::follow(Node node) const {
  for (unsigned step = 0; node && step < kDeepest; ++step) {
    const Node next = node.is("parenthesized_expression") ? node.child(0) : valueOfName(node);
    if (!next)
      break;
    node = next;
  }
  return node;
}

llvm::SmallVector<Node, 4> Values::itemsOf(Node node) const {
  node = follow(node);
  if (!node || node.is("none"))
    return {};
  return node.isSequence() ? node.children() : llvm::SmallVector<Node, 4>{node};
}

bool Values::appendString(Node node, Text &text, unsigned depth) const {
  // A long sum is deep in the tree, so only the steps through names count.
  const Node value = follow(node);
  depth += value == node ? 0 : 1;
  const auto append = [&](Node part) { return appendString(part, text, depth); };
  if (depth > kDeepest)
    return false;
  if (value.is("string"))
    return text.appendLiteral(value);
  if (value.is("concatenated_string") || (value.is("binary_operator") && value["operator"].text() == "+"))
    return llvm::all_of(value.children(),
                        [&](Node part) { return part.is("line_continuation") || append(part); });
  if (value.isSequence())
    return llvm::all_of(value.children(), [&](Node item) {
      text.appendFor(item, "\n");
      return append(item);
    });
  if (!value.is("call"))
    return false;
  // These change only white space.
  if (calleeOf(value) == "dedent")
    return append(triton::Arguments(value).get(0, "text"));
  return calleeOf(value) == "strip" && !value["arguments"].child(0) && append(value["function"]["object"]);
}

std::optional<std::string> Values::stringOf(Node node) const {
  Text text;
  return appendString(node, text) ? std::optional(text.bytes()) : std::nullopt;
}

std::optional<int64_t> Values::integerOf(Node node) const {
  node = follow(node);
  if (node.is("call") && llvm::is_contained({"int32", "uint32", "int64", "uint64", "intc"}, calleeOf(node)))
    node = follow(node["arguments"].child(0));
  return node.integer();
}

void Values::collectLiterals(Node node, std::set<Node> &literals, unsigned depth) const {
  node.walk([&](Node part) {
    if (part.is("string"))
      literals.insert(part);
    else if (const Node value = valueOfName(part); value && depth < kDeepest / 4)
      collectLiterals(value, literals, depth + 1);
    return true;
  });
}

} // namespace warpcheck::embedded
