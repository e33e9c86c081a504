#pragma once

#include "analyzer/triton/Signature.h"

namespace warpcheck::triton {

/// The functions of triton.language and of Gluon, and the methods of their tensors.
class Intrinsics {
public:
  Intrinsics(Builder &build, Signature &signature) : build(build), signature(signature) {}

  /// `name` has no module.
  Value call(llvm::StringRef name, const Call &call);

private:
  std::optional<Value> callIndexing(llvm::StringRef name, const Call &call);
  std::optional<Value> callMemory(llvm::StringRef name, const Call &call);
  std::optional<Value> callArithmetic(llvm::StringRef name, const Call &call);
  Value cast(const Value &value, const Value &type, Node call);
  Value convert(const Call &call, size_t position, llvm::StringRef keyword, size_t typePosition);
  Value access(OpKind kind, Node call, const Value &pointer, const Value &mask, const Value &stored = {});
  Value blockPointer(const Call &call);
  Value where(const Call &call);
  Value sumOf(const Value &addend);
  Value either(const Value &a, const Value &b);
  void keepNarrow(const Value &offsets);

  Builder &build;
  Signature &signature;
};

} // namespace warpcheck::triton
