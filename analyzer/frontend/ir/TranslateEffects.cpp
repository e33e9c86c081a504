#include "analyzer/frontend/ir/HarmlessCalls.h"
#include "analyzer/frontend/ir/Inliner.h"
#include "analyzer/frontend/ir/Translator.h"
#include "analyzer/frontend/ptx/Emitter.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

namespace warpcheck::ir {

using namespace llvm;
using model::AtomicOp;
using model::Op;
using model::OpId;
using model::OpKind;
using model::Ordering;

namespace {

Ordering orderingOf(AtomicOrdering ordering) {
  switch (ordering) {
  case AtomicOrdering::NotAtomic: return Ordering::Plain;
  case AtomicOrdering::Unordered:
  case AtomicOrdering::Monotonic: return Ordering::Relaxed;
  case AtomicOrdering::Acquire: return Ordering::Acquire;
  case AtomicOrdering::Release: return Ordering::Release;
  default: return Ordering::AcquireRelease;
  }
}

model::Scope scopeOf(const Instruction &instruction) {
  const std::optional<SyncScope::ID> id = getAtomicSyncScopeID(&instruction);
  return StringSwitch<model::Scope>(id ? instruction.getContext().getSyncScopeName(*id).value_or("") : "")
      .Case("block", model::Scope::Block)
      .Case("singlethread", model::Scope::Block)
      .Case("cluster", model::Scope::Cluster)
      .Case("device", model::Scope::Device)
      .Default(model::Scope::System);
}

AtomicOp atomicOpOf(AtomicRMWInst::BinOp op) {
  switch (op) {
  case AtomicRMWInst::Xchg: return AtomicOp::Exchange;
  case AtomicRMWInst::Add: return AtomicOp::Add;
  case AtomicRMWInst::Sub: return AtomicOp::Sub;
  case AtomicRMWInst::And: return AtomicOp::And;
  case AtomicRMWInst::Or: return AtomicOp::Or;
  case AtomicRMWInst::Xor: return AtomicOp::Xor;
  case AtomicRMWInst::Min: return AtomicOp::SMin;
  case AtomicRMWInst::Max: return AtomicOp::SMax;
  case AtomicRMWInst::UMin: return AtomicOp::UMin;
  case AtomicRMWInst::UMax: return AtomicOp::UMax;
  case AtomicRMWInst::UIncWrap: return AtomicOp::Increment;
  case AtomicRMWInst::UDecWrap: return AtomicOp::Decrement;
  default: return AtomicOp::Other;
  }
}

/// Under a cast to a wider type, Clang keeps the alignment of a declared array; the other side has the
/// type's.
Align alignmentOfCopy(const CallBase &call) {
  const auto alignment = [&](unsigned side) { return call.getParamAlign(side).valueOrOne(); };
  for (const unsigned side : {0, 1})
    if (isa<GlobalVariable>(getUnderlyingObject(call.getArgOperand(side))) && alignment(side) > 1)
      return alignment(1 - side);
  return std::min(alignment(0), alignment(1));
}

/// Whether the pointer was made from an offset into shared memory, as by __cvta_shared_to_generic().
uint8_t spaceFlagOf(const Value *pointer) {
  constexpr unsigned kSharedAddressSpace = 3;
  const Value *origin = getUnderlyingObject(pointer);
  return !isa<GlobalVariable>(origin) && origin->getType()->getPointerAddressSpace() == kSharedAddressSpace
             ? model::kSharedSpace
             : 0;
}

bool isPure(const CallBase &call, StringRef name) {
  // The device library only computes; the toolkit's hooks for its own compiler end in "_impl".
  if ((name.starts_with("__nv_") && !name.ends_with("_impl")) || name.starts_with("__nv_bswap") ||
      name.ends_with("3nanPKc") || name.ends_with("4nanfPKc"))
    return true;
  for (const StringRef prefix : {"tex.", "tld4.", "txq.", "suld.", "suq.", "getctarank"})
    if (name.starts_with(("llvm.nvvm." + prefix).str()))
      return true;
  // Clang calls every CUDA function convergent, also one that is declared `const`.
  return !name.empty() && call.doesNotAccessMemory() &&
         !(name.starts_with("llvm.") && call.getCalledFunction()->isConvergent());
}

} // namespace

Parts Translator::access(Instruction &instruction, Value *pointer, Type *type, Value *stored) {
  Op op{.kind = stored ? OpKind::Store : OpKind::Load,
        .flags =
            static_cast<uint8_t>(spaceFlagOf(pointer) | (instruction.isVolatile() ? model::kVolatile : 0)),
        .ordering = orderingOf(stored ? cast<StoreInst>(instruction).getOrdering()
                                      : cast<LoadInst>(instruction).getOrdering()),
        .scope = scopeOf(instruction)};
  // This is what becomes of __ldg().
  if (instruction.hasMetadata(LLVMContext::MD_invariant_load))
    op.immediate = model::kNonCoherent;
  const OpId base = scalar(pointer);
  const Parts data = stored ? partsOf(stored) : Parts();
  Parts result;
  for (const auto [index, leaf] : enumerate(leaves(type))) {
    Op part = op;
    part.size = divideCeil(leaf.width, 8);
    part.mode = Log2(commonAlignment(getLoadStoreAlignment(&instruction), leaf.offset));
    part.operands = {builder.advance(base, static_cast<int64_t>(leaf.offset))};
    if (stored) {
      part.operands.push_back(builder.resize(data[index], 8 * part.size));
      builder.add(std::move(part));
    } else {
      part.width = 8 * part.size;
      part.flags |= leaf.flags;
      result.push_back(builder.resize(builder.add(std::move(part)), leaf.width));
    }
    op.flags |= model::kVectorPart;
  }
  return result;
}

Parts Translator::atomic(Instruction &instruction) {
  if (auto *fence = dyn_cast<FenceInst>(&instruction)) {
    builder.add(
        {.kind = OpKind::Fence, .ordering = orderingOf(fence->getOrdering()), .scope = scopeOf(*fence)});
    return {};
  }
  auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
  Value *value = update ? update->getValOperand() : swap->getNewValOperand();
  const auto shape = leaves(value->getType());
  const AtomicOp kind = update ? atomicOpOf(update->getOperation()) : AtomicOp::CompareSwap;
  Op op{.kind = OpKind::Atomic,
        .width = shape[0].width,
        .mode = static_cast<uint8_t>(shape.size() == 1 ? kind : AtomicOp::Other),
        .flags = static_cast<uint8_t>(shape[0].flags | spaceFlagOf(instruction.getOperand(0))),
        .ordering = orderingOf(update ? update->getOrdering() : swap->getSuccessOrdering()),
        .scope = scopeOf(instruction),
        .size = static_cast<uint32_t>(layout.getTypeStoreSize(value->getType())),
        .operands = {scalar(instruction.getOperand(0)), scalar(value)}};
  // Clang makes atomicAdd() and its kin sequentially consistent; in CUDA they are relaxed.
  if (const DILocation *place = instruction.getDebugLoc().get(); place && isCompilerWrapper(*place)) {
    op.ordering = Ordering::Relaxed;
    op.scope = std::min(op.scope, model::Scope::Device);
  }
  if (op.as<AtomicOp>() == AtomicOp::CompareSwap)
    op.operands.push_back(scalar(swap->getCompareOperand()));
  const OpId old = builder.add(op);
  if (shape.size() > 1)
    return builder.opaque("wide atomic", leaves(instruction.getType()), old);
  return update ? Parts{old} : Parts{old, builder.binary(OpKind::Eq, old, op[model::Role::Expected])};
}

Parts Translator::placeholder(CallBase &call, Op op) {
  if (op.kind == OpKind::Unmodelled) {
    builder.unmodelled(ptx::noteOf(call).str());
    return {};
  }
  for (Value *operand : drop_begin(call.args(), ptx::kFirstPlaceholderOperand))
    append_range(op.operands, partsOf(operand));
  if (op.width > 64)
    return builder.opaque("wide " + std::to_string(static_cast<int>(op.kind)), leaves(call.getType()),
                          op.operands);
  if (op.kind == OpKind::Barrier && op[model::Role::Id] != builder.constant(32, 0))
    op.flags &= ~model::kAligned;
  if (op.kind == OpKind::TensorAccess || op.kind == OpKind::TensorAllocation)
    catalog.addTensorMemory();
  const OpId id = builder.add(std::move(op));
  return call.getType()->isVoidTy() ? Parts() : Parts{id};
}

Parts Translator::call(CallBase &call) {
  if (std::optional<Op> op = ptx::decodePlaceholder(call))
    return placeholder(call, std::move(*op));
  if (isa<MemIntrinsic>(call)) {
    builder.add({.kind = isa<MemSetInst>(call) ? OpKind::Fill : OpKind::Copy,
                 .mode = static_cast<uint8_t>(Log2(alignmentOfCopy(call))),
                 .flags = static_cast<uint8_t>(call.isVolatile() ? model::kVolatile : 0),
                 .operands = {scalar(call.getArgOperand(0)), scalar(call.getArgOperand(1)),
                              builder.resize(scalar(call.getArgOperand(2)), 64)}});
    return {};
  }
  if (isa<AssumeInst>(call)) {
    builder.add({.kind = OpKind::Assume, .operands = {scalar(call.getArgOperand(0))}});
    return {};
  }
  const Function *callee = call.getCalledFunction();
  const StringRef name = callee && callee->isDeclaration() ? callee->getName() : "";
  if (isPure(call, name))
    return uninterpreted(call, name);
  if (!isHarmless(name))
    builder.unmodelled(describeCall(call));
  if (call.use_empty())
    return {};
  // The clock makes the result differ from call to call.
  const OpId now = builder.add(
      {.kind = OpKind::Special, .width = 64, .mode = static_cast<uint8_t>(model::Special::Clock)});
  return builder.opaque(name, leaves(call.getType()), now);
}

} // namespace warpcheck::ir
