#include "analyzer/frontend/ptx/Instructions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace warpcheck::ptx {
namespace {

using model::FloatOp;
using model::OpKind;

/// Whether the instruction is on single integers, floats or doubles, and neither rounds oddly nor saturates.
bool isPlain(const Step &step) {
  return llvm::all_of(step.modifiers(), [](llvm::StringRef modifier) {
    if (const std::optional<Type> type = typeNamed(modifier))
      return !modifier.contains('x') && (!type->isFloat || modifier == "f32" || modifier == "f64");
    return llvm::is_contained({"rn", "ftz", "lo", "hi", "wide"}, modifier);
  });
}

Value emitFloat(Step &step, FloatOp op, llvm::ArrayRef<Value> operands) {
  const bool commutes = llvm::is_contained({FloatOp::Add, FloatOp::Mul, FloatOp::Min, FloatOp::Max}, op);
  return step.emitter.emit(
      {.kind = OpKind::Float,
       .width = step.type().width,
       .mode = modeOf(op),
       .flags = static_cast<uint8_t>(model::kFloat | (commutes ? model::kCommutative : 0))},
      operands);
}

void pack(Step &step) {
  Emitter &emitter = step.emitter;
  const unsigned whole = step.type().width;
  const unsigned width = std::max<unsigned>(1, whole / step.elements(1).size());
  Value packed = emitter.constant(whole, 0);
  for (const auto [index, part] : llvm::enumerate(step.elements(1))) {
    Value bits = emitter.resize(step.read(part, width), whole);
    packed = emitter.binary(OpKind::Or, packed,
                            emitter.binary(OpKind::Shl, bits, static_cast<int64_t>(index * width)));
  }
  step.out(packed);
}

void unpack(Step &step) {
  Emitter &emitter = step.emitter;
  const unsigned width = std::max<unsigned>(1, step.type().width / step.elements(0).size());
  Value whole = step.in(1);
  for (const auto [index, part] : llvm::enumerate(step.elements(0)))
    step.write(part, emitter.resize(emitter.binary(OpKind::LShr, whole, static_cast<int64_t>(index * width)),
                                    width));
}

Value integerProduct(Step &step) {
  Emitter &emitter = step.emitter;
  const Type type = step.type();
  if (step.opcode().ends_with("24")) {
    const auto factor = [&](size_t index) { return emitter.resize(step.in(index, 24), 64, type.isSigned); };
    Value first = factor(1);
    Value product = emitter.binary(OpKind::Mul, first, factor(2));
    return emitter.resize(emitter.binary(OpKind::AShr, product, step.has("hi") ? 16 : 0), 32);
  }
  Value a = step.in(1);
  Value b = step.in(2);
  if (step.has("hi"))
    return emitter.binary(type.isSigned ? OpKind::MulHighSigned : OpKind::MulHighUnsigned, a, b);
  const unsigned width = type.width * (step.has("wide") ? 2 : 1);
  a = emitter.resize(a, width, type.isSigned);
  return emitter.binary(OpKind::Mul, a, emitter.resize(b, width, type.isSigned));
}

Value compareIntegers(Step &step, Type type) {
  Value a = step.in(1, type.width);
  Value b = step.in(2, type.width);
  if (const auto equality = step.choice({"eq", "ne"}))
    return step.emitter.binary(*equality == 0 ? OpKind::Eq : OpKind::Ne, a, b);
  if (step.choice({"gt", "ge", "hi", "hs"}))
    std::swap(a, b);
  const bool isSigned = type.isSigned && step.choice({"lt", "le", "gt", "ge"});
  if (step.choice({"lt", "gt", "lo", "hi"}))
    return step.emitter.binary(isSigned ? OpKind::SLt : OpKind::ULt, a, b);
  return step.emitter.binary(isSigned ? OpKind::SLe : OpKind::ULe, a, b);
}

} // namespace

void lowerMove(Step &step) {
  // What goes through the generic address no longer says that it is shared, so an empty access here does.
  if (step.opcode() == "cvta" && !step.has("to") && step.spaceFlag() != 0)
    step.emitter.emit({.kind = model::OpKind::Load, .flags = model::kSharedSpace}, step.in(1));
  if (step.elements(0).size() > 1)
    unpack(step);
  else if (step.elements(1).size() > 1)
    pack(step);
  else
    step.out(step.in(1));
}

void lowerConvert(Step &step) {
  const Type to = step.type(0);
  const Type from = step.type(1);
  if (!isPlain(step) || to.isFloat || from.isFloat) {
    lowerOpaque(step);
    return;
  }
  step.out(step.emitter.resize(step.in(1, from.width), to.width, from.isSigned));
}

void lowerBinary(Step &step) {
  struct Meaning {
    OpKind whenUnsigned, whenSigned;
    std::optional<FloatOp> whenFloat;
  };
  const auto meaning = llvm::StringSwitch<Meaning>(step.opcode())
                           .Case("add", {OpKind::Add, OpKind::Add, FloatOp::Add})
                           .Case("sub", {OpKind::Sub, OpKind::Sub, FloatOp::Sub})
                           .Case("div", {OpKind::UDiv, OpKind::SDiv, FloatOp::Div})
                           .Case("rem", {OpKind::URem, OpKind::SRem})
                           .Case("min", {OpKind::UMin, OpKind::SMin, FloatOp::Min})
                           .Case("max", {OpKind::UMax, OpKind::SMax, FloatOp::Max})
                           .Case("and", {OpKind::And, OpKind::And})
                           .Case("or", {OpKind::Or, OpKind::Or})
                           .Default({OpKind::Xor, OpKind::Xor});
  const Type type = step.type();
  if (!isPlain(step) || step.operandCount() != 3) {
    lowerOpaque(step);
    return;
  }
  Value a = step.in(1);
  Value b = step.in(2);
  if (type.isFloat && meaning.whenFloat)
    step.out(emitFloat(step, *meaning.whenFloat, {a, b}));
  else
    step.out(step.emitter.binary(type.isSigned ? meaning.whenSigned : meaning.whenUnsigned, a, b));
}

void lowerWithCarry(Step &step) {
  Emitter &emitter = step.emitter;
  const Operand flag{.name = kCarry.str()};
  const bool multiplies = step.opcode().starts_with("mad");
  const OpKind kind = step.opcode().starts_with("sub") ? OpKind::Sub : OpKind::Add;
  Value carry = emitter.constant(1, 0);
  const auto combine = [&](Value a, Value b) {
    Value result = emitter.binary(kind, a, b);
    carry = emitter.binary(OpKind::Or, carry,
                           kind == OpKind::Sub ? emitter.binary(OpKind::ULt, a, b)
                                               : emitter.binary(OpKind::ULt, result, a));
    return result;
  };
  Value first = multiplies ? integerProduct(step) : step.in(1);
  Value result = combine(first, step.in(multiplies ? 3 : 2));
  if (takesCarry(step.opcode()))
    result = combine(result, step.read(flag, step.type().width));
  step.out(result);
  if (step.has("cc"))
    step.write(flag, carry);
}

void lowerUnary(Step &step) {
  if (!isPlain(step) || step.type().isFloat) {
    lowerOpaque(step);
    return;
  }
  Emitter &emitter = step.emitter;
  Value a = step.in(1);
  Value zero = emitter.constant(step.type().width, 0);
  if (step.opcode() == "not") {
    step.out(emitter.invert(a));
    return;
  }
  if (step.opcode() == "cnot") {
    step.out(emitter.binary(OpKind::Eq, a, zero));
    return;
  }
  Value negated = emitter.binary(OpKind::Sub, zero, a);
  step.out(step.opcode() == "neg" ? negated : emitter.binary(OpKind::SMax, a, negated));
}

void lowerMultiply(Step &step) {
  if (!isPlain(step)) {
    lowerOpaque(step);
    return;
  }
  const bool adds = !step.opcode().starts_with("mul");
  if (step.type().isFloat) {
    Value product = emitFloat(step, FloatOp::Mul, {step.in(1), step.in(2)});
    step.out(adds ? emitFloat(step, FloatOp::Add, {product, step.in(3)}) : product);
    return;
  }
  Value product = integerProduct(step);
  step.out(adds ? step.emitter.binary(OpKind::Add, product, step.in(3, Emitter::widthOf(product))) : product);
}

void lowerCompare(Step &step) {
  const bool givesPredicate = step.opcode() == "setp";
  const Type compared = step.type(givesPredicate ? 0 : 1);
  if (compared.isFloat || step.type().isFloat) {
    lowerOpaque(step);
    return;
  }
  const auto combine = [&](Value truth) {
    constexpr std::array kKinds{OpKind::And, OpKind::Or, OpKind::Xor};
    const auto with = step.choice({"and", "or", "xor"});
    return with ? step.emitter.binary(kKinds[*with], truth, step.in(3, 1)) : truth;
  };
  Value truth = compareIntegers(step, compared);
  step.out(step.emitter.resize(combine(truth), givesPredicate ? 1 : step.type().width, true),
           [&] { return combine(step.emitter.invert(truth)); });
}

void lowerSelect(Step &step) {
  if (step.type(1).isFloat) {
    lowerOpaque(step);
    return;
  }
  Emitter &emitter = step.emitter;
  Value condition = step.opcode() == "selp"
                        ? step.in(3, 1)
                        : emitter.binary(OpKind::SLe, emitter.constant(32, 0), step.in(3, 32));
  Value then = step.in(1);
  step.out(emitter.select(condition, then, step.in(2)));
}

} // namespace warpcheck::ptx
