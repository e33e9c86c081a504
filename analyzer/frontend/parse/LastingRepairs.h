#pragma once

#include "analyzer/frontend/parse/Repairs.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace warpcheck::frontend {

/// Those that name no place, and so still fit after an edit, as text that another process can read.
std::string packLastingRepairs(llvm::ArrayRef<Repair> repairs);

std::vector<Repair> unpackRepairs(llvm::StringRef text);

} // namespace warpcheck::frontend
