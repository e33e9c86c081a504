#pragma once

#include "analyzer/report/Finding.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace warpcheck::frontend {

/// Whether the kernel's template is also instantiated with a 64-bit integer type where this has a 32-bit one,
/// or with a flag under which `culprit` has 64 bits. That shows that the host chooses the type by the size.
bool hasWideTwin(const clang::FunctionDecl &kernel, const report::Location &culprit);

} // namespace warpcheck::frontend
