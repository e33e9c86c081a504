#include "analyzer/triton/UseGraph.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace warpcheck::triton {

using model::OpKind;

UseGraph::UseGraph(const Lowered &lowered)
    : kernel(lowered.kernel), uses(lowered.uses), flow(kernel), users(uses.size()) {
  for (const auto [id, use] : llvm::enumerate(uses))
    for (const UseId operand : use.operands)
      users[operand].push_back(id);
}

UseSet UseGraph::leastSet(llvm::function_ref<bool(UseId, const UseSet &)> holds) const {
  UseSet set(uses.size());
  std::vector<UseId> pending(uses.size());
  std::iota(pending.rbegin(), pending.rend(), 0);
  while (!pending.empty()) {
    const UseId id = pending.back();
    pending.pop_back();
    if (!set[id] && holds(id, set)) {
      set.set(id);
      llvm::append_range(pending, users[id]);
    }
  }
  return set;
}

UseSet UseGraph::select(llvm::function_ref<bool(const Use &)> holds) const {
  UseSet set(uses.size());
  for (const auto [id, use] : llvm::enumerate(uses))
    set[id] = holds(use);
  return set;
}

UseSet UseGraph::leadingTo(UseSet ends, llvm::function_ref<bool(const Use &)> passes) const {
  std::vector<UseId> pending(ends.set_bits_begin(), ends.set_bits_end());
  while (!pending.empty()) {
    const Use &use = uses[pending.back()];
    pending.pop_back();
    for (const UseId operand : use.operands) {
      if (!ends[operand] && passes(use)) {
        ends.set(operand);
        pending.push_back(operand);
      }
    }
  }
  return ends;
}

std::optional<int64_t> UseGraph::constantOf(const Use &use) const {
  const model::Op *op = opOf(use);
  return op != nullptr && op->kind == OpKind::Constant ? std::optional(op->immediate) : std::nullopt;
}

bool UseGraph::isTileSize(const Use &use) const {
  const model::Op *op = opOf(use);
  return op != nullptr && op->kind == OpKind::Argument && kernel.parameters[op->immediate].isTile;
}

bool anyIn(llvm::ArrayRef<UseId> uses, const UseSet &set) {
  return llvm::any_of(uses, [&](UseId use) { return set[use]; });
}

bool allIn(llvm::ArrayRef<UseId> uses, const UseSet &set) {
  return llvm::all_of(uses, [&](UseId use) { return set[use]; });
}

bool applies(const Use &use, std::initializer_list<llvm::StringRef> operators) {
  return use.kind == Use::Kind::Arithmetic && llvm::is_contained(operators, use.name);
}

} // namespace warpcheck::triton
