#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/ADT/ArrayRef.h>

namespace warpcheck::unwritten {

using model::BlockId;
using model::kNone;
using model::OpId;

/// What one thread holds in a register.
struct Value {
  int64_t bits = 0;         ///< sign-extended; 0 or 1 for a truth value
  uint32_t garbage = kNone; ///< the number of the unwritten read that it comes from
  bool isData = false;      ///< other inputs could give other bits
  bool isOpen = false;      ///< an argument as it was passed, which the launch does not fix

  bool isGarbage() const { return garbage != kNone; }
  /// Takes on what `other` rests on.
  Value &absorb(const Value &other) {
    garbage = std::min(garbage, other.garbage);
    isData |= other.isData;
    return *this;
  }
};

inline Value data(int64_t bits = 0) { return {.bits = bits, .isData = true}; }

/// The result of an operation with no effect. `registers` holds its operands.
Value computePure(const model::Kernel &kernel, const model::Op &op, llvm::ArrayRef<Value> registers);

} // namespace warpcheck::unwritten
