#pragma once

#include "analyzer/smt/Terms.h"

namespace warpcheck::smt {

/// Equivalent constraints, in which a number that is taken apart by several quotients and remainders is a sum
/// of its digits. That such coordinates make up the number again then follows by linear reasoning, where Z3
/// would search without end.
std::vector<Term> inDigits(Terms &terms, llvm::ArrayRef<Term> constraints);

} // namespace warpcheck::smt
