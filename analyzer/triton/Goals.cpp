#include "analyzer/triton/Goals.h"

#include "analyzer/model/Operands.h"
#include "analyzer/model/Source.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <set>

namespace warpcheck::triton {

using model::kNone;
using model::Op;
using model::OpId;
using model::OpKind;
using Kind = Use::Kind;

namespace {

/// A shift by more takes the high bits of a hash, and does not count packed elements.
constexpr int64_t kLargestPackingShift = 8;

std::set<OpId> blamedOperations(const model::Kernel &kernel, llvm::ArrayRef<report::Culprit> culprits) {
  std::set<OpId> blamed;
  for (const auto [id, op] : llvm::enumerate(kernel.ops)) {
    const bool computes =
        llvm::is_contained({OpKind::Mul, OpKind::Shl, OpKind::Add, OpKind::Sub, OpKind::Trunc}, op.kind);
    if (!computes || op.width > 32 || op.block == kNone)
      continue;
    const report::Location place = model::locationOf(kernel, op.site);
    if (llvm::any_of(culprits, [&](const report::Culprit &culprit) { return culprit.location == place; }))
      blamed.insert(id);
  }
  return blamed;
}

/// A loop that starts from a blamed offset and strides over the grid takes steps that are as large.
void addSteps(const ranges::Dataflow &flow, std::set<OpId> &blamed) {
  const model::Kernel &kernel = flow.kernel;
  const auto sums = [&](OpId id) {
    const Op &op = kernel.ops[id];
    return op.is(model::kCasts) ||
           llvm::is_contained({OpKind::Add, OpKind::Sub, OpKind::PointerAdd, OpKind::Phi}, op.kind);
  };
  const auto spansRows = [&](OpId product) {
    bool hasGridSize = false;
    model::walkOperands(kernel, product, [&](OpId id) {
      hasGridSize |= kernel.ops[id].isSpecial(model::Special::GridDimX);
      return !hasGridSize;
    });
    return hasGridSize || llvm::all_of(kernel.ops[product].operands,
                                       [&](OpId factor) { return flow.has(factor, ranges::kExtent); });
  };
  llvm::SetVector<OpId> offsets(blamed.begin(), blamed.end());
  llvm::SetVector<OpId> steps;
  for (size_t next = 0; next < offsets.size(); ++next)
    for (const OpId user : flow.users(offsets[next]))
      if (sums(user) && offsets.insert(user) && flow.isLoopVariable(user))
        steps.insert(kernel.ops[user].operands.back());
  for (size_t next = 0; next < steps.size(); ++next) {
    const OpId id = steps[next];
    const Op &op = kernel.ops[id];
    if (op.kind == OpKind::Mul && op.width == 32 && !flow.has(id, ranges::kGrowing) && spansRows(id))
      blamed.insert(id);
    else if (sums(id) && !flow.isLoopVariable(id))
      steps.insert_range(op.operands);
  }
}

} // namespace

Goals findGoals(const UseGraph &graph, llvm::ArrayRef<report::Culprit> culprits) {
  const Uses &uses = graph.uses;
  std::set<OpId> operations = blamedOperations(graph.kernel, culprits);
  addSteps(graph.flow, operations);
  const UseSet blamed = graph.select([&](const Use &use) {
    const Op *op = graph.opOf(use);
    // A range is blamed where it steps.
    if (op != nullptr && use.kind == Kind::Counter)
      return operations.contains(op->operands.back());
    return op != nullptr && operations.contains(use.op) &&
           use.kind == (op->kind == OpKind::Trunc ? Kind::Conversion : Kind::Arithmetic);
  });
  const auto keepsOffset = [&](const Use &use) {
    if (!applies(use, {">>"}))
      return keepsMagnitude(use) || applies(use, {"//", "|", "^"});
    const std::optional<int64_t> count = graph.constantOf(uses[use.operands[1]]);
    return count && *count <= kLargestPackingShift;
  };
  const UseSet addresses = graph.select([](const Use &use) { return use.kind == Kind::Address; });
  const UseSet positions = graph.select([](const Use &use) { return use.kind == Kind::Position; });
  const UseSet reachesAddress = graph.leadingTo(addresses, givesNumber);
  const UseSet scaledDown = graph.leadingTo(addresses, keepsOffset);
  Goals goals{.inAddress = graph.leadingTo(addresses, keepsMagnitude),
              .blamesPosition = blamed.anyCommon(graph.leadingTo(positions, givesNumber))};
  // A count reaches no address, but an index is compared with it.
  const UseSet counts = graph.select([&](const Use &use) {
    return isProduct(use) && use.op != kNone && !graph.flow.has(use.op, ranges::kGrowing | ranges::kLane) &&
           llvm::any_of(graph.flow.users(use.op),
                        [&](OpId user) { return graph.kernel.ops[user].is(model::kInequality); });
  });
  // What is divided on its way to an address may be a hash, unless it is just a sum around a blamed product.
  UseSet holdsBlamed = graph.leastSet([&](UseId id, const UseSet &holds) {
    if (blamed[id])
      return reachesAddress[id] || counts[id];
    return scaledDown[id] && anyIn(uses[id].operands, holds) && (goals.inAddress[id] || !isProduct(uses[id]));
  });
  for (const UseId id : holdsBlamed.set_bits()) {
    const Use &use = uses[id];
    const bool cutsOffset = use.kind == Kind::Conversion && use.op != kNone && graph.opOf(use)->width == 32;
    if (blamed[id] || cutsOffset)
      goals.wide.push_back(id);
    goals.mayBlameHash |=
        blamed[id] && !scaledDown[id] && !counts[id] && isProduct(use) &&
        llvm::none_of(use.operands, [&](UseId factor) { return graph.isTileSize(uses[factor]); });
  }
  goals.inAddress |= graph.leadingTo(std::move(holdsBlamed), keepsMagnitude);
  return goals;
}

} // namespace warpcheck::triton
