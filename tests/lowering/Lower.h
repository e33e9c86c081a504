#pragma once

#include "analyzer/model/Kernel.h"

#include <map>

namespace warpcheck::tests {

/// The models of the kernels in `source`, by name.
std::map<std::string, model::Kernel> lowerAll(const std::string &source,
                                              const std::string &architecture = "sm_90");

/// In the order of the blocks.
std::vector<const model::Op *> opsOf(const model::Kernel &kernel, model::OpKind kind);

} // namespace warpcheck::tests
