#include "analyzer/model/Verifier.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::model {
namespace {

/// Each check gives what is wrong, or null.
using Flaw = const char *;

bool isAvailable(const Kernel &kernel, OpId id) {
  if (id >= kernel.ops.size())
    return false;
  const Op &op = kernel.ops[id];
  return op.block != kNone || op.is(kLeaf);
}

Flaw flawOfArity(const Op &op) {
  const OperationTraits &traits = traitsOf(op.kind);
  const size_t most = op.is(kVariadic) ? SIZE_MAX : kMostRoles - llvm::count(traits.roles, Role::None);
  return op.operands.size() < traits.fewestOperands || op.operands.size() > most
             ? "has the wrong number of operands"
             : nullptr;
}

Flaw flawOfFields(const Kernel &kernel, const Op &op) {
  const std::string_view modes = traitsOf(op.kind).modes;
  if (!modes.empty() && op.mode > llvm::count(modes, ' '))
    return "has an unknown mode";
  if (op.width > 64)
    return "is wider than 64 bits";
  if (op.site != kNone && op.site >= kernel.sites.size())
    return "has an unknown site";
  const auto number = static_cast<uint64_t>(op.immediate);
  if ((op.kind == OpKind::Argument && number >= kernel.parameters.size()) ||
      (op.kind == OpKind::ObjectAddress && number >= kernel.objects.size()) ||
      (op.kind == OpKind::Unmodelled && number >= kernel.notes.size()))
    return "names an unknown parameter, object or note";
  return op.is(kCompares) && op.width != 1 ? "gives more than a truth value" : nullptr;
}

Flaw flawOfOperands(const Kernel &kernel, const Op &op) {
  if (op.kind == OpKind::Phi && op.operands.size() != kernel.blocks[op.block].predecessors.size())
    return "lacks an operand for each predecessor";
  for (const OpId id : op.operands) {
    if (!isAvailable(kernel, id))
      return "uses a value that is in no block";
    const Op &operand = kernel.ops[id];
    if (operand.width == 0)
      return "uses an operation that has no result";
    if (op.kind != OpKind::Phi && operand.block != kNone && operand.block > op.block)
      return "uses a value from a later block";
  }
  return nullptr;
}

Flaw flawOfOperation(const Kernel &kernel, const Op &op) {
  if (const Flaw flaw = flawOfFields(kernel, op))
    return flaw;
  if (const Flaw flaw = flawOfArity(op))
    return flaw;
  return flawOfOperands(kernel, op);
}

Flaw flawOfEdges(const Kernel &kernel, BlockId id) {
  const Block &block = kernel.blocks[id];
  if (block.successors.size() > 2 || (block.successors.size() == 2 && !isAvailable(kernel, block.condition)))
    return "ends in a branch with no condition";
  for (const BlockId next : block.successors) {
    if (next >= kernel.blocks.size() || !llvm::is_contained(kernel.blocks[next].predecessors, id))
      return "is not among the predecessors of its successor";
    const uint32_t loop = kernel.blocks[next].loop;
    if (next <= id && (loop >= kernel.loops.size() || kernel.loops[loop].header != next ||
                       !kernel.loops[loop].contains(id)))
      return "jumps back to no header of its loops";
  }
  for (const BlockId from : block.predecessors)
    if (from >= kernel.blocks.size() || !llvm::is_contained(kernel.blocks[from].successors, id))
      return "is not among the successors of its predecessor";
  return nullptr;
}

Flaw flawOfBlock(const Kernel &kernel, BlockId id) {
  bool pastPhis = false;
  for (const OpId member : kernel.blocks[id].ops) {
    if (member >= kernel.ops.size() || kernel.ops[member].block != id)
      return "lists an operation that is not its own";
    const bool isPhi = kernel.ops[member].kind == OpKind::Phi;
    if (isPhi && pastPhis)
      return "has a phi after another operation";
    pastPhis |= !isPhi;
  }
  return flawOfEdges(kernel, id);
}

} // namespace

llvm::Error verify(const Kernel &kernel) {
  if (kernel.blocks.empty())
    return llvm::createStringError("it has no entry");
  for (BlockId id = 0; id < kernel.blocks.size(); ++id)
    if (const Flaw flaw = flawOfBlock(kernel, id))
      return llvm::createStringError(llvm::formatv("block b{0} {1}", id, flaw).str());
  for (const auto [id, op] : llvm::enumerate(kernel.ops))
    if (const Flaw flaw = op.block != kNone ? flawOfOperation(kernel, op)
                          : op.is(kLeaf)    ? flawOfFields(kernel, op)
                                            : nullptr)
      return llvm::createStringError(llvm::formatv("{0} %{1} {2}", traitsOf(op.kind).name, id, flaw).str());
  return llvm::Error::success();
}

} // namespace warpcheck::model
