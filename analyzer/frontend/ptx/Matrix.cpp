#include "analyzer/frontend/ptx/Instructions.h"

namespace warpcheck::ptx {
namespace {

using model::OpKind;

using model::kWarpSize;

/// Touches `bytes` at `address`. A load gives its first bytes, so that results change when memory does.
Value touch(Step &step, bool loads, Value address, unsigned bytes) {
  Emitter &emitter = step.emitter;
  const uint8_t space = step.spaceFlag();
  if (!loads)
    return emitter.emit({.kind = OpKind::Store, .flags = space, .size = bytes}, address);
  const unsigned head = std::min(bytes, 4U);
  Value first = emitter.emit({.kind = OpKind::Load,
                              .width = static_cast<uint8_t>(8 * head),
                              .flags = static_cast<uint8_t>(model::kFloat | space),
                              .size = head},
                             address);
  if (bytes > head)
    emitter.emit({.kind = OpKind::Load, .flags = model::kVectorPart, .size = bytes - head},
                 emitter.binary(OpKind::Add, address, head));
  return first;
}

} // namespace

std::optional<MatrixShape> shapeOf(const Step &step) {
  for (llvm::StringRef text : step.modifiers()) {
    MatrixShape shape;
    const auto extent = [&](llvm::StringRef letter, unsigned &into) {
      return text.consume_front(letter) && !text.consumeInteger(10, into) && into > 0 && into <= 256;
    };
    if (extent("m", shape.m) && extent("n", shape.n) && (text.empty() || extent("k", shape.k)))
      return shape;
  }
  return std::nullopt;
}

void lowerMatrixRows(Step &step) {
  const auto matrices = step.choice({"x1", "x2", "x4"});
  if (!matrices) {
    lowerUnmodelled(step);
    return;
  }
  Emitter &emitter = step.emitter;
  emitter.emit({.kind = OpKind::WholeWarp});
  const bool loads = step.opcode() == "ldmatrix";
  const unsigned rows = (step.has("m16n16") ? 16 : 8) << *matrices;
  Value lane = emitter.special(model::Special::Lane);
  Value address = step.address(loads ? 1 : 0);
  llvm::AllocaInst *data = emitter.variable(32);
  emitter.set(data, emitter.constant(32, 0));
  // Each of the first lanes names one row of 16 bytes.
  Value supplies = rows >= kWarpSize ? emitter.constant(1, 1) : emitter.binary(OpKind::ULt, lane, rows);
  emitter.when(supplies, [&] {
    Value first = touch(step, loads, address, 16);
    if (loads)
      emitter.set(data, first);
  });
  if (loads)
    step.outOpaque({emitter.get(data), address, lane}, model::kFloat);
}

void lowerMatrixTile(Step &step) {
  if (step.has("mma")) {
    lowerAcrossLanes(step);
    return;
  }
  const std::optional<MatrixShape> shape = shapeOf(step);
  if (!shape) {
    lowerUnmodelled(step);
    return;
  }
  unsigned lines = step.has("b") ? shape->k : shape->m;
  unsigned length = step.has("a") ? shape->k : shape->n;
  if (step.has("col"))
    std::swap(lines, length);
  if (kWarpSize % lines != 0) {
    lowerUnmodelled(step);
    return;
  }

  // Which lane touches what is not specified, so the lanes share the tile evenly and act as one.
  Emitter &emitter = step.emitter;
  const bool loads = step.has("load");
  const unsigned bits = step.type().width;
  const unsigned piecesPerLine = kWarpSize / lines;
  const unsigned bytes = std::max(1U, length * bits / 8 / piecesPerLine);
  Value lane = emitter.resize(emitter.special(model::Special::Lane), 64);
  Value stride = emitter.resize(step.operandCount() > 2 ? step.in(2, 32) : emitter.constant(32, length), 64);
  Value pitch = bits >= 8 ? emitter.binary(OpKind::Mul, stride, bits / 8)
                          : emitter.binary(OpKind::UDiv, stride, 8 / bits);
  Value line = emitter.binary(OpKind::Mul, emitter.binary(OpKind::UDiv, lane, piecesPerLine), pitch);
  Value piece = emitter.binary(OpKind::Mul, emitter.binary(OpKind::URem, lane, piecesPerLine), bytes);
  Value base = step.address(loads ? 1 : 0);
  Value address = emitter.binary(OpKind::Add, base, emitter.binary(OpKind::Add, line, piece));
  emitter.emit({.kind = OpKind::WarpSync}, emitter.constant(32, -1));
  Value first = touch(step, loads, address, bytes);
  emitter.emit({.kind = OpKind::WarpSync}, emitter.constant(32, -1));
  if (loads)
    step.outOpaque({first, lane}, model::kFloat);
}

void lowerAcrossLanes(Step &step) {
  step.emitter.emit({.kind = OpKind::WholeWarp});
  llvm::SmallVector<Value, 8> inputs = step.inputsFrom(1);
  inputs.push_back(step.emitter.special(model::Special::Lane));
  // One summary keeps the size linear in the number of registers.
  step.outOpaque(step.emitter.opaque(step.mnemonic() + " inputs", 0, 64, inputs, model::kFloat),
                 model::kFloat);
}

} // namespace warpcheck::ptx
