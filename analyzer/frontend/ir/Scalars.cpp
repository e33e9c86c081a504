#include "analyzer/frontend/ir/Scalars.h"

#include "analyzer/frontend/ptx/Emitter.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DerivedTypes.h>

namespace warpcheck::ir {
namespace {

using model::Op;
using model::OpId;
using model::OpKind;

void appendLeaves(llvm::Type *type, uint64_t offset, const llvm::DataLayout &layout,
                  llvm::SmallVectorImpl<Leaf> &leaves) {
  if (!type->isSized())
    return;
  if (auto *record = llvm::dyn_cast<llvm::StructType>(type)) {
    for (const auto [index, member] : llvm::enumerate(record->elements()))
      appendLeaves(member, offset + layout.getStructLayout(record)->getElementOffset(index), layout, leaves);
  } else if (type->isArrayTy() || type->isVectorTy()) {
    llvm::Type *element = type->getContainedType(0);
    const uint64_t count = type->isArrayTy() ? type->getArrayNumElements()
                                             : llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
    for (uint64_t index = 0; index < count; ++index)
      appendLeaves(element, offset + index * layout.getTypeAllocSize(element), layout, leaves);
  } else {
    const uint64_t bits = layout.getTypeSizeInBits(type);
    const uint8_t flags = type->isPointerTy()         ? model::kPointer
                          : type->isFloatingPointTy() ? model::kFloat
                                                      : 0;
    for (uint64_t done = 0; done < bits; done += 64)
      leaves.push_back({offset + done / 8, static_cast<uint8_t>(std::min<uint64_t>(64, bits - done)), flags});
  }
}

} // namespace

llvm::SmallVector<Leaf, 2> leavesOf(llvm::Type *type, const llvm::DataLayout &layout) {
  llvm::SmallVector<Leaf, 2> leaves;
  appendLeaves(type, 0, layout, leaves);
  return leaves;
}

OpId Builder::add(Op op) {
  const auto id = static_cast<OpId>(kernel.ops.size());
  if (!op.is(model::kLeaf)) {
    op.block = block;
    op.site = site;
    kernel.blocks[block].ops.push_back(id);
  } else if (op.kind != OpKind::Special || op.as<model::Special>() != model::Special::Clock) {
    const uint32_t fields = static_cast<uint32_t>(op.kind) << 24 | op.width << 16 | op.mode << 8 | op.flags;
    if (const auto [known, isNew] = everywhere.try_emplace({fields, op.immediate}, id); !isNew)
      return known->second;
  }
  kernel.ops.push_back(std::move(op));
  return id;
}

OpId Builder::constant(unsigned width, int64_t value, uint8_t flags) {
  return add({.kind = OpKind::Constant,
              .width = static_cast<uint8_t>(width),
              .flags = flags,
              .immediate = width == 1 ? value & 1 : llvm::SignExtend64(value, width)});
}

OpId Builder::undefined(unsigned width) { return add({.width = static_cast<uint8_t>(width)}); }

OpId Builder::binary(OpKind kind, OpId a, OpId b, uint8_t flags) {
  const bool compares = model::is(kind, model::kCompares);
  return add({.kind = kind,
              .width = compares ? uint8_t{1} : kernel.ops[a].width,
              .flags = flags,
              .operands = {a, b}});
}

OpId Builder::select(OpId condition, OpId then, OpId otherwise) {
  const uint8_t flags =
      (kernel.ops[then].flags | kernel.ops[otherwise].flags) & (model::kPointer | model::kFloat);
  return add({.kind = OpKind::Select,
              .width = kernel.ops[then].width,
              .flags = flags,
              .operands = {condition, then, otherwise}});
}

OpId Builder::resize(OpId value, unsigned width, bool isSigned) {
  const unsigned from = widthOf(value);
  if (from == width)
    return value;
  if (kernel.ops[value].kind == OpKind::Constant) {
    const uint64_t bits = kernel.ops[value].immediate & llvm::maskTrailingOnes<uint64_t>(from);
    return constant(width, isSigned ? llvm::SignExtend64(bits, from) : bits);
  }
  const OpKind extension = isSigned ? OpKind::SExt : OpKind::ZExt;
  return add({.kind = width < from ? OpKind::Trunc : extension,
              .width = static_cast<uint8_t>(width),
              .operands = {value}});
}

OpId Builder::advance(OpId pointer, OpId index, int64_t stride) {
  return add({.kind = OpKind::PointerAdd,
              .width = 64,
              .flags = model::kPointer,
              .immediate = stride,
              .operands = {resize(pointer, 64), resize(index, 64, true)}});
}

OpId Builder::advance(OpId pointer, int64_t bytes) {
  return bytes == 0 ? pointer : advance(pointer, constant(64, bytes), 1);
}

OpId Builder::bitsOf(llvm::ArrayRef<OpId> parts, int64_t first, unsigned width) {
  OpId result = model::kNone;
  int64_t start = 0;
  for (OpId part : parts) {
    const int64_t own = widthOf(part);
    const int64_t skipped = first - std::exchange(start, start + own);
    if (skipped >= own || -skipped >= width || kernel.ops[part].kind == OpKind::Undefined)
      continue;
    if (skipped > 0)
      part = binary(OpKind::LShr, part, constant(own, skipped));
    part = resize(part, width);
    if (skipped < 0)
      part = binary(OpKind::Shl, part, constant(width, -skipped));
    result = result == model::kNone ? part : binary(OpKind::Or, result, part);
  }
  return result == model::kNone ? constant(width, 0) : result;
}

Parts Builder::regroup(llvm::ArrayRef<OpId> parts, llvm::ArrayRef<Leaf> leaves, int64_t shift,
                       bool isSigned) {
  Parts source(parts);
  if (isSigned) {
    const OpId top = source.back() = resize(source.back(), 64, true);
    source.append(leaves.size(), binary(OpKind::AShr, top, constant(64, 63)));
  }
  Parts result;
  for (const Leaf &leaf : leaves)
    result.push_back(bitsOf(source, std::exchange(shift, shift + leaf.width), leaf.width));
  return result;
}

Parts Builder::opaque(llvm::StringRef function, llvm::ArrayRef<Leaf> leaves, llvm::ArrayRef<OpId> operands,
                      uint8_t flags) {
  Parts result;
  for (const Leaf &leaf : leaves)
    result.push_back(add({.kind = OpKind::Opaque,
                          .width = leaf.width,
                          .flags = static_cast<uint8_t>(leaf.flags | flags),
                          .immediate = ptx::opaqueIdentity(function, result.size()),
                          .operands = llvm::SmallVector<OpId, 3>(operands)}));
  return result;
}

void Builder::unmodelled(const std::string &note) {
  const int64_t index = llvm::find(kernel.notes, note) - kernel.notes.begin();
  if (std::cmp_equal(index, kernel.notes.size()))
    kernel.notes.push_back(note);
  add({.kind = OpKind::Unmodelled, .immediate = index});
}

} // namespace warpcheck::ir
