#include "analyzer/triton/Aggregates.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::triton {

llvm::SmallVector<llvm::StringRef, 8> fieldsOf(Node type) {
  llvm::SmallVector<llvm::StringRef, 8> fields;
  for (const Node statement : type["body"].children())
    if (const Node declaration = statement.child(0); declaration.is("assignment") && declaration["type"])
      fields.push_back(declaration["left"].text());
  if (const Function *constructor = methodOf(type, "__init__"))
    constructor->definition.walk([&](Node node) {
      if (const Node name = node["left"]["attribute"];
          node.is("assignment") && name && !llvm::is_contained(fields, name.text()))
        fields.push_back(name.text());
      return !node.is("assignment");
    });
  return fields;
}

Value aggregateOf(Node type, const Call &call) {
  Value object{.kind = Value::Kind::Tuple, .type = type};
  for (const auto [position, field] : llvm::enumerate(fieldsOf(type))) {
    const Call::Argument *given = call.find(position, field);
    object.items.push_back(given != nullptr ? given->value : Value{});
  }
  return object;
}

Value *fieldOf(Value &object, llvm::StringRef name) {
  if (!object.type)
    return nullptr;
  const auto fields = fieldsOf(object.type);
  const size_t position = llvm::find(fields, name) - fields.begin();
  return position < object.items.size() ? &object.items[position] : nullptr;
}

} // namespace warpcheck::triton
