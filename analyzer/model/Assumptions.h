#pragma once

#include "analyzer/smt/Terms.h"

#include <llvm/Support/Error.h>

#include <optional>
#include <string>
#include <vector>

namespace warpcheck::model {

/// Gives the value of a kernel parameter, or of a field by its path ("p.shape.rows").
using NameLookup = llvm::function_ref<std::optional<smt::Term>(llvm::StringRef name)>;

/// An assumption is a condition in C syntax over names and integers, such as "rows * cols <= 1 << 30".
llvm::Error validateAssumption(llvm::StringRef text);

std::vector<std::string> namesIn(llvm::ArrayRef<std::string> assumptions);

/// The truth values of the valid assumptions whose names `lookup` all knows.
std::vector<smt::Term> assumedFacts(llvm::ArrayRef<std::string> assumptions, smt::Terms &terms,
                                    NameLookup lookup);

} // namespace warpcheck::model
