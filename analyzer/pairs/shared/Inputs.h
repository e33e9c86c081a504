#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/smt/Assignment.h"
#include "analyzer/smt/Terms.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace warpcheck::proof {

using model::BlockId;
using model::kNone;
using model::OpId;
using smt::Term;

/// What all threads of a block share, under one launch and one block shape. The run gives its own terms, so
/// that a proof rests on the same assumptions, and a lead's values mean something to it.
struct Inputs {
  smt::Terms &terms;
  model::Shape block;
  llvm::ArrayRef<Term> facts;
  const smt::Assignment &solution; ///< of the facts
  std::optional<Term> dynamicSharedBytes;
  llvm::function_ref<Term(uint32_t parameter, unsigned width)> argument;
  llvm::function_ref<Term(uint32_t parameter, uint64_t offset, unsigned size)> bytesOfStruct;
  llvm::function_ref<Term(model::Special)> ofLaunch;
  llvm::function_ref<int64_t(uint32_t object)> addressOf;
};

} // namespace warpcheck::proof
