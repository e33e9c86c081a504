#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/triton/Uses.h"

namespace warpcheck::triton {

/// A part of a tuple argument that the kernel takes out.
struct ParameterItem {
  std::string parent;
  std::string suffix;           ///< as in "[0]", "[i]" or ".rows"
  std::optional<int64_t> index; ///< if it is a constant
  std::optional<size_t> length; ///< of the tuple, if the kernel unpacks it

  std::string name() const { return parent + suffix; }
};

/// A jitted function as a kernel, with what a fix needs to know of its source.
struct Lowered {
  model::Kernel kernel;
  std::vector<Node> functions; ///< the kernel and its helpers
  std::vector<ParameterItem> items;
  Uses uses;
};

} // namespace warpcheck::triton
