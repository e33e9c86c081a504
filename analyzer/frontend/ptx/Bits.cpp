#include "analyzer/frontend/ptx/Instructions.h"

namespace warpcheck::ptx {
namespace {

using model::OpKind;

/// Unlike C's shifts, PTX's take any amount.
Value shift(Emitter &emitter, OpKind kind, Value value, Value amount) {
  const unsigned width = Emitter::widthOf(value);
  Value shifted = emitter.binary(kind, value, emitter.binary(OpKind::UMin, amount, width - 1));
  if (kind == OpKind::AShr)
    return shifted;
  return emitter.select(emitter.binary(OpKind::ULt, amount, width), shifted, emitter.constant(width, 0));
}

Value lowBits(Emitter &emitter, unsigned width, Value count) {
  return emitter.binary(OpKind::Sub, shift(emitter, OpKind::Shl, emitter.constant(width, 1), count), 1);
}

Value count(Emitter &emitter, OpKind kind, Value value) {
  return emitter.emit({.kind = kind, .width = static_cast<uint8_t>(Emitter::widthOf(value))}, value);
}

/// The first operand is the low half.
Value concatenated(Step &step) {
  Emitter &emitter = step.emitter;
  Value low = emitter.resize(step.in(1, 32), 64);
  return emitter.binary(OpKind::Or, low, emitter.binary(OpKind::Shl, emitter.resize(step.in(2, 32), 64), 32));
}

Value fieldBound(Step &step, size_t index) {
  return step.emitter.binary(OpKind::And, step.in(index, 32), 0xff);
}

Value clampedOrWrapped(Step &step, size_t index) {
  return step.has("clamp") ? step.emitter.binary(OpKind::UMin, step.in(index, 32), 32)
                           : step.emitter.binary(OpKind::And, step.in(index, 32), 31);
}

} // namespace

void lowerShift(Step &step) {
  const OpKind right = step.type().isSigned ? OpKind::AShr : OpKind::LShr;
  Value value = step.in(1);
  step.out(shift(step.emitter, step.opcode() == "shl" ? OpKind::Shl : right, value, step.in(2, 32)));
}

void lowerFunnelShift(Step &step) {
  Emitter &emitter = step.emitter;
  Value amount = clampedOrWrapped(step, 3);
  if (step.has("l"))
    amount = emitter.binary(OpKind::Sub, emitter.constant(32, 32), amount);
  step.out(emitter.resize(emitter.binary(OpKind::LShr, concatenated(step), amount), 32));
}

void lowerBitCount(Step &step) {
  const OpKind other = step.opcode() == "clz" ? OpKind::LeadingZeros : OpKind::BitReverse;
  step.out(count(step.emitter, step.opcode() == "popc" ? OpKind::Popcount : other, step.in(1)));
}

void lowerFindBit(Step &step) {
  Emitter &emitter = step.emitter;
  const unsigned width = step.type().width;
  Value value = step.in(1);
  if (step.type().isSigned)
    value = emitter.binary(OpKind::Xor, value, emitter.binary(OpKind::AShr, value, width - 1));
  Value zeros = emitter.resize(count(emitter, OpKind::LeadingZeros, value), 32);
  if (step.has("shiftamt"))
    step.out(emitter.select(emitter.binary(OpKind::Eq, zeros, width), emitter.constant(32, -1), zeros));
  else
    step.out(emitter.binary(OpKind::Sub, emitter.constant(32, width - 1), zeros));
}

void lowerFindNthBit(Step &step) {
  Emitter &emitter = step.emitter;
  Value mask = step.in(1, 32);
  Value base = step.in(2, 32);
  Value offset = step.in(3, 32);
  Value one = emitter.constant(32, 1);
  // Every form asks for the set bit that has some number of set bits below it.
  const auto setBelow = [&](Value position) {
    return count(emitter, OpKind::Popcount,
                 emitter.binary(OpKind::And, mask, lowBits(emitter, 32, position)));
  };
  Value upwards = emitter.binary(OpKind::Sub, setBelow(base), one);
  Value downwards = setBelow(emitter.binary(OpKind::Add, base, one));
  Value start = emitter.select(emitter.binary(OpKind::SLe, one, offset), upwards, downwards);
  Value rank = emitter.binary(OpKind::Add, start, offset);
  Value position = emitter.constant(32, 0);
  for (int stride = 16; stride > 0; stride /= 2) {
    Value further = emitter.binary(OpKind::Add, position, stride);
    position = emitter.select(emitter.binary(OpKind::ULe, setBelow(further), rank), further, position);
  }
  Value inPlace = emitter.binary(OpKind::Eq, offset, int64_t{0});
  Value baseIsSet = emitter.resize(shift(emitter, OpKind::LShr, mask, base), 1);
  Value exists = emitter.binary(OpKind::ULt, rank, count(emitter, OpKind::Popcount, mask));
  Value found = emitter.select(inPlace, baseIsSet, exists);
  step.out(emitter.select(found, emitter.select(inPlace, base, position), emitter.constant(32, -1)));
}

void lowerExtractField(Step &step) {
  Emitter &emitter = step.emitter;
  const Type type = step.type();
  Value value = step.in(1);
  Value moved = shift(emitter, type.isSigned ? OpKind::AShr : OpKind::LShr, value, fieldBound(step, 2));
  Value mask = lowBits(emitter, type.width, fieldBound(step, 3));
  Value field = emitter.binary(OpKind::And, moved, mask);
  if (!type.isSigned) {
    step.out(field);
    return;
  }
  Value sign = emitter.binary(OpKind::Xor, mask, emitter.binary(OpKind::LShr, mask, 1));
  step.out(emitter.binary(OpKind::Sub, emitter.binary(OpKind::Xor, field, sign), sign));
}

void lowerInsertField(Step &step) {
  Emitter &emitter = step.emitter;
  Value position = fieldBound(step, 3);
  Value mask =
      shift(emitter, OpKind::Shl, lowBits(emitter, step.type().width, fieldBound(step, 4)), position);
  Value field = emitter.binary(OpKind::And, shift(emitter, OpKind::Shl, step.in(1), position), mask);
  Value rest = emitter.invert(mask);
  step.out(emitter.binary(OpKind::Or, field, emitter.binary(OpKind::And, rest, step.in(2))));
}

void lowerBitMask(Step &step) {
  Value ones = lowBits(step.emitter, 32, clampedOrWrapped(step, 2));
  step.out(shift(step.emitter, OpKind::Shl, ones, clampedOrWrapped(step, 1)));
}

void lowerPermute(Step &step) {
  if (step.modifiers().size() > 1) {
    lowerOpaque(step);
    return;
  }
  Emitter &emitter = step.emitter;
  Value bytes = concatenated(step);
  Value selectors = step.in(3, 32);
  Value result = emitter.constant(32, 0);
  for (int64_t index = 0; index < 4; ++index) {
    Value selector = emitter.binary(OpKind::LShr, selectors, 4 * index);
    Value distance = emitter.binary(OpKind::Shl, emitter.binary(OpKind::And, selector, 7), 3);
    Value byte = emitter.resize(emitter.binary(OpKind::LShr, bytes, distance), 8);
    Value spreadsSign = emitter.binary(OpKind::Ne, emitter.binary(OpKind::And, selector, 8), int64_t{0});
    byte = emitter.select(spreadsSign, emitter.binary(OpKind::AShr, byte, 7), byte);
    result =
        emitter.binary(OpKind::Or, result, emitter.binary(OpKind::Shl, emitter.resize(byte, 32), 8 * index));
  }
  step.out(result);
}

void lowerLookUp(Step &step) {
  if (step.operandCount() != 5) {
    lowerOpaque(step);
    return;
  }
  Emitter &emitter = step.emitter;
  Value table = step.in(4, 32);
  llvm::SmallVector<Value, 8> rows;
  for (int64_t row = 0; row < 8; ++row)
    rows.push_back(emitter.resize(emitter.resize(emitter.binary(OpKind::LShr, table, row), 1), 32, true));
  // Each input, from the last, chooses between neighbouring rows.
  for (size_t input = 3; input > 0; --input) {
    Value chooser = step.in(input, 32);
    for (size_t row = 0; row < rows.size() / 2; ++row) {
      Value change = emitter.binary(OpKind::Xor, rows[2 * row], rows[(2 * row) + 1]);
      rows[row] = emitter.binary(OpKind::Xor, rows[2 * row], emitter.binary(OpKind::And, change, chooser));
    }
    rows.resize(rows.size() / 2);
  }
  step.out(rows[0]);
}

} // namespace warpcheck::ptx
