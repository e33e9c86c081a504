#include "analyzer/ranges/Tensors.h"

#include "analyzer/model/Operands.h"

#include <llvm/ADT/SetVector.h>

#include <map>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;

namespace {

Dimensions dimensionsOf(const Dataflow &flow, OpId address, bool throughLoads) {
  Dimensions dimensions;
  llvm::SmallSetVector<OpId, 32> reached;
  reached.insert(address);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (const std::optional<Dimension> dimension = dimensionOf(flow, reached[next])) {
      dimensions.insert(*dimension);
      if (throughLoads && dimension->kind == Dimension::Kind::Loaded)
        reached.insert(flow.kernel.ops[reached[next]].address());
    }
    reached.insert_range(inputsOf(flow, reached[next]));
  }
  return dimensions;
}

void findStart(const Dataflow &flow, TensorAccess &access) {
  llvm::SmallDenseSet<OpId, 8> seen;
  bool isSized = false;
  for (access.tensor = access.address; seen.insert(access.tensor).second;) {
    const Op &op = flow.kernel.ops[access.tensor];
    if (op.kind == OpKind::PointerAdd && flow.has(op.index(), kGrowing) && !std::exchange(isSized, true))
      access.elementSize = flow.elementBytes(op);
    const auto inputs = inputsOf(flow, access.tensor);
    if (!inputs.empty() && (op.kind != OpKind::Load || flow.storeFeeding(access.tensor) != kNone))
      access.tensor = inputs.front();
  }
}

} // namespace

llvm::SmallVector<OpId, 3> inputsOf(const Dataflow &flow, OpId value) {
  const Op &op = flow.kernel.ops[value];
  if (const OpId store = flow.storeFeeding(value); store != kNone)
    return {flow.kernel.ops[store].value()};
  if (flow.isSearch(value) || op.kind == OpKind::Special ||
      (op.is(model::kScalarAccess) && !op.has(model::kPointer)))
    return {};
  return llvm::to_vector<3>(llvm::ArrayRef(op.operands).drop_front(op.kind == OpKind::Select ? 1 : 0));
}

std::optional<Dimension> dimensionOf(const Dataflow &flow, OpId value) {
  using enum Dimension::Kind;
  const Op &op = flow.kernel.ops[value];
  if (op.kind == OpKind::Special && flow.has(value, kBlock | kLane))
    return Dimension{flow.has(value, kBlock) ? Block : Lane, op.has(model::Role::Length) ? ~value : op.mode};
  if (flow.isLoopVariable(value) &&
      (flow.isSearch(value) || flow.hasRunTimeLength(flow.kernel.blocks[op.block].loop)))
    return Dimension{Loop, op.block};
  if (op.is(model::kScalarAccess) && flow.has(value, kLoadedIndex) && flow.storeFeeding(value) == kNone &&
      !op.has(model::kPointer))
    return Dimension{Loaded, value};
  return std::nullopt;
}

std::vector<TensorAccess> findTensorAccesses(const Dataflow &flow) {
  const model::Kernel &kernel = flow.kernel;
  std::vector<TensorAccess> accesses;
  std::map<model::Slot, OpId> fields; // each use of a struct's pointer loads it anew
  std::map<OpId, Contents> contents;
  for (const model::Block &block : kernel.blocks) {
    for (const OpId id : block.ops) {
      for (const OpId address : kernel.ops[id].operands) {
        if (!flow.addressesGlobal(id, address) && !flow.handsOn(id, address))
          continue;
        TensorAccess &access = accesses.emplace_back(TensorAccess{id, address});
        findStart(flow, access);
        if (const std::optional<model::Slot> slot = model::slotOf(kernel, access.tensor))
          access.tensor = fields.try_emplace(*slot, access.tensor).first->second;
        access.dimensions = dimensionsOf(flow, address, false);
        access.underlying = dimensionsOf(flow, address, true);
        if (Contents &known = contents[access.tensor]; known == Contents::Data && !flow.handsOn(id, address))
          known = contentsShownBy(flow, id);
      }
    }
  }
  for (TensorAccess &access : accesses)
    access.contents = contents[access.tensor];
  return accesses;
}

} // namespace warpcheck::ranges
