#pragma once

#include "analyzer/ranges/Dataflow.h"
#include "analyzer/triton/Lowered.h"

#include <llvm/ADT/BitVector.h>

namespace warpcheck::triton {

using UseSet = llvm::BitVector;

/// Walks over the uses of one kernel, forwards and backwards.
class UseGraph {
public:
  explicit UseGraph(const Lowered &lowered);

  /// `holds` may look at the operands' membership, and must not turn false as the set grows.
  UseSet leastSet(llvm::function_ref<bool(UseId, const UseSet &)> holds) const;
  UseSet select(llvm::function_ref<bool(const Use &)> holds) const;
  /// The uses from which one of `ends` is reached, going only through users that `passes`.
  UseSet leadingTo(UseSet ends, llvm::function_ref<bool(const Use &)> passes) const;

  /// Null if the use is no integer.
  const model::Op *opOf(const Use &use) const {
    return use.op != model::kNone ? &kernel.ops[use.op] : nullptr;
  }
  std::optional<int64_t> constantOf(const Use &use) const;
  bool grows(const Use &use) const { return use.op != model::kNone && flow.has(use.op, ranges::kGrowing); }
  bool isTileSize(const Use &use) const;

  const model::Kernel &kernel;
  const Uses &uses;
  const ranges::Dataflow flow;

private:
  std::vector<llvm::SmallVector<UseId, 2>> users;
};

bool anyIn(llvm::ArrayRef<UseId> uses, const UseSet &set);
bool allIn(llvm::ArrayRef<UseId> uses, const UseSet &set);

bool applies(const Use &use, std::initializer_list<llvm::StringRef> operators);
inline bool isProduct(const Use &use) { return applies(use, {"*", "<<"}); }
/// Whether the low bits of the result depend only on the low bits of the operands. Only these wrap.
inline bool isRingOperation(const Use &use) { return applies(use, {"+", "-", "*", "<<"}); }
inline bool givesNumber(const Use &use) { return use.kind != Use::Kind::Comparison; }
/// Whether a large operand makes a large result.
inline bool keepsMagnitude(const Use &use) {
  return use.kind == Use::Kind::Arithmetic ? isRingOperation(use) || applies(use, {"min", "max", "where"})
                                           : givesNumber(use);
}

} // namespace warpcheck::triton
