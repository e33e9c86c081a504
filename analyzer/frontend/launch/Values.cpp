// Types, variables and initialization in the host interpreter.

#include "analyzer/frontend/launch/Interpreter.h"

#include <clang/AST/RecordLayout.h>

namespace warpcheck::frontend::launch {

using namespace clang;

namespace {

constexpr size_t kMaxNameLength = 48;
constexpr size_t kMaxListItems = 128;

} // namespace

std::optional<Scalar> Interpreter::scalarOf(QualType type) const {
  if (type->isPointerOrReferenceType() || type->isNullPtrType())
    return kPointer;
  if (!type->isIntegralOrEnumerationType() || type->isIncompleteType() || context.getIntWidth(type) > 64)
    return std::nullopt;
  return Scalar{static_cast<uint8_t>(context.getIntWidth(type)), type->isSignedIntegerOrEnumerationType()};
}

int64_t Interpreter::sizeOf(QualType type) const {
  if (type->isReferenceType())
    return kPointer.size();
  const auto *record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (type->isIncompleteType() || type->isFunctionType() || type->isDependentType() ||
      type->isPlaceholderType() || type->isUndeducedType() || !type->isConstantSizeType() ||
      (record != nullptr && record->isInvalidDecl()))
    return 1;
  // An empty class may share its address with a neighbour.
  if (const auto *object = type->getAsCXXRecordDecl(); object != nullptr && object->isEmpty())
    return 0;
  return context.getTypeSizeInChars(type).getQuantity();
}

int64_t Interpreter::offsetOf(const FieldDecl &field) const {
  return field.getParent()->isInvalidDecl() ? 0 : static_cast<int64_t>(context.getFieldOffset(&field) / 8);
}

std::string Interpreter::spell(const Expr &expression) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressImplicitBase = true;
  policy.TerseOutput = true;
  expression.printPretty(stream, nullptr, policy);
  return text.size() > kMaxNameLength || text.find('\n') != std::string::npos ? "a host value" : text;
}

Term Interpreter::temporary() {
  const Term object = memory.newObject(Origin::Local);
  memory.declare(state, object);
  frame().temporaries.push_back(object);
  return object;
}

Term Interpreter::unknown(const Expr &expression, Origin origin) {
  const QualType type = expression.getType();
  if (expression.isGLValue() || type->isRecordType() || type->isArrayType())
    return memory.newObject(origin);
  const auto scalar = scalarOf(type);
  return scalar ? memory.fresh(*scalar, origin, spell(expression)) : Term{};
}

Term Interpreter::load(const Expr &place, Term address) {
  if (const auto *choice = dyn_cast<ConditionalOperator>(place.IgnoreParens()))
    return load(*choice->getTrueExpr(), address); // for the name's sake
  const auto scalar = scalarOf(place.getType());
  if (!scalar)
    return place.getType()->isRecordType() ? address : Term{};
  memory.noteRead(state, address);
  const Term value = memory.load(state, address, *scalar, [&] { return spell(place); });
  if (!value.isConstant() && value.base->kind == smt::Kind::Symbol && graph.holdsMachineCount(place))
    memory.takeAsMachineValue(*value.base);
  return value;
}

void Interpreter::assign(Term address, QualType type, Term value) {
  if (const auto scalar = scalarOf(type))
    memory.store(state, address, *scalar, value);
  else if (type->isRecordType() || type->isArrayType())
    memory.copy(state, address, value, sizeOf(type));
}

void Interpreter::initialize(Term address, QualType type, const Expr *initializer) {
  if (isa_and_nonnull<ImplicitValueInitExpr>(initializer))
    memory.clobber(state, address, sizeOf(type), Origin::Zero);
  else if (initializer != nullptr)
    assign(address, type, evaluate(initializer));
}

void Interpreter::initializeList(Term address, QualType type, llvm::ArrayRef<Expr *> items,
                                 const FieldDecl *active) {
  const auto *record = type->getAsCXXRecordDecl();
  const ArrayType *array = context.getAsArrayType(type);
  const bool zeroFills = array == nullptr || array->getElementType().isTrivialType(context);
  if (items.size() > kMaxListItems || (record != nullptr && record->isInvalidDecl())) {
    memory.clobber(state, address, sizeOf(type), Origin::Unknown);
    return;
  }
  memory.clobber(state, address, sizeOf(type), zeroFills ? Origin::Zero : Origin::Unknown);
  if (array != nullptr) {
    const QualType element = array->getElementType();
    for (const auto [index, item] : llvm::enumerate(items))
      initialize(address.plus(static_cast<int64_t>(index) * sizeOf(element)), element, item);
  }
  if (record == nullptr)
    return;
  const Term outer = std::exchange(frame().initialized, address);
  const auto next = [&](int64_t offset, QualType part) {
    if (!items.empty())
      initialize(address.plus(offset), part, items.consume_front());
  };
  for (const CXXBaseSpecifier &base : record->bases()) {
    const auto &layout = context.getASTRecordLayout(record);
    next(layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(), base.getType());
  }
  for (const FieldDecl *field : record->fields())
    if (!field->isUnnamedBitField() && (!record->isUnion() || field == active))
      next(offsetOf(*field), field->getType());
  frame().initialized = outer;
}

Term Interpreter::functionAddress(const FunctionDecl &function) {
  Term &address = statics[function.getCanonicalDecl()];
  if (address.isConstant()) {
    address = memory.newObject(Origin::Unknown);
    functions[address.base] = function.getCanonicalDecl();
  }
  return address;
}

Term Interpreter::member(Term object, const FieldDecl &field) {
  if (field.isBitField())
    return memory.newObject(Origin::Unknown);
  const Term address = object.plus(offsetOf(field));
  if (!field.getType()->isReferenceType())
    return address;
  return memory.load(state, address, kPointer, [&] { return field.getNameAsString(); });
}

/// With no variable, the captured `this`.
std::optional<Term> Interpreter::captured(const ValueDecl *variable) {
  const auto *method = dyn_cast<CXXMethodDecl>(frame().function);
  if (method == nullptr || !method->getParent()->isLambda())
    return std::nullopt;
  llvm::DenseMap<const ValueDecl *, FieldDecl *> fields;
  FieldDecl *self = nullptr;
  method->getParent()->getCaptureFields(fields, self);
  const FieldDecl *field = variable != nullptr ? fields.lookup(variable) : self;
  if (field == nullptr)
    return std::nullopt;
  const Term address = member(frame().self, *field);
  if (variable == nullptr && field->getType()->isPointerType())
    return memory.load(state, address, kPointer, [] { return std::string("this"); });
  return address;
}

Term Interpreter::addressOf(const ValueDecl &declaration) {
  if (const auto found = frame().bindings.find(&declaration); found != frame().bindings.end())
    return found->second;
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
    return functionAddress(*function);
  if (const auto capture = captured(&declaration))
    return *capture;
  if (const auto *binding = dyn_cast<BindingDecl>(&declaration); binding && binding->getBinding())
    return evaluate(binding->getBinding());
  if (const auto *variable = dyn_cast<VarDecl>(&declaration))
    return addressOfStatic(*variable);
  return memory.newObject(Origin::Unknown);
}

/// Also serves the constants that a lambda uses without capturing them.
Term Interpreter::addressOfStatic(const VarDecl &variable) {
  const QualType type = variable.getType();
  const Expr *initializer = variable.getAnyInitializer();
  const bool fixed =
      type.isConstant(context) || (variable.hasGlobalStorage() && graph.isNeverWritten(variable));
  if (fixed && initializer != nullptr && !isa<ParmVarDecl>(variable) && !type->isReferenceType() &&
      !initializer->isValueDependent() && initializer->isConstantInitializer(context, false)) {
    const Term object = temporary();
    frame().bindings[&variable] = object;
    Expr::EvalResult folded;
    if (scalarOf(type) && initializer->EvaluateAsInt(folded, context))
      assign(object, type, Term::constant(folded.Val.getInt().extOrTrunc(64).getSExtValue()));
    else
      initialize(object, type, initializer);
    // Other paths of this call have not run the initializer.
    frame().bindings.erase(&variable);
    return object;
  }
  Term &address = statics[variable.getCanonicalDecl()];
  if (address.isConstant())
    address = memory.newObject(!variable.hasGlobalStorage() ? Origin::Unknown
                               : fixed                      ? Origin::Environment
                                                            : Origin::Input);
  return address;
}

} // namespace warpcheck::frontend::launch
