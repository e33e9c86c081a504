#pragma once

#include "analyzer/report/Rule.h"
#include "checkers/Check.h"

namespace warpcheck::checkers {

/// Every rule. This one table feeds the command line, clang-tidy, clangd, SARIF and the tests of the docs.
llvm::ArrayRef<report::Rule> rules();

/// The rule with this id, with or without its prefix; null if there is none.
const report::Rule *findRule(std::string_view id);

/// The end of a message that `id` names no rule: the nearest that is one, or where to find them.
std::string adviceOnRule(llvm::StringRef id);

/// `options`, less the rules of every analysis that proves nothing.
Options forProofs(Options options);

/// Runs each analysis that has a rule enabled, keeps the findings of enabled rules, and completes the ledger.
void runChecks(const KernelInput &input, KernelOutput &output);

} // namespace warpcheck::checkers
