#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <tree_sitter/api.h>

#include <compare>
#include <memory>
#include <optional>
#include <string>

namespace warpcheck::triton {

struct Module;

/// A node of a Python syntax tree, or none. Every question may be asked of none.
class Node {
public:
  Node() = default;
  Node(TSNode node, const Module *module) : node(node), owner(ts_node_is_null(node) ? nullptr : module) {}

  explicit operator bool() const { return owner != nullptr; }
  bool operator==(const Node &other) const { return node.id == other.node.id; }
  /// An arbitrary order, for sets.
  std::strong_ordering operator<=>(const Node &other) const {
    return std::compare_three_way()(node.id, other.node.id);
  }
  const Module &module() const { return *owner; }
  bool is(llvm::StringRef type) const { return owner != nullptr && type == ts_node_type(node); }
  llvm::StringRef text() const;
  /// The text with each run of white space as one blank.
  std::string oneLine() const;
  Node operator[](llvm::StringRef field) const;
  /// The named children, without comments.
  llvm::SmallVector<Node, 4> children() const;
  /// The other children: operators and keywords.
  llvm::SmallVector<Node, 2> tokens() const;
  Node child(size_t index) const;
  Node parent() const;
  /// The nearest node of that type around this one.
  Node enclosing(llvm::StringRef type) const;
  /// Lines and byte columns count from 1.
  std::pair<uint32_t, uint32_t> start() const;
  std::pair<uint32_t, uint32_t> end() const;

  /// Visits parents first. `visit` returns whether to go on into the node.
  void walk(llvm::function_ref<bool(Node)> visit) const;
  /// The innermost first node that could not be parsed.
  Node firstError() const;

  std::optional<int64_t> integer() const;
  /// "a.b.c" for a chain of attributes on a name; otherwise empty.
  std::string dottedName() const;
  bool isSequence() const;

private:
  TSNode node{};
  const Module *owner = nullptr;
};

using Tree = std::unique_ptr<TSTree, void (*)(TSTree *)>;
Tree parsePython(llvm::StringRef source);

struct Parameter {
  llvm::StringRef name;
  Node annotation;
  Node fallback;
};
/// Of a function definition or a lambda, without `*args` and `**kwargs`.
llvm::SmallVector<Parameter, 8> parametersOf(Node function);

/// The arguments of a call.
struct Arguments {
  explicit Arguments(Node call);
  Node get(size_t position, llvm::StringRef keyword) const;

  llvm::SmallVector<Node, 4> positional;
  llvm::SmallVector<std::pair<llvm::StringRef, Node>, 2> keywords;
};

inline bool isOneOf(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> names) {
  return llvm::is_contained(names, name);
}

inline llvm::StringRef unquoted(Node string) { return string.text().trim("'\""); }

/// Whether `name` stands in `text` as a whole word.
bool mentions(llvm::StringRef text, llvm::StringRef name);

/// The variables that statements under `body` assign, each once.
llvm::SmallVector<llvm::StringRef, 8> assignedNames(Node body);

} // namespace warpcheck::triton
