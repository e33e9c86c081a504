#pragma once

#include "analyzer/triton/Signature.h"

#include <llvm/ADT/StringSet.h>

namespace warpcheck::triton {

using Variables = std::map<llvm::StringRef, Value>;

/// One way through a branch or a helper.
struct Path {
  BlockId block; ///< kNone if it has returned
  Variables variables;
};

/// Merges the variables of paths that meet.
class Joiner {
public:
  Joiner(Builder &build, Signature &signature, const llvm::StringSet<> &sizeSwitches)
      : build(build), signature(signature), sizeSwitches(sizeSwitches) {}

  /// `flag` is the condition that parted them, if it is a constexpr. Leaves the builder after the meeting.
  Variables join(std::vector<Path> paths, Node flag);
  /// Makes a variable's use the head of a loop. `close` adds what an iteration leaves in it.
  void open(Value &value, Use::Kind kind);
  void close(const Value &head, const Value &next);

  std::string flagFound; ///< a constexpr condition under which a variable has two widths

private:
  Value merge(llvm::ArrayRef<Path> paths, llvm::ArrayRef<Value> values, BlockId into, Node flag);
  llvm::SmallVector<OpId, 2> phiOperands(llvm::ArrayRef<Path> paths, llvm::ArrayRef<Value> values,
                                         const Value &widest, Node flag);
  UseId mergeUses(llvm::ArrayRef<Value> values, const Value &merged, Node flag);
  bool areTwins(OpId a, OpId b, unsigned depth = 0) const;

  Builder &build;
  Signature &signature;
  const llvm::StringSet<> &sizeSwitches;
};

} // namespace warpcheck::triton
