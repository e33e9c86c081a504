#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/triton/Modules.h"
#include "analyzer/triton/Types.h"

#include <set>

namespace warpcheck::triton {

/// A jitted function as a kernel, with what a fix needs to know of its source.
struct Lowered {
  model::Kernel kernel;

  std::vector<Node> functions;                        ///< the kernel and its helpers
  std::map<model::OpId, Node> roots;                  ///< the calls that give 32-bit indices
  std::map<model::OpId, std::array<Node, 2>> factors; ///< of products
  std::set<model::OpId> mustStayNarrow;               ///< block pointers' offsets
  std::set<model::OpId> fixedTypes;                   ///< phis whose operands Triton wants to have one type
};

/// One kernel, or one for each setting of the constexpr flags that decide an index's width. `elements` has
/// the types that the launches give to pointer parameters, by name.
std::vector<Lowered> lower(const Function &function, Modules &modules,
                           const llvm::StringMap<Element> &elements);

} // namespace warpcheck::triton
