#include "analyzer/model/Buffers.h"

#include "analyzer/model/Source.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warpcheck::model {
namespace {

/// The arguments that `pointer` may be derived from. For a map that is passed by value, the place where it
/// lies.
llvm::SmallVector<Slot, 1> rootsOf(const Kernel &kernel, OpId pointer, bool isMap) {
  llvm::SmallVector<Slot, 1> roots;
  llvm::SetVector<OpId> seen;
  llvm::SmallVector<std::pair<OpId, int64_t>> pending{{pointer, 0}};
  while (!pending.empty()) {
    const auto [id, offset] = pending.pop_back_val();
    if (!seen.insert(id))
      continue;
    const Op &op = kernel.ops[id];
    const auto holder = op.kind == OpKind::ObjectAddress
                            ? std::ranges::find(kernel.parameters, op.immediate, &Parameter::object)
                            : kernel.parameters.end();
    if (const std::optional<Slot> slot = slotOf(kernel, id); slot && op.has(kPointer))
      roots.push_back(*slot);
    else if (isMap && holder != kernel.parameters.end())
      roots.emplace_back(holder - kernel.parameters.begin(), offset);
    else if (op.kind == OpKind::PointerAdd)
      pending.emplace_back(op.base(), offset + (kernel.ops[op.index()].kind == OpKind::Constant
                                                    ? kernel.ops[op.index()].immediate * op.immediate
                                                    : 0));
    else if (op.kind == OpKind::Phi || op.kind == OpKind::Select ||
             (op.kind == OpKind::Add && op.width == 64))
      for (const OpId operand : op.operands)
        pending.emplace_back(operand, offset);
  }
  return roots;
}

llvm::BitVector blocksAfterTrigger(const Kernel &kernel) {
  llvm::BitVector after(kernel.blocks.size());
  llvm::SmallVector<BlockId> pending;
  for (const Op &op : kernel.ops)
    if (op.kind == OpKind::GridTrigger && op.block != kNone)
      llvm::append_range(pending, kernel.blocks[op.block].successors);
  while (!pending.empty())
    if (const BlockId block = pending.pop_back_val(); !after[block]) {
      after.set(block);
      llvm::append_range(pending, kernel.blocks[block].successors);
    }
  return after;
}

} // namespace

std::vector<BufferUse> bufferUsesOf(const Kernel &kernel) {
  std::vector<BufferUse> uses;
  for (const Block &block : kernel.blocks)
    for (const OpId id : block.ops) {
      const Op &op = kernel.ops[id];
      const bool isTensorCopy = op.kind == OpKind::BulkCopy && op.as<BulkMode>() != BulkMode::Linear;
      for (const Role role : {Role::Source, Role::Address})
        if (op.has(role))
          for (const Slot &slot : rootsOf(kernel, op[role], isTensorCopy))
            uses.push_back({id, slot, role == Role::Address && op.is(kWrites), isTensorCopy});
    }
  return uses;
}

uint32_t bufferOf(const BufferUse &use, const Launch &launch) {
  const auto bufferIn = [&](const auto &passed) {
    const auto isUsed = [&](const auto &each) { return Slot(each.parameter, each.offset) == use.slot; };
    return llvm::count_if(passed, isUsed) == 1 ? llvm::find_if(passed, isUsed)->buffer : 0;
  };
  return use.throughMap ? bufferIn(launch.tensorMaps) : bufferIn(launch.arguments);
}

std::optional<std::vector<Launch::PendingUse>> pendingUsesOf(const Kernel &kernel, const Launch &launch) {
  if (llvm::any_of(kernel.ops,
                   [](const Op &op) { return op.kind == OpKind::Unmodelled && op.block != kNone; }))
    return std::nullopt;
  const llvm::BitVector afterTrigger = blocksAfterTrigger(kernel);
  const auto followsTrigger = [&](OpId id) {
    const std::vector<OpId> &ops = kernel.blocks[kernel.ops[id].block].ops;
    return afterTrigger[kernel.ops[id].block] ||
           std::any_of(ops.begin(), llvm::find(ops, id),
                       [&](OpId earlier) { return kernel.ops[earlier].kind == OpKind::GridTrigger; });
  };
  std::vector<Launch::PendingUse> pending;
  for (const BufferUse &use : bufferUsesOf(kernel)) {
    const uint32_t buffer = bufferOf(use, launch);
    const auto isSame = [&](const Launch::PendingUse &other) {
      return other.buffer == buffer && other.writes == use.writes;
    };
    if (buffer != 0 && (use.writes || followsTrigger(use.op)) && llvm::none_of(pending, isSame))
      pending.push_back({buffer, use.writes, llvm::StringRef(kernel.name).split('<').first.str(),
                         locationOf(kernel, userSite(kernel, kernel.ops[use.op].site))});
  }
  return pending;
}

} // namespace warpcheck::model
