#pragma once

#include "analyzer/triton/HostObject.h"

namespace warpcheck::triton {

/// What one call of Python's own functions and methods, or of Triton's helpers for sizes, gives a launcher.
/// Null stands for a name that is none of those.
class BuiltinCall {
public:
  /// `values` are the positional arguments.
  BuiltinCall(Objects &objects, smt::Terms &terms, Node call, llvm::ArrayRef<Object *> values)
      : objects(objects), terms(terms), call(call), values(values) {}

  /// With at least one argument.
  Object *ofFunction(llvm::StringRef name);
  Object *ofMethod(Object *object, llvm::StringRef name);

private:
  std::optional<smt::Term> reduce(llvm::StringRef name, llvm::ArrayRef<Object *> items);
  Object *zip(llvm::ArrayRef<Object *> sequences);

  Objects &objects;
  smt::Terms &terms;
  Node call;
  llvm::ArrayRef<Object *> values;
};

/// `bits <symbol> limit` for the `bit_length()` of `number`. Nothing unless that is an inequality.
std::optional<smt::Term> compareBitLength(smt::Terms &terms, smt::Term number, llvm::StringRef symbol,
                                          int64_t limit);

} // namespace warpcheck::triton
