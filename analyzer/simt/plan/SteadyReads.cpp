// Finds atomics such as `atomicAdd(p, 0)` that give every thread of a block the same value.
#include "analyzer/simt/plan/Plan.h"

#include <llvm/ADT/Sequence.h>

namespace warpcheck::simt {
namespace {

using model::AtomicOp;
using model::Op;
using model::OpKind;

bool onlyReads(const model::Kernel &kernel, const Op &op) {
  if (op.kind != OpKind::Atomic)
    return false;
  const Op &value = kernel.ops[op.value()];
  return value.isZero() &&
         llvm::is_contained({AtomicOp::Add, AtomicOp::Sub, AtomicOp::Or, AtomicOp::Xor}, op.as<AtomicOp>());
}

OpId bufferOf(const model::Kernel &kernel, OpId address) {
  while (kernel.ops[address].kind == OpKind::PointerAdd)
    address = kernel.ops[address].base();
  return address;
}

/// Whether a block barrier lies between two places of the program.
bool areParted(const model::Kernel &kernel, llvm::ArrayRef<OpId> program, size_t one, size_t other) {
  return std::any_of(
      program.begin() + std::min(one, other), program.begin() + std::max(one, other),
      [&](OpId id) { return kernel.ops[id].kind == OpKind::Barrier && kernel.ops[id].has(model::kAligned); });
}

bool isSteady(const Plan &plan, llvm::ArrayRef<OpId> program, size_t position) {
  const model::Kernel &kernel = plan.kernel;
  const Op &read = kernel.ops[program[position]];
  const OpId buffer = bufferOf(kernel, read.address());
  bool isOfThisBlock = false;
  walkOperands(kernel, read.address(),
               [&](OpId id) { return !(isOfThisBlock |= kernel.ops[id].isSpecial(model::Special::BlockX)); });
  // A read in a loop waits for a change, and other blocks may change what is not this block's own.
  if (!isOfThisBlock || kernel.blocks[read.block].loop != kNone || !slotOf(kernel, buffer))
    return false;
  return llvm::all_of(llvm::seq(program.size()), [&](size_t other) {
    const Op &op = kernel.ops[program[other]];
    if (!op.is(model::kWrites) || !op.has(Role::Address) || onlyReads(kernel, op) ||
        bufferOf(kernel, op.address()) != buffer)
      return true;
    return op.address() == read.address() && areParted(kernel, program, position, other);
  });
}

} // namespace

void findSteadyReads(Plan &plan) {
  std::vector<OpId> program;
  for (const model::Block &block : plan.kernel.blocks)
    llvm::append_range(program, block.ops);
  for (const auto [position, id] : llvm::enumerate(program))
    if (onlyReads(plan.kernel, plan.kernel.ops[id]) && isSteady(plan, program, position))
      plan.steadyReads.insert(id);
}

} // namespace warpcheck::simt
