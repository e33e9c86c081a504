// Calls in the host interpreter: followed when they lead to a launch or are small, guessed at otherwise.

#include "analyzer/frontend/launch/Interpreter.h"

#include "analyzer/frontend/launch/TensorMaps.h"
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::frontend::launch {

using namespace clang;

namespace {

// A step is one syntax node, and costs well under a microsecond.
constexpr double kInlineStepsPerLauncher = 12'000;
constexpr double kStepsPerEntry = 150'000;
constexpr double kStepsPerUnit = 1'000'000;
constexpr double kMapStepsPerUnit = 3'000'000;
constexpr unsigned kMaxInlinedSize = 600;
constexpr size_t kMaxHelperDepth = 24;
constexpr size_t kMaxDepth = 32;

bool isMemberCopy(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  return method != nullptr && method->isTrivial() &&
         (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator());
}

bool hasObject(const FunctionDecl *function) {
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(function);
  return method != nullptr && method->isImplicitObjectMemberFunction();
}

bool isWritable(QualType type) {
  return type->isPointerOrReferenceType() && !type->getPointeeType().isConstQualified() &&
         !type->getPointeeType()->isFunctionType();
}

bool containsCall(const Stmt *statement) {
  return statement != nullptr &&
         (isa<CallExpr>(statement) || llvm::any_of(statement->children(), containsCall));
}

/// Containers and tensors: what their methods return is a better symbol than what they are made of.
bool isOpaqueMethod(const FunctionDecl &definition, const SourceManager &sources) {
  const auto *method = dyn_cast<CXXMethodDecl>(&definition);
  if (method == nullptr || method->isStatic() || method->getParent()->isLambda() ||
      method->getParent()->hasTrivialDestructor())
    return false;
  return sources.isInSystemHeader(method->getLocation()) ||
         (method->isConst() && method->getReturnType()->isIntegerType() && containsCall(method->getBody()));
}

std::map<unsigned, int64_t> constantsAmong(llvm::ArrayRef<Term> arguments, const FunctionDecl &function) {
  std::map<unsigned, int64_t> constants;
  for (const auto [argument, parameter] : llvm::zip(arguments, function.parameters()))
    if (argument.isConstant() && parameter->getType()->isIntegralOrEnumerationType())
      constants[parameter->getFunctionScopeIndex()] = argument.offset;
  return constants;
}

/// Whether a call out of sight may put work of its own behind the last launch, or wait for that.
bool mayUseStream(const FunctionDecl *function, llvm::ArrayRef<const Expr *> arguments) {
  const llvm::StringRef name =
      function != nullptr && function->getIdentifier() != nullptr ? function->getName() : "";
  return name.starts_with("cudaMem") || name.ends_with("Synchronize") ||
         llvm::any_of(arguments, [](const Expr *argument) {
           const auto *pointee = argument->getType()->getPointeeCXXRecordDecl();
           return pointee != nullptr && pointee->getName() == "CUstream_st";
         });
}

bool reportsSuccess(const FunctionDecl &function) {
  const auto *status = function.getReturnType()->getAsEnumDecl();
  return status != nullptr && status->getName() == "cudaError";
}

} // namespace

Interpreter::Interpreter(ASTContext &context, const CallGraph &graph, smt::Terms &terms, double budget)
    : context(context), graph(graph), terms(terms), memory(terms), lastLaunch(memory.newObject(Origin::Zero)),
      budget(budget) {}

llvm::SmallVector<Term, 8> Interpreter::anyArguments(const FunctionDecl &function, Origin origin) {
  llvm::SmallVector<Term, 8> arguments;
  for (const ParmVarDecl *parameter : function.parameters()) {
    const auto scalar = scalarOf(parameter->getType());
    arguments.push_back(scalar && !parameter->getType()->isReferenceType()
                            ? memory.fresh(*scalar, origin, parameter->getName())
                            : memory.newObject(origin));
  }
  return arguments;
}

void Interpreter::run(const Entry &start, Origin origin) {
  const FunctionDecl &entry = *start.function;
  const double share = static_cast<double>(steps) < kStepsPerUnit * budget ? budget : budget / 50;
  stepLimit = steps + static_cast<uint64_t>(kStepsPerEntry * share);
  state = {.alive = true};
  revived = start.takesDeadBranches ? &entry : nullptr;
  reopened.clear();
  narrowCounts.clear();
  cutTables.clear();
  countsSeen.clear();
  productTypes.clear();
  frames.emplace_back().function = &entry;
  llvm::SmallVector<Term, 8> arguments = anyArguments(entry, origin);
  for (const auto [position, value] : start.constants)
    arguments[position] = Term::constant(value);
  const auto *method = dyn_cast<CXXMethodDecl>(&entry);
  // A closure holds what its maker chose, and an object that the unit sets up keeps that code's invariants.
  const bool isSetUp = method != nullptr && (method->getParent()->isLambda() || graph.isNamed(&entry));
  enter(entry, nullptr, memory.newObject(isSetUp ? Origin::Environment : origin), arguments);
  frames.clear();
}

Term Interpreter::evaluateCall(const CallExpr &expression) {
  if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(&expression)) {
    launchByChevrons(*launch);
    return {};
  }
  const FunctionDecl *callee = expression.getDirectCallee();
  if (Expr::EvalResult folded; callee != nullptr && (callee->isConstexpr() || callee->getBuiltinID() != 0) &&
                               expression.isPRValue() && expression.EvaluateAsInt(folded, context))
    return Term::constant(folded.Val.getInt().extOrTrunc(64).getSExtValue());

  Call call{expression, {}, {expression.getArgs(), expression.getNumArgs()}};
  if (const auto *memberCall = dyn_cast<CXXMemberCallExpr>(&expression))
    call.self = evaluate(memberCall->getImplicitObjectArgument());
  else if (isa<CXXOperatorCallExpr>(expression) && isa_and_nonnull<CXXMethodDecl>(callee) &&
           !callee->hasCXXExplicitFunctionObjectParameter())
    call.self = evaluate(call.expressions.consume_front());
  const Term pointer = callee == nullptr ? evaluate(expression.getCallee()) : Term{};
  for (const Expr *argument : call.expressions)
    call.arguments.push_back(evaluate(argument));
  if (!state.alive)
    return {};
  if (encodesTensorMap(expression)) {
    encodeTensorMap(memory, state, call.arguments, bufferOf(call.arguments[3]));
    return {};
  }
  return callee != nullptr ? callFunction(*callee, call) : callThrough(pointer, call);
}

Term Interpreter::evaluateConstruction(const CXXConstructExpr &construction) {
  const CXXConstructorDecl &constructor = *construction.getConstructor();
  const QualType type = construction.getType();
  Call call{construction, temporary(), {construction.getArgs(), construction.getNumArgs()}};
  for (const Expr *argument : call.expressions)
    call.arguments.push_back(evaluate(argument));
  if (construction.requiresZeroInitialization())
    memory.clobber(state, call.self, sizeOf(type), Origin::Zero);
  // The copy of a class that owns something is taken to hold the same.
  if (constructor.isCopyOrMoveConstructor() &&
      (constructor.isTrivial() || type.isDestructedType() != QualType::DK_none))
    memory.copy(state, call.self, call.arguments[0], sizeOf(type));
  else if (!constructor.isTrivial() && type->isArrayType())
    memory.clobber(state, call.self, sizeOf(type), Origin::Unknown);
  else if (!constructor.isTrivial() && state.alive)
    callFunction(constructor, call);
  return call.self;
}

Term Interpreter::callThrough(Term pointer, const Call &call) {
  const State before = std::exchange(state, {});
  Exits exits;
  memory.alternatives(
      pointer,
      [&](Term address, Term condition) {
        state = before;
        memory.assume(state, address.is(0) ? smt::kFalse : condition);
        if (!state.alive)
          return;
        const FunctionDecl *function = functions.lookup(address.base);
        if (function != nullptr)
          calledThroughPointer.insert(function->getDefinition());
        const Term result =
            function != nullptr ? callFunction(*function, call) : callUnknown(nullptr, call, Origin::Unknown);
        state.result = result;
        leaveTo(&exits);
      },
      HostMemory::kManyFunctions);
  join(std::move(exits));
  return std::exchange(state.result, {});
}

Term Interpreter::callFunction(const FunctionDecl &function, const Call &call) {
  if (const auto result = callBuiltin(function, call))
    return *result;
  if (function.isNoReturn()) {
    state = {};
    return {};
  }
  if (isMemberCopy(function)) {
    const auto *owner = cast<CXXMethodDecl>(function).getParent();
    memory.copy(state, call.self, call.arguments[0], sizeOf(context.getCanonicalTagType(owner)));
    return call.self;
  }
  const FunctionDecl *definition = nullptr;
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  if (!function.hasBody(definition) || definition->getBody() == nullptr || definition->isInvalidDecl() ||
      (method != nullptr && method->isVirtual()) ||
      (!graph.leadsToLaunch(definition) && isOpaqueMethod(*definition, context.getSourceManager())))
    return callUnknown(&function, call, Origin::Input);
  if (graph.hidesLaunch(definition)) {
    launchByLauncher(*method, call);
    return {};
  }
  if (!isEncoding && !graph.leadsToLaunch(definition) && graph.leadsToTensorMap(definition) &&
      shouldInline(*definition))
    return enterEncoder(*definition, call);
  if (shouldInline(*definition))
    return nameByCall(enter(*definition, &call.site, call.self, call.arguments), function, call);
  if (graph.leadsToLaunch(definition))
    unfinished.push_back({definition, constantsAmong(call.arguments, *definition)});
  return callUnknown(&function, call, Origin::Unknown);
}

/// A value that a library's method hands out is known to the user by that call, and not by the library's
/// field.
Term Interpreter::nameByCall(Term result, const FunctionDecl &function, const Call &call) {
  const SourceManager &sources = context.getSourceManager();
  if (!result.isConstant() && result.offset == 0 && result.base->kind == smt::Kind::Symbol &&
      hasObject(&function) && function.getReturnType()->isIntegerType() &&
      sources.isInSystemHeader(function.getLocation()) && !sources.isInSystemHeader(call.site.getExprLoc()))
    terms.rename(*result.base, spell(call.site));
  return result;
}

/// Libraries compute a box in long chains of small functions. That has its own allowance, and takes none of
/// the launcher's.
Term Interpreter::enterEncoder(const FunctionDecl &definition, const Call &call) {
  const uint64_t before = steps;
  const uint64_t limit = steps + static_cast<uint64_t>(kMapStepsPerUnit * budget) - mapSteps;
  const llvm::SaveAndRestore encoding(isEncoding, true);
  const llvm::SaveAndRestore ownInlineLimit(inlineLimit, limit);
  const llvm::SaveAndRestore ownStepLimit(stepLimit, limit);
  const Term result = enter(definition, &call.site, call.self, call.arguments);
  mapSteps += std::exchange(steps, before) - before;
  return result;
}

bool Interpreter::shouldInline(const FunctionDecl &definition) const {
  const auto active =
      llvm::count_if(frames, [&](const Frame &outer) { return outer.function == &definition; });
  if (!graph.leadsToLaunch(&definition) && graph.leadsToTensorMap(&definition))
    return static_cast<double>(mapSteps) < kMapStepsPerUnit * budget && frames.size() < kMaxDepth &&
           active == 0;
  if (graph.leadsToLaunch(&definition))
    return steps < stepLimit && frames.size() < kMaxDepth && active < 2;
  // Constructors of dim3 and the like are followed to the end.
  const bool tiny = graph.sizeOf(&definition) < kMaxInlinedSize / 20;
  return (steps < inlineLimit || tiny) && frames.size() < kMaxHelperDepth && active == 0 &&
         graph.sizeOf(&definition) <= kMaxInlinedSize &&
         steps < stepLimit + static_cast<uint64_t>(kStepsPerEntry);
}

Term Interpreter::enter(const FunctionDecl &definition, const Expr *site, Term self,
                        llvm::ArrayRef<Term> arguments) {
  if (graph.leadsToLaunch(&definition))
    inlineLimit = std::min(stepLimit, steps + static_cast<uint64_t>(kInlineStepsPerLauncher * budget));

  const Term slot = definition.getReturnType()->isRecordType() ? temporary() : Term{};
  frames.push_back(
      {.function = &definition, .site = site, .self = self, .initialized = self, .returnSlot = slot});
  for (const auto [parameter, argument] : llvm::zip(definition.parameters(), arguments)) {
    const QualType type = parameter->getType();
    const Term address = type->isReferenceType() || type->isRecordType() ? argument : temporary();
    frame().bindings[parameter] = address;
    if (address != argument)
      assign(address, type, argument);
  }
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&definition))
    initializeMembers(*constructor);
  execute(definition.getBody());
  join(std::move(frame().returns));
  const Term result = std::exchange(state.result, {});
  // A reference to a constant is a reference to a temporary here, and must outlive the call.
  if (!definition.getReturnType()->isReferenceType())
    for (const Term object : frame().temporaries)
      memory.forget(state, object);
  frames.pop_back();
  return slot.isConstant() ? result : slot;
}

void Interpreter::initializeMembers(const CXXConstructorDecl &constructor) {
  if (constructor.getParent()->isInvalidDecl())
    return;
  for (const CXXCtorInitializer *initializer : constructor.inits()) {
    Term address = frame().self;
    QualType type = initializer->getInit()->getType();
    if (initializer->isAnyMemberInitializer()) {
      const ValueDecl *member = initializer->getMember();
      if (member == nullptr)
        member = initializer->getIndirectMember();
      address = address.plus(static_cast<int64_t>(context.getFieldOffset(member) / 8));
      type = member->getType();
    } else if (initializer->isBaseInitializer()) {
      if (initializer->isBaseVirtual())
        continue;
      const auto &layout = context.getASTRecordLayout(constructor.getParent());
      address = address.plus(layout.getBaseClassOffset(type->getAsCXXRecordDecl()).getQuantity());
    }
    initialize(address, type, initializer->getInit());
  }
}

/// Returns whether the call was given anything that it can write.
bool Interpreter::clobberArguments(const FunctionDecl *function, const Call &call, Origin origin) {
  bool writes = false;
  if (hasObject(function)) {
    const auto &method = cast<CXXMethodDecl>(*function);
    if (origin == Origin::Unknown)
      memory.clobberPointees(state, call.self);
    writes = !method.isConst();
    if (writes)
      memory.clobber(state, call.self, sizeOf(context.getCanonicalTagType(method.getParent())), origin);
  }
  for (const auto [index, argument] : llvm::enumerate(call.arguments)) {
    const Expr &expression = *call.expressions[index];
    const bool declared = function != nullptr && index < function->getNumParams();
    const bool byReference = expression.isGLValue();
    QualType type = byReference ? context.getLValueReferenceType(expression.getType()) : expression.getType();
    if (declared)
      type = function->getParamDecl(index)->getType();
    if (origin == Origin::Unknown && (byReference || expression.getType()->isRecordType()))
      memory.clobberPointees(state, argument);
    if (!isWritable(type) || argument.is(0))
      continue;
    writes = true;
    const auto *taken = dyn_cast<UnaryOperator>(expression.IgnoreParenCasts());
    int64_t size = HostMemory::kWhole;
    if (byReference)
      size = sizeOf(expression.getType());
    else if (taken != nullptr && taken->getOpcode() == UO_AddrOf &&
             !isa<ArraySubscriptExpr>(taken->getSubExpr()))
      size = sizeOf(taken->getSubExpr()->getType());
    memory.clobber(state, argument, size, origin);
  }
  return writes;
}

Term Interpreter::resultOfUnknown(const Expr &site, Origin origin) {
  const Term result = unknown(site, origin);
  if (site.isPRValue() && site.getType()->isSignedIntegerType() && result.range().lo == 0)
    failures.try_emplace(result.base);
  return result;
}

void Interpreter::callIfItLaunches(const Expr &argument, Term closure) {
  const FunctionDecl *lambda = lambdaIn(argument);
  if (lambda == nullptr || !graph.leadsToLaunch(lambda) || !shouldInline(*lambda))
    return;
  State before = state;
  enter(*lambda, &argument, closure, anyArguments(*lambda, Origin::Unknown));
  // It may as well not be called.
  if (HostMemory::Widened widened; state.alive)
    memory.widen(before, state, widened);
  state = std::move(before);
}

Term Interpreter::callUnknown(const FunctionDecl *function, const Call &call, Origin origin) {
  if (function != nullptr && !function->hasBody())
    for (const auto [argument, expression] : llvm::zip(call.arguments, call.expressions))
      callIfItLaunches(*expression, argument);
  if (mayUseStream(function, call.expressions))
    memory.clobber(state, lastLaunch, kSize.size(), Origin::Zero);
  const bool writes = clobberArguments(function, call, origin);
  if (const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(function);
      constructor != nullptr && !constructor->isCopyOrMoveConstructor() && !call.self.isConstant())
    ownObjects.insert(call.self.base);
  // Calls into the CUDA runtime are taken to succeed.
  if (isa<CXXConstructExpr>(call.site) || call.site.getType()->isVoidType() ||
      (function != nullptr && origin == Origin::Input && reportsSuccess(*function)))
    return {};
  // Two null pointers are not one object. No run makes such a call, but its guard may not have been followed.
  if (function == nullptr || writes || (hasObject(function) && call.self.isConstant()))
    return resultOfUnknown(call.site, origin);
  if (call.arguments.empty() && !hasObject(function)) {
    // rand() and clock() change; a project's own function with no argument describes its surroundings.
    if (context.getSourceManager().isInSystemHeader(function->getLocation()))
      return resultOfUnknown(call.site, origin);
    origin = origin == Origin::Input ? Origin::Machine : origin;
  }
  std::vector<int64_t> key{functionAddress(*function).base->id};
  const auto addToKey = [&](Term value) {
    key.insert(key.end(),
               {value.base ? int64_t{value.base->id} : -1, value.offset, memory.version(state, value)});
  };
  addToKey(call.self);
  for (const auto [argument, expression] : llvm::zip(call.arguments, call.expressions)) {
    if (expression->getType()->isFloatingType())
      return resultOfUnknown(call.site, origin);
    // What is computed from a value that is no free input is none either.
    if (origin == Origin::Input && expression->isPRValue() && expression->getType()->isIntegerType() &&
        argument.has(smt::kApproximate))
      origin = Origin::Environment;
    addToKey(argument);
  }
  const auto [entry, isNew] = pureResults.try_emplace(std::move(key));
  if (isNew)
    entry->second = resultOfUnknown(call.site, origin);
  if (hasObject(function) && ownObjects.contains(call.self.base))
    ownSizes.insert(entry->second.base);
  return entry->second;
}

} // namespace warpcheck::frontend::launch
