#pragma once

#include "analyzer/embedded/Text.h"

#include <set>

namespace warpcheck::embedded {

/// The Python values that are plain to see without running anything.
class Values {
public:
  explicit Values(triton::Modules &modules) : modules(modules) {}

  /// Looks through parentheses and names that are assigned once. Any other node stands for itself.
  triton::Node follow(triton::Node node) const;
  /// The items of a list or tuple, or else the value alone. `None` has none.
  llvm::SmallVector<triton::Node, 4> itemsOf(triton::Node node) const;
  /// Adds a literal, or a sum or list of literals. Returns false for anything else.
  bool appendString(triton::Node node, Text &text, unsigned depth = 0) const;
  std::optional<std::string> stringOf(triton::Node node) const;
  /// Also of a scalar such as `numpy.int32(4)`.
  std::optional<int64_t> integerOf(triton::Node node) const;
  /// The string literals that the value is made from, as far as names lead.
  void collectLiterals(triton::Node node, std::set<triton::Node> &literals, unsigned depth = 0) const;

private:
  triton::Node valueOfName(triton::Node name) const;

  triton::Modules &modules;
};

/// The last part of the name that a call calls, through an import's alias.
std::string calleeOf(triton::Node call);

} // namespace warpcheck::embedded
