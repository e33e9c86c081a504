#pragma once

#include "analyzer/triton/Types.h"
#include "analyzer/triton/Uses.h"

#include <map>
#include <set>

namespace warpcheck::triton {

/// An expression; or a variable, just ahead of the statement `node`.
struct Place {
  Node node;
  llvm::StringRef variable;

  bool operator==(const Place &) const = default;
};

inline bool isAtom(Node node) {
  return node.is("identifier") || node.is("attribute") || node.is("call") || node.is("subscript") ||
         node.is("parenthesized_expression");
}

/// Where a cast of this use would stand. It has no node if there is no such place.
inline Place placeOf(const Use &use) {
  if (use.kind == Use::Kind::Entry)
    return {use.node, use.name};
  // A bare operation starts where its operand does, so casts of the two could not be told apart.
  return {use.kind == Use::Kind::Expression && (isAtom(use.node) || use.operands.empty()) ? use.node
                                                                                          : Node()};
}

/// The changes that a fix makes to the source. Each holds for every evaluation of its place.
struct Casts {
  std::vector<Place> widened;       ///< to int64
  std::set<Node> retyped;           ///< the types of conversions, which become int64
  std::map<Node, Element> restored; ///< cast back to the type that they had
};

} // namespace warpcheck::triton
