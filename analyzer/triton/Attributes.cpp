#include "analyzer/triton/Attributes.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {
namespace {

bool isProperty(const Function &method) {
  return llvm::any_of(method.decorators,
                      [](Node decorator) { return decorator.text().ends_with("property"); });
}

bool binds(Node target, llvm::StringRef name) {
  return target.isSequence() ? llvm::any_of(target.children(), [&](Node item) { return binds(item, name); })
                             : target["attribute"].text() == name;
}

} // namespace

std::vector<Node> valuesOfAttribute(Node type, llvm::StringRef name) {
  std::vector<Node> values;
  if (const Function *method = methodOf(type, name); method != nullptr && isProperty(*method))
    method->definition.walk([&](Node node) {
      if (node.is("return_statement"))
        values.push_back(node.child(0));
      return true;
    });
  bool isWhole = true;
  // Any object of the file may be of this class.
  type.module().root.walk([&](Node node) {
    if (node.is("assignment") && node["right"] && binds(node["left"], name)) {
      isWhole &= !node["left"].isSequence();
      values.push_back(node["right"]);
    } else if (node.is("call") && node["function"]["attribute"].text() == "register_buffer" &&
               Arguments(node).get(0, "name").text().trim("'\"") == name) {
      values.push_back(Arguments(node).get(1, "tensor"));
    }
    return node.text().contains(name);
  });
  std::erase_if(values, [](Node value) { return value.is("none"); });
  return isWhole ? values : std::vector<Node>();
}

} // namespace warpcheck::triton
