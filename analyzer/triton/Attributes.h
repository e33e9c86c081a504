#pragma once

#include "analyzer/triton/Syntax.h"
#include "analyzer/triton/Types.h"

#include <llvm/ADT/StringMap.h>

namespace warpcheck::triton {

struct Function;

/// What one file gives the attributes of its objects. It goes by names, since any object of the file may be
/// of any of its classes.
class Attributes {
public:
  explicit Attributes(const Module &module);

  using ElementOf = llvm::function_ref<std::optional<Element>(Node value)>;
  /// The integer type that all values of `self.name` have, if `type` itself gives it one of them. Other types
  /// do not count, since a module's `half()` converts its buffers.
  std::optional<Element> elementOf(Node type, llvm::StringRef name, ElementOf evaluate);

private:
  struct Attribute {
    std::vector<Node> values; ///< assigned, registered as a buffer, or returned by a property
    std::vector<Node> owners; ///< the classes that give it a value
    bool isOpen = false;      ///< it may get a value in another way too
    bool isEvaluated = false;
    std::optional<Element> element;
  };

  void readAssignment(Node target, Node value);
  void readProperty(const Function &getter);
  void readCall(Node call);
  void add(llvm::StringRef name, Node value, bool isOfSelf);

  llvm::StringMap<Attribute> byName;
};

} // namespace warpcheck::triton
