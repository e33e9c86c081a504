#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace warpcheck::report {

/// Bytes that carry a result from a worker or through the cache. Only the same build reads them back.
std::string serialize(const UnitResult &result);
llvm::Expected<UnitResult> deserialize(llvm::StringRef bytes);

} // namespace warpcheck::report
