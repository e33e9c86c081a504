#include "analyzer/frontend/launch/CallGraph.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringSwitch.h>

namespace warpcheck::frontend::launch {

using namespace clang;

namespace {

const FunctionDecl *hostDefinition(const FunctionDecl *function) {
  const FunctionDecl *definition = nullptr;
  if (function == nullptr || !function->hasBody(definition) || definition->isDependentContext() ||
      definition->hasAttr<CUDAGlobalAttr>())
    return nullptr;
  return definition->hasAttr<CUDADeviceAttr>() && !definition->hasAttr<CUDAHostAttr>() ? nullptr : definition;
}

bool isLaunch(const Stmt &statement) {
  const auto *call = dyn_cast<CallExpr>(&statement);
  return call != nullptr &&
         (isa<CUDAKernelCallExpr>(call) ||
          (call->getDirectCallee() != nullptr && launchApiOf(*call->getDirectCallee()) != LaunchApi::None));
}

/// A method of both passes that takes a kernel and its arguments, in a class that holds a grid and a block.
bool isLauncherMethod(const FunctionDecl &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  if (method == nullptr || method->isStatic() || method->param_empty() || !method->hasAttr<CUDADeviceAttr>())
    return false;
  const QualType first = method->getParamDecl(0)->getType();
  const auto *kernel =
      first->isFunctionPointerType() ? first->getPointeeType()->getAs<FunctionProtoType>() : nullptr;
  return kernel != nullptr && kernel->getReturnType()->isVoidType() &&
         kernel->getNumParams() + 1 == method->getNumParams() && shapeFieldsOf(*method).size() == 2;
}

const FunctionDecl *functionNamedBy(const Stmt &statement) {
  if (const auto *reference = dyn_cast<DeclRefExpr>(&statement))
    return dyn_cast<FunctionDecl>(reference->getDecl());
  if (const auto *member = dyn_cast<MemberExpr>(&statement))
    return dyn_cast<FunctionDecl>(member->getMemberDecl());
  if (const auto *construction = dyn_cast<CXXConstructExpr>(&statement))
    return construction->getConstructor();
  return nullptr;
}

const VarDecl *staticVariableNamedBy(const Stmt *statement) {
  const auto *reference = dyn_cast<DeclRefExpr>(statement);
  const auto *variable = reference != nullptr ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  return variable != nullptr && variable->hasGlobalStorage() ? variable->getCanonicalDecl() : nullptr;
}

/// The member or the static variable that `place` is.
const Decl *storageNamedBy(const Expr &place) {
  const auto *member = dyn_cast<MemberExpr>(place.IgnoreParenCasts());
  return member ? static_cast<const Decl *>(member->getMemberDecl())
                : staticVariableNamedBy(place.IgnoreParenCasts());
}

bool startsWith(const NamedDecl *declaration, llvm::StringRef start) {
  return declaration != nullptr && declaration->getIdentifier() != nullptr &&
         declaration->getName().starts_with(start);
}

bool isProcessorCount(const Expr &place) {
  return startsWith(dyn_cast_or_null<NamedDecl>(storageNamedBy(place)), "multiProcessorCount");
}

/// Where this statement puts a count of processors or of resident blocks, if it does.
const Expr *machineCountSetBy(const Stmt &statement) {
  if (const auto *assignment = dyn_cast<BinaryOperator>(&statement);
      assignment && assignment->getOpcode() == BO_Assign)
    return isProcessorCount(*assignment->getRHS()) ? assignment->getLHS() : nullptr;
  const auto *call = dyn_cast<CallExpr>(&statement);
  if (call == nullptr || call->getNumArgs() < 2)
    return nullptr;
  const auto *attribute = dyn_cast<DeclRefExpr>(call->getArg(1)->IgnoreParenCasts());
  const auto *address = dyn_cast<UnaryOperator>(call->getArg(0)->IgnoreParenCasts());
  const bool counts = startsWith(call->getDirectCallee(), "cudaOccupancyMaxActiveBlocksPerMultiprocessor") ||
                      (attribute && startsWith(attribute->getDecl(), "cudaDevAttrMultiProcessorCount"));
  return counts && address && address->getOpcode() == UO_AddrOf ? address->getSubExpr() : nullptr;
}

bool isCallableFromOutside(const FunctionDecl &function, const SourceManager &sources) {
  const SourceLocation place = sources.getExpansionLoc(function.getLocation());
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  if (function.param_empty() || sources.isInSystemHeader(place) ||
      (method && (method->getAccess() != AS_public || method->getParent()->isLocalClass() ||
                  method->getParent()->isLambda())))
    return false;
  const bool needsDefinition =
      function.isInlined() || function.getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
  return needsDefinition ? !sources.isInMainFile(place) : function.isExternallyVisible();
}

/// Visits parents before children. A lambda's body is a function of its own.
void forEachNode(const Stmt *root, llvm::function_ref<void(const Stmt &)> visit) {
  llvm::SmallVector<const Stmt *, 32> pending{root};
  while (!pending.empty()) {
    const Stmt *statement = pending.pop_back_val();
    if (statement == nullptr)
      continue;
    visit(*statement);
    if (const auto *lambda = dyn_cast<LambdaExpr>(statement))
      llvm::append_range(pending, lambda->capture_inits());
    else
      llvm::append_range(pending, statement->children());
  }
}

} // namespace

LaunchApi launchApiOf(const FunctionDecl &function) {
  if (function.getIdentifier() == nullptr || !function.getName().starts_with("cuda") ||
      !function.getDeclContext()->getRedeclContext()->isTranslationUnit())
    return LaunchApi::None;
  llvm::StringRef name = function.getName();
  name.consume_back("_ptsz");
  return llvm::StringSwitch<LaunchApi>(name)
      .Cases({"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}, LaunchApi::Plain)
      .Case("cudaLaunchKernelExC", LaunchApi::Config)
      .Case("cudaLaunchKernelEx", LaunchApi::ConfigVariadic)
      .Case("cudaGraphAddKernelNode", LaunchApi::GraphNode)
      .Default(LaunchApi::None);
}

bool encodesTensorMap(const CallExpr &call) {
  constexpr unsigned kArguments = 12;
  if (call.getNumArgs() != kArguments ||
      (call.getDirectCallee() != nullptr && call.getDirectCallee()->hasBody()))
    return false;
  const EnumDecl *elements = call.getArg(1)->getType()->getAsEnumDecl();
  return elements != nullptr && elements->getName() == "CUtensorMapDataType_enum" &&
         call.getArg(0)->getType()->isPointerType() && call.getArg(7)->getType()->isPointerType() &&
         call.getArg(8)->getType()->isEnumeralType();
}

const FunctionDecl *lambdaIn(const Expr &value) {
  const CXXRecordDecl *closure = value.getType().isNull() ? nullptr : value.getType()->getAsCXXRecordDecl();
  return closure && closure->isLambda() ? hostDefinition(closure->getLambdaCallOperator()) : nullptr;
}

llvm::SmallVector<const FieldDecl *, 2> shapeFieldsOf(const CXXMethodDecl &method) {
  llvm::SmallVector<const FieldDecl *, 2> shapes;
  for (const FieldDecl *field : method.getParent()->fields())
    if (const RecordDecl *type = field->getType()->getAsRecordDecl(); type && type->getName() == "dim3")
      shapes.push_back(field);
  return shapes;
}

CallGraph::CallGraph(const ASTContext &context, LibraryTest isLibrary) : context(context) {
  // An editor narrows this scope to the open file, which spares loading every declaration of its headers.
  for (const Decl *root : context.getTraversalScope())
    if (!context.getSourceManager().isInSystemHeader(root->getLocation()))
      collect(*root);
  // Scanning appends the functions that it meets.
  for (size_t next = 0; next < order.size();) {
    const FunctionDecl *function = order[next++];
    scan(function, function->getBody());
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        scan(function, initializer->getInit());
  }
  addCallers(launching);
  addCallers(encoding);
  // An installed library's own kernels are not the user's to repair.
  for (const FunctionDecl *function : order)
    if (!launching.contains(function) && isLauncherMethod(*function) &&
        !(isLibrary && isLibrary(function->getLocation())))
      hiding.insert(function);
  launching.insert_range(hiding);
  addCallers(launching);
}

void CallGraph::addCallers(llvm::DenseSet<const FunctionDecl *> &functions) {
  llvm::SmallVector<const FunctionDecl *> pending(functions.begin(), functions.end());
  while (!pending.empty())
    for (const FunctionDecl *user : nodes[pending.pop_back_val()].users)
      if (functions.insert(user).second)
        pending.push_back(user);
}

void CallGraph::collect(const DeclContext &scope) {
  for (const Decl *declaration : scope.decls())
    if (!context.getSourceManager().isInSystemHeader(declaration->getLocation()))
      collect(*declaration);
}

void CallGraph::collect(const Decl &declaration) {
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration)) {
    hasMain |= function->isMain();
    add(hostDefinition(function));
  } else if (const auto *functions = dyn_cast<FunctionTemplateDecl>(&declaration)) {
    for (const FunctionDecl *instance : functions->specializations())
      add(hostDefinition(instance));
  } else if (const auto *classes = dyn_cast<ClassTemplateDecl>(&declaration)) {
    if (classes->isCanonicalDecl() && classes->getFriendObjectKind() == Decl::FOK_None)
      for (const ClassTemplateSpecializationDecl *instance : classes->specializations())
        collect(static_cast<const DeclContext &>(*instance));
  } else if (const auto *variable = dyn_cast<VarDecl>(&declaration)) {
    if (variable->hasInit() && !variable->isTemplated() && !variable->getType()->isArithmeticType())
      scan(nullptr, variable->getInit());
  } else if (isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declaration)) {
    const auto *scope = cast<DeclContext>(&declaration);
    if (!scope->isDependentContext())
      collect(*scope);
  }
}

void CallGraph::add(const FunctionDecl *function) {
  if (function != nullptr && nodes.try_emplace(function).second)
    order.push_back(function);
}

void CallGraph::link(const FunctionDecl *user, const FunctionDecl *named, bool called) {
  const FunctionDecl *definition = hostDefinition(named);
  if (definition == nullptr || definition == user || launchApiOf(*named) != LaunchApi::None)
    return;
  add(definition);
  Node &node = nodes[definition];
  const auto *method = dyn_cast<CXXMethodDecl>(definition);
  node.escapes |= !called || (method != nullptr && method->isVirtual());
  if (user != nullptr && (node.users.empty() || node.users.back() != user))
    node.users.push_back(user);
  // A lambda that becomes a function pointer is called through a function that has no body of its own.
  if (const auto *conversion = dyn_cast<CXXConversionDecl>(named);
      conversion && conversion->getParent()->isLambda())
    link(user, conversion->getParent()->getLambdaCallOperator(), false);
}

/// A function that is handed another, such as a timing harness, is taken to call it.
void CallGraph::linkCallbacks(const CallExpr &call) {
  for (const Expr *argument : call.arguments()) {
    const auto *callback = dyn_cast_or_null<FunctionDecl>(argument->getReferencedDeclOfCallee());
    const FunctionDecl *receiver = callback != nullptr ? hostDefinition(call.getDirectCallee()) : nullptr;
    if (receiver != nullptr && launchApiOf(*receiver) == LaunchApi::None) {
      add(receiver);
      link(receiver, callback, false);
    }
  }
}

/// A function that is out of sight is taken to call the lambdas that it is handed.
void CallGraph::linkLambdas(const FunctionDecl *user, const Stmt &statement) {
  const auto *call = dyn_cast<CallExpr>(&statement);
  if (!isa<RecoveryExpr>(statement) &&
      (!call || isLaunch(statement) || !call->getDirectCallee() || call->getDirectCallee()->hasBody()))
    return;
  for (const Stmt *part : statement.children())
    if (const auto *argument = dyn_cast_or_null<Expr>(part); argument && lambdaIn(*argument))
      link(user, lambdaIn(*argument), true);
}

void CallGraph::scan(const FunctionDecl *user, const Stmt *body) {
  llvm::SmallPtrSet<const Stmt *, 16> callees;
  unsigned size = 0;
  forEachNode(body, [&](const Stmt &statement) {
    ++size;
    if (const auto *site = dyn_cast<CUDAKernelCallExpr>(&statement))
      chevronSites.emplace_back(site, user);
    if (const auto *jump = dyn_cast<GotoStmt>(&statement);
        jump && context.getSourceManager().isBeforeInTranslationUnit(jump->getLabel()->getLocation(),
                                                                     jump->getGotoLoc()))
      loopLabels.insert(jump->getLabel()->getStmt());
    linkLambdas(user, statement);
    if (const Expr *count = machineCountSetBy(statement))
      machineCounts.insert(storageNamedBy(*count));
    if (user != nullptr && isLaunch(statement))
      launching.insert(user);
    if (const auto *call = dyn_cast<CallExpr>(&statement)) {
      callees.insert(call->getCallee()->IgnoreParenImpCasts());
      linkCallbacks(*call);
      if (user != nullptr && encodesTensorMap(*call))
        encoding.insert(user);
    } else if (const FunctionDecl *named = functionNamedBy(statement)) {
      link(user, named, isa<CXXConstructExpr>(statement) || callees.contains(&statement));
    } else if (const VarDecl *variable = staticVariableNamedBy(&statement)) {
      ++writes[variable];
    } else if (const auto *cast = dyn_cast<ImplicitCastExpr>(&statement);
               cast && cast->getCastKind() == CK_LValueToRValue) {
      if (const VarDecl *read = staticVariableNamedBy(cast->getSubExpr()->IgnoreParens()))
        --writes[read];
    }
  });
  if (user != nullptr)
    nodes[user].size += size;
}

bool CallGraph::leadsToLaunch(const Stmt *statement) const {
  bool found = false;
  forEachNode(statement, [&](const Stmt &node) {
    found = found || isLaunch(node) ||
            (isa<LambdaExpr>(node) && launching.contains(lambdaIn(cast<Expr>(node)))) ||
            launching.contains(hostDefinition(functionNamedBy(node)));
  });
  return found;
}

std::vector<const Expr *> CallGraph::guardsOfLaunches(const FunctionDecl &function) const {
  std::vector<const Expr *> guards;
  forEachNode(function.getBody(), [&](const Stmt &node) {
    if (const auto *choice = dyn_cast<IfStmt>(&node);
        choice && choice->getCond() && (leadsToLaunch(choice->getThen()) || leadsToLaunch(choice->getElse())))
      guards.push_back(choice->getCond());
  });
  return guards;
}

bool CallGraph::holdsMachineCount(const Expr &place) const {
  const Decl *storage = storageNamedBy(place);
  return isProcessorCount(place) || (storage != nullptr && machineCounts.contains(storage));
}

unsigned CallGraph::sizeOf(const FunctionDecl *function) const {
  const auto found = nodes.find(function);
  return found == nodes.end() ? 0 : found->second.size;
}

bool CallGraph::isNeverWritten(const VarDecl &variable) const {
  return writes.lookup(variable.getCanonicalDecl()) == 0 &&
         (hasMain || variable.isStaticLocal() || !variable.isExternallyVisible());
}

std::vector<const FunctionDecl *> CallGraph::entries() const {
  std::vector<const FunctionDecl *> result;
  for (const FunctionDecl *function : order)
    if (launching.contains(function) && nodes.at(function).users.empty())
      result.push_back(function);
  return result;
}

std::vector<const FunctionDecl *> CallGraph::exported() const {
  const SourceManager &sources = context.getSourceManager();
  // One that only headers name is a step of their dispatch, which picks its arguments to suit its parameters.
  const auto isInnerTemplate = [&](const FunctionDecl *function) {
    return function->getTemplateSpecializationKind() == TSK_ImplicitInstantiation &&
           llvm::none_of(nodes.at(function).users, [&](const FunctionDecl *user) {
             return sources.isInMainFile(sources.getExpansionLoc(user->getLocation()));
           });
  };
  std::vector<const FunctionDecl *> result;
  for (const FunctionDecl *function : order)
    if (launching.contains(function) && isCallableFromOutside(*function, sources) &&
        !isInnerTemplate(function))
      result.push_back(function);
  return result;
}

std::vector<const FunctionDecl *> CallGraph::indirectEntries() const {
  std::vector<const FunctionDecl *> result;
  for (const FunctionDecl *function : order)
    if (launching.contains(function) && nodes.at(function).escapes)
      result.push_back(function);
  return result;
}

} // namespace warpcheck::frontend::launch
