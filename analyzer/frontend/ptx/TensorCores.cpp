// wgmma and tcgen05.

#include "analyzer/frontend/ptx/Instructions.h"
#include "analyzer/model/Hardware.h"

namespace warpcheck::ptx {
namespace {

using model::Allocation;
using model::CopyGroup;
using model::FenceMode;
using model::MatrixOperand;
using model::OpKind;
using model::TensorUse;

constexpr uint32_t kRowBytes = 32;
constexpr uint32_t kColumnBytes = 4;

void meetAsWarp(Emitter &emitter) {
  emitter.emit({.kind = OpKind::WholeWarp});
  emitter.emit({.kind = OpKind::WarpMeet}, emitter.constant(32, -1));
}

/// As tcgen05's instruction descriptor holds them.
Value packDimensions(Emitter &emitter, unsigned m, unsigned n) {
  return emitter.constant(32, (m / 16 << 24) | (n / 8 << 17));
}

/// A sparse A leaves out half of each row, so a row of B is twice as long.
uint32_t rowBytesOfB(const Step &step) { return step.has("sp") ? 2 * kRowBytes : kRowBytes; }

Value readMatrix(Step &step, MatrixOperand which, Value descriptor, Value dimensions, uint32_t rowBytes) {
  const int64_t elementBytes = step.has("kind::tf32")                              ? 4
                               : step.has("kind::f16") || step.opcode() == "wgmma" ? 2
                                                                                   : 1;
  return step.emitter.emit({.kind = OpKind::MatrixRead,
                            .width = 32,
                            .mode = modeOf(which),
                            .flags = model::kFloat,
                            .size = rowBytes,
                            .immediate = pairVariant(step)},
                           {descriptor, dimensions, step.emitter.constant(32, elementBytes)});
}

Value accessTensor(Step &step, TensorUse use, uint32_t columns, llvm::ArrayRef<Value> operands,
                   int64_t variant = 0) {
  return step.emitter.emit({.kind = OpKind::TensorAccess,
                            .width = 32,
                            .mode = modeOf(use),
                            .flags = model::kFloat,
                            .size = columns,
                            .immediate = variant | pairVariant(step)},
                           operands);
}

Value tensorAddress(Step &step, size_t index) { return step.emitter.resize(step.address(index), 32); }

void lowerProduct(Step &step, const MatrixShape &shape) {
  Emitter &emitter = step.emitter;
  const bool hasSharedA = step.operand(1).kind != Operand::Kind::Vector;
  Value dimensions = packDimensions(emitter, shape.m, shape.n);
  // Only 16-bit types can be transposed; the last operands say so, for A if it is in shared memory and for B.
  if (step.type(1).isFloat && step.type(1).width == 16)
    for (size_t back = 1; back <= (hasSharedA ? 2U : 1U); ++back)
      dimensions = emitter.binary(OpKind::Or, dimensions,
                                  emitter.binary(OpKind::Shl, step.in(step.operandCount() - back, 32),
                                                 static_cast<int64_t>(17 - back)));
  llvm::SmallVector<Value, 8> inputs{emitter.special(model::Special::Lane)};
  for (size_t index = 0; index < (hasSharedA ? 1U : 2U); ++index)
    for (const Operand &part : step.elements(index))
      inputs.push_back(step.read(part, 0));
  if (hasSharedA)
    readMatrix(step, MatrixOperand::WarpgroupA, step.in(1, 64), dimensions, kRowBytes);
  inputs.push_back(
      readMatrix(step, MatrixOperand::WarpgroupB, step.in(2, 64), dimensions, rowBytesOfB(step)));
  step.outOpaque(emitter.opaque(step.mnemonic() + " inputs", 0, 64, inputs, model::kFloat), model::kFloat);
}

void lowerTensorProduct(Step &step) {
  const size_t position = step.has("sp") ? 4 : 3;
  Value dimensions = step.in(position, 32);
  if (step.operand(1).kind == Operand::Kind::Address)
    accessTensor(step, TensorUse::Operand, kRowBytes / kColumnBytes, {tensorAddress(step, 1), dimensions});
  else
    readMatrix(step, MatrixOperand::TensorA, step.in(1, 64), dimensions, kRowBytes);
  readMatrix(step, MatrixOperand::TensorB, step.in(2, 64), dimensions, rowBytesOfB(step));
  // Sparsity and scale factors take at least a column.
  for (size_t index = 3; index < step.operandCount(); ++index)
    if (step.operand(index).kind == Operand::Kind::Address)
      accessTensor(step, TensorUse::Operand, 1, {tensorAddress(step, index), dimensions});
  accessTensor(step, TensorUse::Accumulator, 0, {tensorAddress(step, 0), dimensions},
               step.has("ws") ? model::kSpreadsColumns : 0);
}

void lowerTensorCopy(Step &step) {
  constexpr auto kRowsAndBytes =
      std::to_array<std::pair<unsigned, uint32_t>>({{128, 32}, {128, 16}, {64, 16}, {32, 16}});
  const auto shape = step.choice({"128x256b", "128x128b", "64x128b", "32x128b"});
  if (!shape) {
    lowerUnmodelled(step);
    return;
  }
  const auto [rows, bytes] = kRowsAndBytes[*shape];
  readMatrix(step, MatrixOperand::TensorA, step.in(1, 64),
             packDimensions(step.emitter, pairVariant(step) != 0 ? 2 * rows : rows, 0), bytes);
  accessTensor(step, TensorUse::Copy, bytes / kColumnBytes, tensorAddress(step, 0));
}

void lowerTensorMove(Step &step) {
  constexpr std::array<uint32_t, 5> kColumnsOfShape{1, 2, 4, 8, 1};
  const auto shape = step.choice({"32x32b", "16x64b", "16x128b", "16x256b", "16x32bx2"});
  const auto repeats = step.choice({"x1", "x2", "x4", "x8", "x16", "x32", "x64", "x128"});
  if (!shape || !repeats) {
    lowerUnmodelled(step);
    return;
  }
  meetAsWarp(step.emitter);
  const bool loads = step.has("ld");
  const size_t position = !loads ? 0 : step.has("red") ? 2 : 1;
  const uint32_t columns =
      (kColumnsOfShape[*shape] << *repeats) * (step.choice({"pack::16b", "unpack::16b"}) ? 2 : 1);
  const auto access = [&](Value address) {
    return accessTensor(step, loads ? TensorUse::Load : TensorUse::Store, columns, address,
                        *shape == 0 ? 0 : model::kHalfWarp);
  };
  Value address = tensorAddress(step, position);
  llvm::SmallVector<Value, 3> inputs{step.emitter.special(model::Special::Lane), access(address)};
  if (step.has("16x32bx2"))
    inputs.push_back(access(step.emitter.binary(OpKind::Add, address, step.in(position + 1, 32))));
  if (loads)
    step.outOpaque(inputs, model::kFloat);
  if (step.has("red"))
    step.write(step.operand(1),
               step.emitter.opaque(step.mnemonic() + " reduction", 0, 32, inputs, model::kFloat));
}

Value changeAllocation(Step &step, Allocation how, llvm::ArrayRef<Value> operands) {
  meetAsWarp(step.emitter);
  return step.emitter.emit(
      {.kind = OpKind::TensorAllocation, .width = 32, .mode = modeOf(how), .immediate = pairVariant(step)},
      operands);
}

/// The whole warp has the address afterwards.
void lowerAllocate(Step &step) {
  Emitter &emitter = step.emitter;
  Value allocated = changeAllocation(step, Allocation::Allocate, step.in(1, 32));
  Value place = step.address(0);
  emitter.when(emitter.binary(OpKind::Eq, emitter.special(model::Special::Lane), int64_t{0}), [&] {
    emitter.emit({.kind = OpKind::Store, .flags = model::kSharedSpace, .size = 4}, {place, allocated});
  });
  emitter.emit({.kind = OpKind::WarpSync}, emitter.constant(32, -1));
}

} // namespace

void lowerWarpgroupProduct(Step &step) {
  Emitter &emitter = step.emitter;
  meetAsWarp(emitter);
  if (step.has("fence"))
    emitter.emit({.kind = OpKind::Fence, .mode = modeOf(FenceMode::Accumulators)});
  else if (step.has("commit_group"))
    emitter.emit({.kind = OpKind::AsyncCommit, .mode = modeOf(CopyGroup::Products)});
  else if (step.has("wait_group"))
    emitter.emit({.kind = OpKind::AsyncWait, .mode = modeOf(CopyGroup::Products)}, step.in(0, 32));
  else if (const std::optional<MatrixShape> shape = shapeOf(step))
    lowerProduct(step, *shape);
  else
    lowerUnmodelled(step);
}

void lowerTensorCore(Step &step) {
  Emitter &emitter = step.emitter;
  if (step.has("mma")) {
    lowerTensorProduct(step);
  } else if (step.has("cp")) {
    lowerTensorCopy(step);
  } else if (step.choice({"ld", "st"})) {
    lowerTensorMove(step);
  } else if (step.choice({"wait::ld", "wait::st"})) {
    meetAsWarp(emitter);
    emitter.emit({.kind = OpKind::AsyncWait,
                  .mode = modeOf(step.has("wait::ld") ? CopyGroup::TensorLoads : CopyGroup::TensorStores)},
                 emitter.constant(32, 0));
  } else if (step.has("commit")) {
    emitter.emit(
        {.kind = OpKind::TensorCommit, .ordering = model::Ordering::Release, .scope = model::Scope::Cluster},
        {step.address(0),
         step.has("multicast::cluster") ? emitter.resize(step.in(1, 16), 32) : emitter.constant(32, 0)});
  } else if (step.has("alloc")) {
    lowerAllocate(step);
  } else if (step.has("dealloc")) {
    changeAllocation(step, Allocation::Free, {step.in(1, 32), step.in(0, 32)});
  } else if (step.has("relinquish_alloc_permit")) {
    changeAllocation(step, Allocation::Relinquish, emitter.constant(32, 0));
  } else if (step.has("fence::after_thread_sync")) {
    emitter.emit({.kind = OpKind::Fence, .mode = modeOf(FenceMode::AfterThreadSync)});
  } else if (!step.has("fence::before_thread_sync")) {
    lowerUnmodelled(step);
  }
}

} // namespace warpcheck::ptx
