#pragma once

#include "analyzer/triton/HostObject.h"

namespace warpcheck::triton {

/// What one call into PyTorch gives a launcher.
class TorchCall {
public:
  /// `values` are the positional arguments, and `type` is that of `dtype=`, or null.
  TorchCall(Objects &objects, smt::Terms &terms, Node call, llvm::ArrayRef<Object *> values,
            const Object *type)
      : objects(objects), terms(terms), call(call), values(values), type(type) {}

  Object *ofMethod(Object *tensor, llvm::StringRef name);
  /// For `torch.NAME` with at least one argument.
  Object *ofFunction(llvm::StringRef name);

private:
  Object *convert(Object *tensor, llvm::StringRef name);
  Object *takeApart(Object *tensor, llvm::StringRef name, llvm::ArrayRef<Object *> arguments);
  std::optional<Element> elementGiven(std::optional<Element> otherwise) const;

  Objects &objects;
  smt::Terms &terms;
  Node call;
  llvm::ArrayRef<Object *> values;
  const Object *type;
};

/// Null if `name` is no permutation, or its axes are not known.
Object *permute(Objects &objects, Object *tensor, llvm::StringRef name, llvm::ArrayRef<Object *> arguments);

} // namespace warpcheck::triton
