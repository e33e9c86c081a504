#pragma once

#include "analyzer/frontend/parse/Repairs.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// Carries out those repairs that change tokens, on their way from the preprocessor to the parser.
void editTokens(clang::Preprocessor &preprocessor, const std::vector<Repair> &repairs);

} // namespace warpcheck::frontend
