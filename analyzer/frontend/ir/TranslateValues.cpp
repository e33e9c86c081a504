#include "analyzer/frontend/ir/Translator.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace warpcheck::ir {

using namespace llvm;
using model::FloatOp;
using model::OpId;
using model::OpKind;

namespace {

std::optional<OpKind> integerKindOf(unsigned opcode) {
  switch (opcode) {
  case Instruction::Add: return OpKind::Add;
  case Instruction::Sub: return OpKind::Sub;
  case Instruction::Mul: return OpKind::Mul;
  case Instruction::UDiv: return OpKind::UDiv;
  case Instruction::SDiv: return OpKind::SDiv;
  case Instruction::URem: return OpKind::URem;
  case Instruction::SRem: return OpKind::SRem;
  case Instruction::Shl: return OpKind::Shl;
  case Instruction::LShr: return OpKind::LShr;
  case Instruction::AShr: return OpKind::AShr;
  case Instruction::And: return OpKind::And;
  case Instruction::Or: return OpKind::Or;
  case Instruction::Xor: return OpKind::Xor;
  default: return std::nullopt;
  }
}

std::optional<FloatOp> floatOpOf(unsigned opcode) {
  switch (opcode) {
  case Instruction::FAdd: return FloatOp::Add;
  case Instruction::FSub: return FloatOp::Sub;
  case Instruction::FMul: return FloatOp::Mul;
  case Instruction::FDiv: return FloatOp::Div;
  case Instruction::FNeg: return FloatOp::Negate;
  case Instruction::SIToFP: return FloatOp::FromSigned;
  case Instruction::UIToFP: return FloatOp::FromUnsigned;
  case Instruction::FPToSI: return FloatOp::ToSigned;
  case Instruction::FPToUI: return FloatOp::ToUnsigned;
  case Instruction::FPExt:
  case Instruction::FPTrunc: return FloatOp::Resize;
  default: return std::nullopt;
  }
}

bool isWide(Type *type) { return type->getScalarSizeInBits() > 64; }

/// Whether FloatOp covers the type.
bool isOrdinary(Type *type) {
  type = type->getScalarType();
  return type->isFloatTy() || type->isDoubleTy() || (type->isIntegerTy() && !isWide(type));
}

bool isGreater(CmpInst::Predicate predicate) {
  return is_contained({CmpInst::ICMP_SGT, CmpInst::ICMP_SGE, CmpInst::ICMP_UGT, CmpInst::ICMP_UGE,
                       CmpInst::FCMP_OGT, CmpInst::FCMP_OGE},
                      predicate);
}

/// Whether it is the type of warpcheck_absent.h, or adds nothing to that.
bool isPlaceholder(const Type &type) {
  const auto *record = dyn_cast<StructType>(&type);
  return record != nullptr && ((record->hasName() && record->getName() == "struct.__warpcheck::Value") ||
                               (record->getNumElements() == 1 && isPlaceholder(*record->getElementType(0))));
}

} // namespace

Parts Translator::translatePure(Operator &operation) {
  const unsigned opcode = operation.getOpcode();
  if (integerKindOf(opcode))
    return isWide(operation.getType()) ? wideArithmetic(operation) : arithmetic(operation);
  if (const std::optional<FloatOp> op = floatOpOf(opcode))
    return floating(operation, *op);
  if (Instruction::isCast(opcode))
    return conversion(operation);
  switch (opcode) {
  case Instruction::Freeze: return partsOf(operation.getOperand(0));
  case Instruction::ICmp:
  case Instruction::FCmp: return comparison(cast<CmpInst>(operation));
  case Instruction::Select: return selection(cast<SelectInst>(operation));
  case Instruction::GetElementPtr: return elementAddress(cast<GEPOperator>(operation));
  case Instruction::ExtractValue:
    return member(cast<Instruction>(operation), cast<ExtractValueInst>(operation).getIndices());
  case Instruction::InsertValue:
    return member(cast<Instruction>(operation), cast<InsertValueInst>(operation).getIndices());
  case Instruction::ExtractElement:
  case Instruction::InsertElement: return vectorElement(operation);
  default: break;
  }
  if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&operation))
    return shuffled(*shuffle);
  return uninterpreted(operation, Instruction::getOpcodeName(opcode));
}

Parts Translator::uninterpreted(User &operation, StringRef name) {
  Parts operands;
  auto *called = dyn_cast<CallBase>(&operation);
  for (Value *operand : called ? called->args() : operation.operands())
    append_range(operands, partsOf(operand));
  const bool commutes = operands.size() == 2 && isa<BinaryOperator>(operation) &&
                        cast<BinaryOperator>(operation).isCommutative();
  return builder.opaque(name, leaves(operation.getType()), operands, commutes ? model::kCommutative : 0);
}

Parts Translator::arithmetic(Operator &operation) {
  const auto *overflowing = dyn_cast<OverflowingBinaryOperator>(&operation);
  const uint8_t flags = overflowing && overflowing->hasNoSignedWrap() ? model::kSigned : 0;
  const Parts left = partsOf(operation.getOperand(0));
  Parts result;
  for (const auto [a, b] : zip(left, partsOf(operation.getOperand(1))))
    result.push_back(builder.binary(*integerKindOf(operation.getOpcode()), a, b, flags));
  return result;
}

Parts Translator::wideArithmetic(Operator &operation) {
  const OpKind kind = *integerKindOf(operation.getOpcode());
  if (kind == OpKind::And || kind == OpKind::Or || kind == OpKind::Xor)
    return arithmetic(operation);
  const Parts a = partsOf(operation.getOperand(0));
  const Parts b = partsOf(operation.getOperand(1));
  const auto *amount = dyn_cast<ConstantInt>(operation.getOperand(1));
  if (Instruction::isShift(operation.getOpcode()) && amount && operation.getType()->isIntegerTy()) {
    const auto bits = static_cast<int64_t>(amount->getLimitedValue(1 << 20));
    return builder.regroup(a, leaves(operation.getType()), kind == OpKind::Shl ? -bits : bits,
                           kind == OpKind::AShr);
  }
  if (!operation.getType()->isIntegerTy(128) || !is_contained({OpKind::Add, OpKind::Sub, OpKind::Mul}, kind))
    return uninterpreted(operation, Instruction::getOpcodeName(operation.getOpcode()));
  const OpId low = builder.binary(kind, a[0], b[0]);
  if (kind == OpKind::Mul) {
    OpId high = builder.binary(OpKind::MulHighUnsigned, a[0], b[0]);
    high = builder.binary(OpKind::Add, high, builder.binary(kind, a[0], b[1]));
    return {low, builder.binary(OpKind::Add, high, builder.binary(kind, a[1], b[0]))};
  }
  const OpId carries = builder.binary(OpKind::ULt, kind == OpKind::Add ? low : a[0], b[0]);
  const OpId high = builder.binary(kind, a[1], b[1]);
  return {low, builder.binary(kind, high, builder.resize(carries, 64))};
}

OpId Translator::floatOp(FloatOp op, unsigned width, ArrayRef<OpId> operands) {
  const bool commutes =
      is_contained({FloatOp::Add, FloatOp::Mul, FloatOp::Min, FloatOp::Max, FloatOp::Equal}, op);
  const bool givesFloat = op < FloatOp::ToSigned || op == FloatOp::Resize;
  return builder.add(
      {.kind = OpKind::Float,
       .width = static_cast<uint8_t>(width),
       .mode = static_cast<uint8_t>(op),
       .flags = static_cast<uint8_t>((givesFloat ? model::kFloat : 0) | (commutes ? model::kCommutative : 0)),
       .operands = SmallVector<OpId, 3>(operands)});
}

Parts Translator::floating(Operator &operation, FloatOp op) {
  if (!isOrdinary(operation.getType()) || !isOrdinary(operation.getOperand(0)->getType()))
    return uninterpreted(operation, Instruction::getOpcodeName(operation.getOpcode()));
  Parts result;
  for (const Leaf &leaf : leaves(operation.getType())) {
    Parts operands;
    for (Value *operand : operation.operands())
      operands.push_back(partsOf(operand)[result.size()]);
    result.push_back(floatOp(op, leaf.width, operands));
  }
  return result;
}

Parts Translator::conversion(Operator &operation) {
  Parts source = partsOf(operation.getOperand(0));
  const auto shape = leaves(operation.getType());
  const bool isSigned = operation.getOpcode() == Instruction::SExt;
  if (source.size() != shape.size() || isWide(operation.getType()))
    return builder.regroup(source, shape, 0, isSigned);
  for (const auto [part, leaf] : zip(source, shape))
    part = builder.resize(part, leaf.width, isSigned);
  return source;
}

OpId Translator::compareIntegers(CmpInst::Predicate predicate, OpId a, OpId b) {
  if (CmpInst::isEquality(predicate))
    return builder.binary(predicate == CmpInst::ICMP_EQ ? OpKind::Eq : OpKind::Ne, a, b);
  if (isGreater(predicate))
    std::swap(a, b);
  if (CmpInst::isStrictPredicate(predicate))
    return builder.binary(CmpInst::isSigned(predicate) ? OpKind::SLt : OpKind::ULt, a, b);
  return builder.binary(CmpInst::isSigned(predicate) ? OpKind::SLe : OpKind::ULe, a, b);
}

OpId Translator::compareFloats(CmpInst::Predicate predicate, OpId a, OpId b) {
  if (isGreater(predicate))
    return compareFloats(CmpInst::getSwappedPredicate(predicate), b, a);
  switch (predicate) {
  case CmpInst::FCMP_FALSE: return builder.constant(1, 0);
  case CmpInst::FCMP_OEQ: return floatOp(FloatOp::Equal, 1, {a, b});
  case CmpInst::FCMP_OLT: return floatOp(FloatOp::Less, 1, {a, b});
  case CmpInst::FCMP_OLE: return floatOp(FloatOp::LessEqual, 1, {a, b});
  case CmpInst::FCMP_UNO: return floatOp(FloatOp::Unordered, 1, {a, b});
  case CmpInst::FCMP_ONE: {
    const OpId less = floatOp(FloatOp::Less, 1, {a, b});
    return builder.binary(OpKind::Or, less, floatOp(FloatOp::Less, 1, {b, a}));
  }
  default: return builder.invert(compareFloats(CmpInst::getInversePredicate(predicate), a, b));
  }
}

Parts Translator::comparison(CmpInst &compare) {
  Type *type = compare.getOperand(0)->getType();
  if (isWide(type) || (compare.isFPPredicate() && !isOrdinary(type)))
    return uninterpreted(compare, CmpInst::getPredicateName(compare.getPredicate()));
  const Parts left = partsOf(compare.getOperand(0));
  Parts result;
  for (const auto [a, b] : zip(left, partsOf(compare.getOperand(1))))
    result.push_back(compare.isFPPredicate() ? compareFloats(compare.getPredicate(), a, b)
                                             : compareIntegers(compare.getPredicate(), a, b));
  return result;
}

Parts Translator::selection(SelectInst &select) {
  const Parts then = partsOf(select.getTrueValue());
  const Parts otherwise = partsOf(select.getFalseValue());
  auto *compare = dyn_cast<CmpInst>(select.getCondition());
  if (compare && then.size() == 1 && isOrdinary(select.getType()) && !compare->isCommutative() &&
      is_contained(compare->operands(), select.getTrueValue()) &&
      is_contained(compare->operands(), select.getFalseValue()) && then != otherwise) {
    const CmpInst::Predicate predicate =
        compare->isFPPredicate() ? compare->getOrderedPredicate() : compare->getPredicate();
    const bool takesLarger = isGreater(predicate) == (compare->getOperand(0) == select.getTrueValue());
    if (compare->isFPPredicate())
      return {floatOp(takesLarger ? FloatOp::Max : FloatOp::Min, builder.widthOf(then[0]),
                      {then[0], otherwise[0]})};
    const auto kinds =
        compare->isSigned() ? std::pair(OpKind::SMin, OpKind::SMax) : std::pair(OpKind::UMin, OpKind::UMax);
    return {builder.binary(takesLarger ? kinds.second : kinds.first, then[0], otherwise[0])};
  }
  const Parts conditions = partsOf(select.getCondition());
  Parts result;
  for (const auto [index, a, b] : enumerate(then, otherwise))
    result.push_back(builder.select(conditions[index * conditions.size() / then.size()], a, b));
  return result;
}

Parts Translator::elementAddress(GEPOperator &element) {
  if (element.getType()->isVectorTy())
    return uninterpreted(element, "addresses");
  if (Type *type = element.getSourceElementType(); isPlaceholder(*type))
    kernel.placeholderBytes = static_cast<int64_t>(layout.getTypeAllocSize(type));
  OpId address = scalar(element.getPointerOperand());
  uint64_t bytes = 0;
  for (auto step = gep_type_begin(element); step != gep_type_end(element); ++step) {
    const auto *fixed = dyn_cast<ConstantInt>(step.getOperand());
    if (StructType *record = step.getStructTypeOrNull())
      bytes += layout.getStructLayout(record)->getElementOffset(fixed->getZExtValue());
    else if (fixed)
      bytes += fixed->getValue().sextOrTrunc(64).getZExtValue() * step.getSequentialElementStride(layout);
    else
      address = builder.advance(address, scalar(step.getOperand()), step.getSequentialElementStride(layout));
  }
  return {builder.advance(address, static_cast<int64_t>(bytes))};
}

Parts Translator::member(Instruction &access, ArrayRef<unsigned> indices) {
  Parts whole = partsOf(access.getOperand(0));
  Type *type = access.getOperand(0)->getType();
  size_t first = 0;
  for (const unsigned index : indices) {
    for (unsigned before = 0; before < index; ++before)
      first += leaves(ExtractValueInst::getIndexedType(type, before)).size();
    type = ExtractValueInst::getIndexedType(type, index);
  }
  if (isa<ExtractValueInst>(access))
    return Parts(ArrayRef(whole).slice(first, leaves(type).size()));
  copy(partsOf(access.getOperand(1)), whole.begin() + first);
  return whole;
}

Parts Translator::vectorElement(Operator &access) {
  if (isWide(access.getType()))
    return uninterpreted(access, "element");
  Parts vector = partsOf(access.getOperand(0));
  const bool inserts = access.getOpcode() == Instruction::InsertElement;
  const OpId position = scalar(access.getOperand(inserts ? 2 : 1));
  const auto choose = [&](size_t index, OpId there, OpId elsewhere) {
    if (kernel.ops[position].kind == OpKind::Constant)
      return std::cmp_equal(kernel.ops[position].immediate, index) ? there : elsewhere;
    const OpId number = builder.constant(builder.widthOf(position), index);
    return builder.select(builder.binary(OpKind::Eq, position, number), there, elsewhere);
  };
  OpId extracted = vector[0];
  for (const auto [index, element] : enumerate(vector))
    if (inserts)
      element = choose(index, scalar(access.getOperand(1)), element);
    else
      extracted = choose(index, element, extracted);
  return inserts ? vector : Parts{extracted};
}

Parts Translator::shuffled(ShuffleVectorInst &shuffle) {
  if (isWide(shuffle.getType()))
    return uninterpreted(shuffle, "elements");
  Parts both = partsOf(shuffle.getOperand(0));
  append_range(both, partsOf(shuffle.getOperand(1)));
  Parts result;
  for (const int index : shuffle.getShuffleMask())
    result.push_back(index < 0 ? builder.undefined(builder.widthOf(both[0])) : both[index]);
  return result;
}

} // namespace warpcheck::ir
