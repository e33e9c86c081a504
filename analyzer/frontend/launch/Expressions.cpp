// Expressions in the host interpreter.

#include "analyzer/frontend/launch/Interpreter.h"

#include <clang/AST/RecordLayout.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::frontend::launch {

using namespace clang;

namespace {

constexpr unsigned kMaxNesting = 400; // keeps the stack small

Term constantOf(const llvm::APSInt &value) { return Term::constant(value.extOrTrunc(64).getSExtValue()); }

/// The expression that a node merely wraps, if any.
const Expr *unwrap(const Expr &expression) {
  if (const auto *parentheses = dyn_cast<ParenExpr>(&expression))
    return parentheses->getSubExpr();
  if (const auto *full = dyn_cast<ExprWithCleanups>(&expression))
    return full->getSubExpr();
  if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(&expression))
    return bound->getSubExpr();
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(&expression))
    return argument->getExpr();
  if (const auto *parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(&expression))
    return parameter->getReplacement();
  if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(&expression))
    return rewritten->getSemanticForm();
  if (const auto *list = dyn_cast<InitListExpr>(&expression);
      list && list->isSemanticForm() && list->isTransparent())
    return list->getInit(0);
  return nullptr;
}

/// Clang keeps the operands of an erroneous expression as they were written, so a variable among them may be
/// read or written. An operator that survived says which.
bool mayBeChanged(const Expr &part, const Expr &whole) {
  if (const auto *binary = dyn_cast<BinaryOperator>(&whole))
    return binary->isAssignmentOp() && &part == binary->getLHS();
  return !isa<CastExpr, ConditionalOperator, InitListExpr>(whole);
}

std::optional<int64_t> baseOffset(const ASTContext &context, QualType derived, const CastExpr &cast) {
  const CXXRecordDecl *record =
      derived->isPointerType() ? derived->getPointeeCXXRecordDecl() : derived->getAsCXXRecordDecl();
  int64_t offset = 0;
  for (const CXXBaseSpecifier *step : cast.path()) {
    if (step->isVirtual() || record == nullptr || record->isInvalidDecl())
      return std::nullopt;
    const CXXRecordDecl *base = step->getType()->getAsCXXRecordDecl();
    offset += context.getASTRecordLayout(record).getBaseClassOffset(base).getQuantity();
    record = base;
  }
  return offset;
}

} // namespace

Term Interpreter::evaluate(const Expr *expression) {
  if (expression == nullptr || !state.alive || expression->getType().isNull())
    return {};
  ++steps;
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > kMaxNesting && expression->HasSideEffects(context))
    memory.clobberAll(state);
  else if (nesting <= kMaxNesting && expression->containsErrors())
    passError(*expression);
  if (nesting > kMaxNesting || expression->containsErrors() || expression->isInstantiationDependent())
    return expression->isTypeDependent() ? memory.newObject(Origin::Unknown) : unknown(*expression);
  if (const Expr *inner = unwrap(*expression))
    return evaluate(inner);
  return evaluateNode(*expression);
}

/// Runs the parts that are whole, launches among them, and loses the variables that the rest could change.
void Interpreter::passError(const Expr &expression) {
  if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(&expression)) {
    launchByChevrons(*launch);
    return;
  }
  for (const Stmt *child : expression.children()) {
    const auto *part = dyn_cast_or_null<Expr>(child);
    if (part == nullptr) {
      execute(child);
      continue;
    }
    const Term value = evaluate(part);
    callIfItLaunches(*part, value);
    const QualType type = part->getType();
    if (part->containsErrors() || part->isTypeDependent() || !state.alive || !mayBeChanged(*part, expression))
      continue;
    if (part->isGLValue() && !type.isConstQualified() && !type->isFunctionType())
      memory.clobber(state, value, sizeOf(type), Origin::Unknown);
    else if (part->isPRValue() && type->isPointerType() && !value.isConstant())
      memory.clobber(state, value, HostMemory::kWhole, Origin::Unknown);
  }
}

Term Interpreter::evaluateNode(const Expr &expression) {
  if (const auto *cast = dyn_cast<CastExpr>(&expression))
    return evaluateCast(*cast);
  if (const auto *reference = dyn_cast<DeclRefExpr>(&expression)) {
    const auto *constant = dyn_cast<EnumConstantDecl>(reference->getDecl());
    return constant != nullptr ? constantOf(constant->getInitVal()) : addressOf(*reference->getDecl());
  }
  if (const auto *literal = dyn_cast<IntegerLiteral>(&expression))
    return constantOf(llvm::APSInt(literal->getValue()));
  if (const auto *binary = dyn_cast<BinaryOperator>(&expression))
    return evaluateBinary(*binary);
  if (const auto *unary = dyn_cast<UnaryOperator>(&expression))
    return evaluateUnary(*unary);
  if (const auto *access = dyn_cast<MemberExpr>(&expression))
    return evaluateMember(*access);
  if (const auto *call = dyn_cast<CallExpr>(&expression))
    return evaluateCall(*call);
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(&expression)) {
    const Term base = evaluate(subscript->getBase());
    return terms.add(base, terms.scale(evaluate(subscript->getIdx()), sizeOf(subscript->getType())));
  }
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(&expression)) {
    if (const auto *shortened = dyn_cast<BinaryConditionalOperator>(choice)) {
      const Term common = evaluate(shortened->getCommon());
      frame().bindings[shortened->getOpaqueValue()] = common;
    }
    return branch(
        test(choice->getCond()), [&] { return evaluate(choice->getTrueExpr()); },
        [&] { return evaluate(choice->getFalseExpr()); });
  }
  if (isa<CXXThisExpr>(expression))
    return frame().inDefaultInitializer ? frame().initialized : captured(nullptr).value_or(frame().self);
  return evaluateObject(expression);
}

Term Interpreter::evaluateObject(const Expr &expression) {
  const QualType type = expression.getType();
  if (const auto *construction = dyn_cast<CXXConstructExpr>(&expression))
    return evaluateConstruction(*construction);
  if (const auto *lambda = dyn_cast<LambdaExpr>(&expression))
    return evaluateLambda(*lambda);
  if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(&expression)) {
    const llvm::SaveAndRestore inside(frame().inDefaultInitializer, true);
    return evaluate(initializer->getExpr());
  }
  const Expr *contents = nullptr;
  if (const auto *materialized = dyn_cast<MaterializeTemporaryExpr>(&expression))
    contents = materialized->getSubExpr();
  else if (const auto *literal = dyn_cast<CompoundLiteralExpr>(&expression))
    contents = literal->getInitializer();
  const bool aggregate = type->isRecordType() || type->isArrayType();
  if (contents != nullptr && (aggregate || !expression.isGLValue()))
    return evaluate(contents);
  const auto *list = dyn_cast<InitListExpr>(&expression);
  const auto *parenthesized = dyn_cast<CXXParenListInitExpr>(&expression);
  const bool zero = isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(expression);
  if (contents == nullptr && list == nullptr && parenthesized == nullptr && !zero)
    return evaluateOther(expression);
  if (contents == nullptr && !aggregate)
    return list != nullptr && list->getNumInits() == 1 ? evaluate(list->getInit(0)) : Term{};

  const Term object = temporary();
  if (list != nullptr)
    initializeList(object, type, list->inits(), list->getInitializedFieldInUnion());
  else if (parenthesized != nullptr)
    initializeList(object, type, parenthesized->getInitExprs(), parenthesized->getInitializedFieldInUnion());
  else
    initialize(object, type, zero ? &expression : contents);
  return object;
}

Term Interpreter::evaluateOther(const Expr &expression) {
  if (const auto *opaque = dyn_cast<OpaqueValueExpr>(&expression)) {
    const auto found = frame().bindings.find(opaque);
    return found != frame().bindings.end() ? found->second : unknown(expression);
  }
  if (const auto *block = dyn_cast<StmtExpr>(&expression); block && !block->getSubStmt()->body_empty()) {
    const Stmt *last = block->getSubStmt()->body_back();
    for (const Stmt *statement : block->getSubStmt()->body())
      if (statement != last || !isa<Expr>(last))
        execute(statement);
    return evaluate(dyn_cast<Expr>(last));
  }
  if (isa<CXXThrowExpr>(expression))
    state = {};
  if (isa<CXXThrowExpr, CXXNullPtrLiteralExpr, GNUNullExpr, FloatingLiteral, CXXDeleteExpr>(expression))
    return {};
  if (isa<StringLiteral, PredefinedExpr, CXXNewExpr>(expression))
    return memory.newObject(Origin::Unknown);
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(&expression)) {
    const Term object = temporary();
    const auto *array = context.getAsConstantArrayType(list->getSubExpr()->getType());
    memory.store(state, object, kPointer, evaluate(list->getSubExpr()));
    // Both common standard libraries keep a pointer and a length.
    memory.store(state, object.plus(kPointer.size()), Scalar{}, Term::constant(array->getSExtSize()));
    return object;
  }
  if (Expr::EvalResult folded; expression.isPRValue() && expression.EvaluateAsInt(folded, context))
    return constantOf(folded.Val.getInt());
  if (const auto *constant = dyn_cast<ConstantExpr>(&expression))
    return evaluate(constant->getSubExpr());
  return unknown(expression);
}

Term Interpreter::evaluateCast(const CastExpr &cast) {
  const Expr *operand = cast.getSubExpr();
  if (cast.getCastKind() == CK_LValueToRValue) {
    const auto *reference = dyn_cast<DeclRefExpr>(operand);
    Expr::EvalResult folded;
    if (reference != nullptr && reference->isNonOdrUse() == NOUR_Constant &&
        cast.EvaluateAsInt(folded, context))
      return constantOf(folded.Val.getInt());
    return load(*operand, evaluate(operand));
  }
  if (cast.getCastKind() == CK_FloatingToIntegral)
    if (const auto ratio = fraction(operand))
      return convert(terms.div(ratio->first, ratio->second), cast.getType());
  const Term value = evaluate(operand);
  switch (cast.getCastKind()) {
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueBitCast:
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion:
  case CK_AddressSpaceConversion: return value;
  case CK_NullToPointer:
  case CK_ToVoid: return {};
  case CK_IntegralCast:
    if (const auto from = scalarOf(operand->getType()))
      return from->bits == 64 ? convertCount(cast, value) : convert(value, cast.getType());
    return unknown(cast);
  case CK_IntegralToBoolean:
    return scalarOf(operand->getType()) ? terms.ne(value, Term::constant(0)) : unknown(cast);
  case CK_PointerToBoolean: return memory.nonNull(value);
  case CK_FloatingToBoolean:
  case CK_PointerToIntegral: return unknown(cast, Origin::Input);
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    if (const auto offset = baseOffset(context, operand->getType(), cast))
      return value.is(0) ? value : value.plus(*offset);
    break;
  case CK_BaseToDerived:
    if (const auto offset = baseOffset(context, cast.getType(), cast))
      return value.is(0) ? value : value.plus(-*offset);
    break;
  default: break;
  }
  if (Expr::EvalResult folded; cast.isPRValue() && cast.EvaluateAsInt(folded, context))
    return constantOf(folded.Val.getInt());
  return unknown(cast);
}

Term Interpreter::evaluateUnary(const UnaryOperator &op) {
  const Expr &operand = *op.getSubExpr();
  const Term value = evaluate(&operand);
  if (op.getOpcode() == UO_AddrOf || op.getOpcode() == UO_Deref || op.getOpcode() == UO_Extension)
    return value;
  const QualType type = operand.getType();
  const auto scalar = scalarOf(type);
  if (!scalar)
    return unknown(op);
  if (op.isIncrementDecrementOp()) {
    const int64_t unit = type->isPointerType() ? sizeOf(type->getPointeeType()) : 1;
    const Term before = load(operand, value);
    assign(value, type, convert(before.plus(op.isIncrementOp() ? unit : -unit), type));
    return op.isPrefix() ? value : before;
  }
  const auto wrapped = [&](Term result) {
    return scalar->isSigned ? result : terms.toUnsigned(result, scalar->bits);
  };
  switch (op.getOpcode()) {
  case UO_Plus: return value;
  case UO_Minus: return wrapped(terms.scale(value, -1));
  case UO_Not: return wrapped(terms.scale(value, -1).plus(-1));
  case UO_LNot: return terms.negate(value);
  default: return unknown(op);
  }
}

Term Interpreter::evaluateBinary(const BinaryOperator &op) {
  const Expr &left = *op.getLHS();
  if (op.isLogicalOp()) {
    const bool both = op.getOpcode() == BO_LAnd;
    const Term first = test(&left);
    Term second = smt::kFalse;
    branch(
        both ? first : terms.negate(first),
        [&] {
          second = test(op.getRHS());
          return Term{};
        },
        [] { return Term{}; });
    return both ? terms.both(first, second) : terms.either(first, second);
  }
  if (op.isAssignmentOp()) {
    Term value = evaluate(op.getRHS());
    const Term address = evaluate(&left);
    if (op.isCompoundAssignmentOp())
      value = arithmetic(op, load(left, address), value);
    else
      noteCutIntoTable(left, value);
    assign(address, left.getType(), value);
    return address;
  }
  const Term a = evaluate(&left);
  const Term b = evaluate(op.getRHS());
  if (op.isCommaOp())
    return b;
  return op.isPtrMemOp() || !state.alive ? unknown(op) : arithmetic(op, a, b);
}

Term Interpreter::evaluateMember(const MemberExpr &access) {
  const Term object = evaluate(access.getBase());
  if (const auto *field = dyn_cast<FieldDecl>(access.getMemberDecl()))
    return member(object, *field);
  if (const auto *constant = dyn_cast<EnumConstantDecl>(access.getMemberDecl()))
    return constantOf(constant->getInitVal());
  return addressOf(*access.getMemberDecl());
}

Term Interpreter::evaluateLambda(const LambdaExpr &lambda) {
  const Term closure = temporary();
  for (const auto [field, initializer] : llvm::zip(lambda.getLambdaClass()->fields(), lambda.capture_inits()))
    initialize(closure.plus(offsetOf(*field)), field->getType(), initializer);
  return closure;
}

Term Interpreter::test(const Expr *condition) {
  const Term value = evaluate(condition);
  if (!condition->getType()->isBooleanType() || !value.range().within({0, 1}))
    return memory.fresh(kBool, Origin::Unknown, "a condition");
  return memory.decide(state, terms.ne(value, smt::kFalse));
}

Term Interpreter::branch(Term condition, llvm::function_ref<Term()> then,
                         llvm::function_ref<Term()> otherwise) {
  if (condition.isConstant())
    return condition.isFalse() ? otherwise() : then();
  State other = state;
  memory.assume(state, condition);
  const Term first = then();
  state.result = first;
  std::swap(state, other);
  memory.assume(state, terms.negate(condition));
  const Term second = otherwise();
  state.result = second;
  state = memory.merge(std::move(other), std::move(state));
  return std::exchange(state.result, {});
}

} // namespace warpcheck::frontend::launch
