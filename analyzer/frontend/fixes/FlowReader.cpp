#include "analyzer/frontend/fixes/FlowReader.h"

#include "analyzer/frontend/fixes/OwnFiles.h"
#include "analyzer/frontend/launch/CallGraph.h"
#include "analyzer/model/Hashes.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace warpcheck::frontend {

using namespace clang;
using Role = Use::Role;

namespace {

constexpr int64_t kHalfOfTheBits = 16;

/// Library functions that hand an argument on, and have 64-bit overloads.
struct Conduit {
  llvm::StringLiteral name;
  Role role;
  unsigned firstArgument;
  unsigned lastArgument;
};
constexpr std::array<Conduit, 6> kConduits{{{"min", Role::Clamped, 0, 1},
                                            {"max", Role::Clamped, 0, 1},
                                            {"__shfl_sync", Role::Copied, 1, 1},
                                            {"__shfl_up_sync", Role::Copied, 1, 1},
                                            {"__shfl_down_sync", Role::Copied, 1, 1},
                                            {"__shfl_xor_sync", Role::Copied, 1, 1}}};

const Expr &bare(const Expr &expression) {
  const Expr *inner = &expression;
  while (inner != inner->IgnoreImplicit()->IgnoreParens())
    inner = inner->IgnoreImplicit()->IgnoreParens();
  return *inner;
}

bool isMutableReference(QualType type) {
  return type->isLValueReferenceType() && !type.getNonReferenceType().isConstQualified();
}

bool isDeduced(QualType type) {
  return isa<SubstTemplateTypeParmType>(type.getNonReferenceType()) ||
         type->getContainedDeducedType() != nullptr;
}

bool isOverloaded(const CallExpr &call) {
  const Expr &callee = bare(*call.getCallee());
  if (const auto *member = dyn_cast<MemberExpr>(&callee))
    return member->hadMultipleCandidates();
  const auto *name = dyn_cast<DeclRefExpr>(&callee);
  return name != nullptr && name->hadMultipleCandidates();
}

class Reader {
public:
  Reader(ValueFlow &flow, OwnFiles &files)
      : flow(flow), files(files), sources(flow.context.getSourceManager()) {}

  /// An editor narrows the scope to the open file, and its headers count only as far as that calls them.
  void readUnit() {
    for (const Decl *root : flow.context.getTraversalScope())
      readDeclaration(*root);
    while (!callees.empty())
      readDeclaration(*callees.pop_back_val());
  }

private:
  void readDeclaration(const Decl &decl) {
    if (!isa<TranslationUnitDecl>(decl) && !files.contain(decl.getLocation()))
      return;
    if (const auto *function = dyn_cast<FunctionDecl>(&decl)) {
      readFunction(*function);
    } else if (const auto *pattern = dyn_cast<FunctionTemplateDecl>(&decl)) {
      for (const FunctionDecl *instance : pattern->specializations())
        if (const FunctionDecl *definition = instance->getDefinition())
          readDeclaration(*definition);
    } else if (const auto *family = dyn_cast<ClassTemplateDecl>(&decl)) {
      if (done.insert(family->getCanonicalDecl()).second)
        for (const Decl *instance : family->specializations())
          readDeclaration(*instance);
    } else if (const auto *field = dyn_cast<FieldDecl>(&decl)) {
      noteElementType(field->getType());
      holderFor(field);
    } else if (const auto *friendship = dyn_cast<FriendDecl>(&decl);
               friendship && friendship->getFriendDecl()) {
      readDeclaration(*friendship->getFriendDecl());
    } else if (const auto *scope = dyn_cast<DeclContext>(&decl);
               scope && !scope->isDependentContext() && done.insert(&decl).second) {
      for (const Decl *member : scope->decls())
        readDeclaration(*member);
    }
  }

  void readFunction(const FunctionDecl &definition) {
    if (!definition.doesThisDeclarationHaveABody() || definition.isDependentContext() ||
        definition.isDefaulted() || !done.insert(&definition).second)
      return;
    const FunctionDecl *outer = std::exchange(function, &definition);
    if (definition.hasAttr<CUDAGlobalAttr>())
      flow.kernels.push_back(&definition);
    for (const ParmVarDecl *parameter : definition.parameters())
      noteVariable(*parameter);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&definition))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        if (initializer->isWritten())
          readInitializer(initializer->getInit(), initializer->getMember());
    readStatement(definition.getBody(), nullptr);
    function = outer;
  }

  void noteElementType(QualType type) {
    if (type->isPointerType())
      for (const auto *alias = type->getPointeeType()->getAs<TypedefType>(); alias != nullptr;
           alias = alias->desugar()->getAs<TypedefType>())
        flow.elementAliases.insert(alias->getDecl()->getLocation());
  }

  void noteVariable(const VarDecl &variable) {
    flow.namesSeen.insert(sources.getSpellingLoc(variable.getLocation()));
    noteElementType(variable.getType());
    holderFor(&variable);
  }

  /// Null if no fix could change the type of `decl`.
  Holder holderFor(const Decl *decl) {
    const auto *holder = dyn_cast_or_null<DeclaratorDecl>(decl);
    if (const auto *callee = dyn_cast_or_null<FunctionDecl>(decl)) {
      holder = callee->getReturnType()->isReferenceType() || isa<CXXConversionDecl>(callee)
                   ? nullptr
                   : callee->getDefinition();
    } else if (const auto *variable = dyn_cast_or_null<VarDecl>(decl)) {
      if (!variable->isLocalVarDeclOrParm() || variable->hasExternalStorage() || variable->isImplicit())
        return nullptr;
    } else if (const auto *field = dyn_cast_or_null<FieldDecl>(decl);
               !field || field->isBitField() || field->getParent()->isUnion()) {
      return nullptr;
    }
    const unsigned width = holder != nullptr ? flow.widthOf(typeHeld(holder)) : 0;
    if (width < 32 || !files.contain(holder->getLocation()))
      return nullptr;
    return flow.holders.try_emplace({holder->getLocation(), width}, holder).first->second;
  }

  /// For an element of an array, that array.
  const Decl *declarationNamed(const Expr &expression) {
    if (const auto *name = dyn_cast<DeclRefExpr>(&expression)) {
      flow.namesSeen.insert(sources.getSpellingLoc(name->getLocation()));
      return name->getDecl();
    }
    if (const auto *member = dyn_cast<MemberExpr>(&expression))
      return member->getMemberDecl();
    const auto *element = dyn_cast<ArraySubscriptExpr>(&expression);
    if (element == nullptr || !bare(*element->getBase()).getType()->isArrayType())
      return nullptr;
    return declarationNamed(bare(*element->getBase()));
  }

  Holder holderNamed(const Expr &expression) {
    const Decl *named = declarationNamed(bare(expression));
    return isa_and_nonnull<FunctionDecl>(named) ? nullptr : holderFor(named);
  }

  void readStatement(const Stmt *statement, const Stmt *scope) {
    if (statement == nullptr)
      return;
    if (const auto *expression = dyn_cast<Expr>(statement)) {
      read(expression, {isa_and_nonnull<SwitchStmt>(scope) ? Role::Other
                        : isa_and_nonnull<AsmStmt>(scope)  ? roleOfUnknownUse(*expression)
                                                           : Role::Ignored});
    } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl *decl : declarations->decls()) {
        if (const auto *variable = dyn_cast<VarDecl>(decl))
          readVariable(*variable, {declarations, scope});
        else
          readDeclaration(*decl);
      }
    } else if (const auto *exit = dyn_cast<ReturnStmt>(statement)) {
      readStore(exit->getRetValue(), function->getReturnType(), holderFor(function), nullptr,
                isDeduced(function->getDeclaredReturnType()));
    } else {
      for (const Stmt *child : statement->children())
        readStatement(child, statement);
    }
  }

  void readVariable(const VarDecl &variable, ValueFlow::Declaration declaration) {
    noteVariable(variable);
    if (const Holder holder = holderFor(&variable); holder == &variable)
      flow.declarations.try_emplace(holder, declaration);
    readInitializer(variable.getInit(), &variable);
  }

  void readInitializer(const Expr *value, const ValueDecl *decl, bool inBraces = false) {
    if (value == nullptr)
      return;
    const auto *list = dyn_cast<InitListExpr>(&bare(*value));
    if (decl == nullptr) {
      read(value, {});
    } else if (list != nullptr && !list->getType()->isRecordType()) {
      for (const Expr *element : list->inits())
        readInitializer(element, decl, /*inBraces=*/true);
    } else {
      readStore(value, decl->getType(), holderFor(decl), nullptr,
                inBraces || decl->getType()->getContainedDeducedType() != nullptr);
    }
  }

  /// A constant reference that outlasts a call sees what its variable becomes, which one to a cast would not.
  bool staysBoundTo(const Expr *value, QualType declared, const Expr *user) {
    return value != nullptr && declared->isLValueReferenceType() && !isa_and_nonnull<CallExpr>(user) &&
           holderNamed(*value) != nullptr && !bare(*value).getType().isConstQualified() &&
           ASTContext::hasSameUnqualifiedType(bare(*value).getType(), declared.getNonReferenceType());
  }

  void readStore(const Expr *value, QualType declared, Holder holder, const Expr *user, bool typeMatters) {
    Use use{.user = user, .holder = holder, .typeMatters = typeMatters};
    if (isMutableReference(declared) || (holder != nullptr && staysBoundTo(value, declared, user)))
      use.role = holder != nullptr ? Role::Bound : Role::Pinned;
    else if (holder != nullptr)
      use.role = Role::Stored;
    else if (declared->isRealFloatingType() && !typeMatters)
      use.role = Role::Floated;
    else if (isa_and_nonnull<CallExpr, CXXConstructExpr>(user) && isDeduced(declared))
      use.role = Role::Deduced;
    read(value, use);
  }

  static Role roleOfUnknownUse(const Expr &slot) {
    return slot.isLValue() && !slot.getType().isConstQualified() ? Role::Pinned : Role::Other;
  }

  void read(const Expr *slot, Use use) {
    if (slot == nullptr)
      return;
    const Expr &expression = bare(*slot);
    // Beside an error, the arguments of a constructor stay a list that has no type.
    if (expression.getType().isNull()) {
      readOtherParts(expression);
      return;
    }
    if (flow.widthOf(expression.getType()) >= 32) {
      use.slot = slot;
      if (use.type.isNull())
        use.type = slot->getType();
      if (!record(expression, use))
        return;
    } else if (const EnumDecl *enumeration = expression.getType()->getAsEnumDecl()) {
      if (use.user != nullptr && enumeration->getNumPositiveBits() == 32)
        flow.takeFullEnums.insert(use.user);
    } else if (expression.getType()->isRealFloatingType()) {
      if (function != nullptr && function->isTemplateInstantiation())
        flow.floats.insert({expression.getBeginLoc(), expression.getEndLoc()});
    } else if (const Holder array = holderNamed(expression); array && expression.getType()->isArrayType()) {
      flow.escapingArrays.insert(array);
    }
    readParts(expression);
  }

  /// Returns false for a node that instantiations share, on its later visits.
  bool record(const Expr &expression, Use use) {
    const bool isOperand = use.role != Role::Other && use.role != Role::Pinned;
    if (isOperand && use.type->isRealFloatingType())
      use.role = Role::Floated;
    else if (isOperand && use.type->isBooleanType())
      use.role = Role::Ignored;
    if (!flow.uses.try_emplace(&expression, use).second)
      return false;
    const SourceLocation place = expression.getExprLoc();
    const unsigned line = sources.getPresumedLineNumber(sources.getExpansionLoc(place));
    flow.byLine[line].push_back(&expression);
    if (const unsigned own =
            place.isMacroID() ? sources.getPresumedLineNumber(sources.getFileLoc(place)) : line;
        own != line)
      flow.byLine[own].push_back(&expression);
    flow.bySpelling[sources.getSpellingLoc(rangeOf(expression).getBegin())].push_back(&expression);
    if (use.user != nullptr)
      flow.operands[use.user].push_back(&expression);
    if (use.holder != nullptr)
      flow.stores[use.holder].push_back(&expression);
    const auto *call = dyn_cast<CallExpr>(&expression);
    if (const Holder holder = call ? holderFor(call->getDirectCallee()) : holderNamed(expression)) {
      flow.holderRead[&expression] = holder;
      flow.reads[holder].push_back(&expression);
    }
    return true;
  }

  void readParts(const Expr &expression) {
    if (const auto *binary = dyn_cast<BinaryOperator>(&expression)) {
      readBinary(*binary);
    } else if (const auto *unary = dyn_cast<UnaryOperator>(&expression)) {
      read(unary->getSubExpr(), {.role = roleIn(*unary), .user = unary});
    } else if (const auto *choice = dyn_cast<ConditionalOperator>(&expression)) {
      read(choice->getCond(), {Role::Ignored});
      for (const Expr *arm : {choice->getTrueExpr(), choice->getFalseExpr()})
        read(arm, {.role = Role::Copied, .user = choice});
    } else if (const auto *written = dyn_cast<ExplicitCastExpr>(&expression)) {
      readCast(*written);
    } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(&expression)) {
      read(element->getIdx(), {Role::Address});
      if (const Expr &base = bare(*element->getBase()); base.getType()->isArrayType())
        readParts(base);
      else
        read(&base, {});
    } else if (const auto *call = dyn_cast<CallExpr>(&expression)) {
      readCall(*call);
    } else if (const auto *construction = dyn_cast<CXXConstructExpr>(&expression)) {
      readArguments(expression, construction->getConstructor(),
                    {construction->getArgs(), construction->getNumArgs()}, /*typeMatters=*/true);
    } else if (const auto *lambda = dyn_cast<LambdaExpr>(&expression)) {
      readLambda(*lambda);
    } else if (const auto *list = dyn_cast<InitListExpr>(&expression);
               list && isPlainStruct(list->getType())) {
      for (const auto [field, value] : llvm::zip(list->getType()->getAsRecordDecl()->fields(), list->inits()))
        readInitializer(value, field, /*inBraces=*/true);
    } else if (!isa<PseudoObjectExpr>(expression)) {
      readOtherParts(expression);
    }
  }

  void readOtherParts(const Expr &expression) {
    for (const Stmt *child : expression.children()) {
      if (const auto *part = dyn_cast_or_null<Expr>(child))
        read(part, {.role = isa<UnaryExprOrTypeTraitExpr>(expression) ? Role::Other : roleOfUnknownUse(*part),
                    .typeMatters = true});
      else
        readStatement(child, nullptr);
    }
  }

  static bool isPlainStruct(QualType type) {
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    return record != nullptr && !record->isUnion() && record->getNumBases() == 0;
  }

  static Role roleIn(const UnaryOperator &unary) {
    if (unary.isIncrementDecrementOp())
      return Role::Copied;
    if (unary.getOpcode() == UO_AddrOf)
      return Role::Pinned;
    if (unary.getOpcode() == UO_LNot)
      return Role::Ignored;
    // `~x` is `-1 - x`.
    return llvm::is_contained({UO_Minus, UO_Plus, UO_Not}, unary.getOpcode()) ? Role::Summed : Role::Other;
  }

  Role roleIn(const BinaryOperator &binary, bool isLeft) const {
    const auto other = [&] { return flow.constantOf(isLeft ? *binary.getRHS() : *binary.getLHS()); };
    if (binary.isComparisonOp())
      return Role::Compared;
    switch (binary.getOpcode()) {
    case BO_Add:
    case BO_Sub: return Role::Summed;
    case BO_Mul: return model::isHashFactor(other().value_or(0)) ? Role::Other : Role::Scaled;
    case BO_Or:
    case BO_Xor: return Role::Scaled;
    case BO_And: return static_cast<int32_t>(other().value_or(0)) < 0 ? Role::Aligned : Role::Other;
    case BO_Div: return isLeft ? Role::Divided : Role::Reduced;
    case BO_Rem: return Role::Reduced;
    case BO_Shl: return isLeft ? Role::Scaled : Role::Ignored;
    case BO_Shr:
      if (!isLeft)
        return Role::Ignored;
      return other().value_or(binary.getType()->isSignedIntegerType() ? 0 : kHalfOfTheBits) < kHalfOfTheBits
                 ? Role::Divided
                 : Role::HighBits;
    case BO_Comma: return isLeft ? Role::Ignored : Role::Copied;
    default: return binary.isLogicalOp() ? Role::Ignored : Role::Other;
    }
  }

  void readBinary(const BinaryOperator &binary) {
    if (binary.getType()->isPointerType() && !binary.isCommaOp()) {
      for (const Expr *operand : {binary.getLHS(), binary.getRHS()})
        read(operand, {Role::Address});
      return;
    }
    if (!binary.isAssignmentOp()) {
      read(binary.getLHS(), {.role = roleIn(binary, true), .user = &binary});
      read(binary.getRHS(), {.role = roleIn(binary, false), .user = &binary});
      return;
    }
    read(binary.getLHS(), {.role = Role::Copied, .user = &binary});
    Use use{.user = &binary, .holder = holderNamed(*binary.getLHS())};
    if (!llvm::is_contained({BO_Assign, BO_AddAssign, BO_SubAssign, BO_MulAssign, BO_OrAssign},
                            binary.getOpcode()))
      use.holder = nullptr;
    if (use.holder != nullptr) {
      use.role = Role::Stored;
      use.type = binary.getType();
    } else if (binary.getType()->isRealFloatingType()) {
      use.role = Role::Floated;
    }
    read(binary.getRHS(), use);
  }

  void readCast(const ExplicitCastExpr &written) {
    const QualType type = written.getType();
    Use use{.user = &written, .type = type};
    if (written.isGLValue())
      use.role = Role::Pinned;
    else if (type->isPointerType())
      use.role = Role::Address;
    else if (flow.widthOf(type) >= 32 || type->isRealFloatingType())
      use.role = Role::Copied;
    else if (type->isIntegerType() || type->isVoidType())
      use.role = Role::Ignored;
    read(written.getSubExpr(), use);
  }

  void readCall(const CallExpr &call) {
    read(call.getCallee(), {});
    if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(&call))
      read(launch->getConfig(), {});
    const FunctionDecl *callee = call.getDirectCallee();
    llvm::ArrayRef<const Expr *> arguments(call.getArgs(), call.getNumArgs());
    if (callee != nullptr && launch::launchApiOf(*callee) == launch::LaunchApi::Plain && !arguments.empty())
      if (const Decl *kernel = arguments.front()->IgnoreParenCasts()->getReferencedDeclOfCallee())
        flow.launchedUnchecked.insert(kernel->getCanonicalDecl());
    if (isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(callee))
      read(arguments.consume_front(), {});
    const auto *conduit = llvm::find_if(kConduits, [&](const Conduit &known) {
      return callee != nullptr && callee->getIdentifier() != nullptr && callee->getName() == known.name &&
             !files.contain(callee->getLocation()) && flow.widthOf(call.getType()) >= 32 &&
             arguments.size() > known.lastArgument;
    });
    if (conduit == kConduits.end()) {
      readArguments(call, callee, arguments, isOverloaded(call));
      return;
    }
    for (const auto [position, argument] : llvm::enumerate(arguments))
      read(argument, position < conduit->firstArgument || position > conduit->lastArgument
                         ? Use()
                         : Use{.role = conduit->role, .user = &call, .typeMatters = true});
  }

  void readArguments(const Expr &call, const FunctionDecl *callee, llvm::ArrayRef<const Expr *> arguments,
                     bool typeMatters) {
    const FunctionDecl *definition = callee != nullptr ? callee->getDefinition() : nullptr;
    if (definition != nullptr)
      callees.push_back(definition);
    for (const auto [position, argument] : llvm::enumerate(arguments)) {
      if (callee == nullptr || position >= callee->getNumParams()) {
        read(argument, {.role = roleOfUnknownUse(*argument), .typeMatters = true});
        continue;
      }
      const QualType type = callee->getParamDecl(position)->getType();
      readStore(argument, type, definition ? holderFor(definition->getParamDecl(position)) : nullptr, &call,
                typeMatters || isDeduced(type));
    }
  }

  void readLambda(const LambdaExpr &lambda) {
    for (const auto [capture, value] : llvm::zip(lambda.captures(), lambda.capture_inits())) {
      if (lambda.isInitCapture(&capture))
        readVariable(*cast<VarDecl>(capture.getCapturedVar()), {});
      else if (value != nullptr)
        declarationNamed(bare(*value));
    }
    if (const FunctionTemplateDecl *generic = lambda.getDependentCallOperator())
      readDeclaration(*generic);
    else
      readFunction(*lambda.getCallOperator());
  }

  ValueFlow &flow;
  OwnFiles &files;
  const SourceManager &sources;
  const FunctionDecl *function = nullptr;
  llvm::DenseSet<const Decl *> done;
  llvm::SmallVector<const FunctionDecl *> callees;
};

} // namespace

void readUnitInto(ValueFlow &flow, OwnFiles &files) { Reader(flow, files).readUnit(); }

} // namespace warpcheck::frontend
