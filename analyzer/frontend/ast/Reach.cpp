#include "analyzer/frontend/ast/Reach.h"

#include "analyzer/frontend/ast/Places.h"
#include "analyzer/frontend/ast/Subjects.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::frontend {
namespace {

using namespace clang;

bool isBroken(QualType type) {
  if (type.isNull() || type->containsErrors())
    return true;
  const TagDecl *tag = type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsTagDecl();
  return tag && tag->isInvalidDecl();
}

bool isFlag(const Expr &expression) {
  const auto *name = dyn_cast<DeclRefExpr>(&expression);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  const QualType type = expression.getType();
  return (isa<SubstNonTypeTemplateParmExpr>(expression) || (variable && variable->isConstexpr())) &&
         (type->isBooleanType() || type->isEnumeralType());
}

bool changesAnIndex(const Stmt &statement) {
  const auto *binary = dyn_cast<BinaryOperator>(&statement);
  const auto *unary = dyn_cast<UnaryOperator>(&statement);
  const Expr *target = binary && binary->isAssignmentOp()         ? binary->getLHS()
                       : unary && unary->isIncrementDecrementOp() ? unary->getSubExpr()
                                                                  : nullptr;
  return target && isa<DeclRefExpr>(target->IgnoreParens()) &&
         (target->getType()->isIntegerType() || target->getType()->isPointerType());
}

/// Follows the code generator in what it leaves out: constant expressions, folded branches, dead statements.
class Summarizer {
public:
  Summarizer(const ASTContext &context, Summary &summary)
      : context(context), summary(summary), mayBeBroken(context.getDiagnostics().hasErrorOccurred()) {}

  void visitDefinition(const ValueDecl &decl) {
    check(decl.isInvalidDecl() || isBroken(decl.getType()), decl.getLocation());
    if (const auto *variable = dyn_cast<VarDecl>(&decl)) {
      visit(variable->getAnyInitializer());
      return;
    }
    const auto &function = cast<FunctionDecl>(decl);
    check(isBroken(function.getReturnType()) || writtenAs(function).isInvalidDecl(), decl.getLocation());
    for (const ParmVarDecl *parameter : function.parameters())
      visitLocal(*parameter);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&decl))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        visit(initializer->getInit());
    if (const auto *method = dyn_cast<CXXMethodDecl>(&decl))
      visitImplicitCalls(*method);
    visit(function.getBody());
  }

private:
  void check(bool broken, SourceLocation location) {
    if (!broken || !summary.error.empty())
      return;
    const report::Location place = placeOf(context.getSourceManager(), location);
    summary.error = "'" + summary.definition->getNameAsString() + "' does not compile (" +
                    llvm::sys::path::filename(place.file).str() + ":" + std::to_string(place.line) + ")";
  }

  /// A placeholder has some size, and shared addresses that rest on it would be wrong.
  void checkSize(QualType type, SourceLocation location) {
    const CXXRecordDecl *record =
        type.isNull() ? nullptr : type->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
    check(record && record->hasAttr<AnnotateAttr>() &&
              record->getAttr<AnnotateAttr>()->getAnnotation() == "warpcheck_open",
          location);
  }

  void use(const ValueDecl *decl) {
    if (decl && !decl->hasAttr<CUDAGlobalAttr>())
      summary.uses.push_back(decl);
  }

  void destroy(QualType type) {
    const CXXRecordDecl *record =
        type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (record && record->hasDefinition() && !record->hasTrivialDestructor())
      use(record->getDestructor());
  }

  void visitImplicitCalls(const CXXMethodDecl &method) {
    const CXXRecordDecl &record = *method.getParent();
    check(record.isInvalidDecl(), record.getLocation());
    if (method.isLambdaStaticInvoker() && !record.isGenericLambda())
      use(record.getLambdaCallOperator());
    if (isa<CXXConstructorDecl>(method) && record.isDynamicClass())
      for (const CXXMethodDecl *other : record.methods())
        if (other->isVirtual())
          use(other);
    if (!isa<CXXDestructorDecl>(method))
      return;
    for (const CXXBaseSpecifier &base : record.bases())
      destroy(base.getType());
    for (const FieldDecl *field : record.fields())
      destroy(field->getType());
  }

  void visitLocal(const VarDecl &variable) {
    check(mayBeBroken && (variable.isInvalidDecl() || isBroken(variable.getType())), variable.getLocation());
    summary.locals.push_back(&variable);
    destroy(variable.getType());
    if (const auto *decomposition = dyn_cast<DecompositionDecl>(&variable))
      for (const BindingDecl *binding : decomposition->flat_bindings())
        if (const VarDecl *holder = binding->getHoldingVar())
          visit(holder->getInit());
  }

  void visitName(const ValueDecl &decl, const Expr &where) {
    check(decl.isInvalidDecl() && !isa<FunctionDecl>(decl), where.getExprLoc());
    if (const auto *function = dyn_cast<FunctionDecl>(&decl)) {
      const StringRef name = function->getIdentifier() ? function->getName() : "";
      if (function->getBuiltinID() != 0 && (name.contains("sync") || name.starts_with("__nvvm_bar")))
        summary.sensitive.push_back(where.getExprLoc());
      use(function);
    } else if (const auto *variable = dyn_cast<VarDecl>(&decl); variable && variable->hasGlobalStorage()) {
      if (variable->hasAttr<CUDASharedAttr>()) {
        summary.sensitive.push_back(where.getExprLoc());
        checkSize(variable->getType(), where.getExprLoc());
      }
      use(variable);
    }
  }

  void noteSubject(const Expr &expression) {
    if (const Expr *subject = subjectOf(expression); subject && expression.getExprLoc().isFileID())
      summary.subjects.emplace_back(expression.getExprLoc(), subject);
    if (const auto *product = dyn_cast<BinaryOperator>(&expression);
        product && (product->getOpcode() == BO_Mul || product->getOpcode() == BO_Shl) &&
        product->getType()->isIntegerType() && product->getOperatorLoc().isFileID())
      summary.products.push_back(product);
  }

  void noteFlag(const Expr &expression) {
    if (Expr::EvalResult value; !expression.containsErrors() && !expression.isValueDependent() &&
                                isFlag(expression) && expression.EvaluateAsInt(value, context))
      summary.decisions.push_back((value.Val.getInt().getLimitedValue() << 32) +
                                  expression.getExprLoc().getRawEncoding());
  }

  void noteFlagsIn(const Stmt *constant) {
    if (const auto *expression = dyn_cast_or_null<Expr>(constant)) {
      noteFlag(*expression);
      for (const Stmt *child : expression->children())
        noteFlagsIn(child);
    }
  }

  void noteDecision(const Stmt &statement) {
    // A loop's own step moves nothing outside it.
    if (const auto *loop = dyn_cast<ForStmt>(&statement); loop && isa_and_nonnull<DeclStmt>(loop->getInit()))
      ownSteps.insert(loop->getInc());
    if (isa<ReturnStmt, ContinueStmt, BreakStmt>(statement) ||
        (changesAnIndex(statement) && !ownSteps.contains(&statement)))
      summary.decisions.push_back(statement.getBeginLoc().getRawEncoding());
    else if (const auto *expression = dyn_cast<Expr>(&statement))
      noteFlag(*expression);
  }

  void visitExpression(const Expr &expression) {
    if (mayBeBroken)
      check(expression.containsErrors() || isBroken(expression.getType()), expression.getExprLoc());
    noteSubject(expression);
    if (isa<ExplicitCastExpr>(expression) && expression.getType()->isPointerType())
      checkSize(expression.getType(), expression.getExprLoc());
    if (const auto *name = dyn_cast<DeclRefExpr>(&expression)) {
      if (!name->isNonOdrUse() || !name->getType()->isArithmeticType())
        visitName(*name->getDecl(), expression);
    } else if (const auto *member = dyn_cast<MemberExpr>(&expression)) {
      visitName(*member->getMemberDecl(), expression);
    } else if (const auto *construction = dyn_cast<CXXConstructExpr>(&expression)) {
      use(construction->getConstructor());
    } else if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(&expression)) {
      use(inherited->getConstructor());
    } else if (isa<CXXBindTemporaryExpr>(expression)) {
      destroy(expression.getType());
    } else if (const auto *allocation = dyn_cast<CXXNewExpr>(&expression)) {
      use(allocation->getOperatorNew());
    } else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(&expression)) {
      use(deletion->getOperatorDelete());
      destroy(deletion->getDestroyedType());
    } else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(&expression)) {
      visit(argument->getExpr());
    } else if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(&expression)) {
      visit(initializer->getExpr());
    } else if (const auto *list = dyn_cast<InitListExpr>(&expression)) {
      visit(list->getArrayFiller());
    } else if (const auto *loop = dyn_cast<ArrayInitLoopExpr>(&expression)) {
      visit(loop->getCommonExpr()->getSourceExpr());
    }
  }

  bool visitIf(const IfStmt &branch) {
    visit(branch.getInit());
    visit(branch.getConditionVariableDeclStmt());
    Expr::EvalResult folded;
    const Expr *condition = branch.getCond();
    if (condition && !condition->isValueDependent() && !condition->containsErrors() &&
        condition->EvaluateAsInt(folded, context))
      return visitArm(folded.Val.getInt() != 0 ? branch.getThen() : branch.getElse());
    visit(condition);
    const bool thenReturns = visitArm(branch.getThen());
    return visitArm(branch.getElse()) && thenReturns;
  }

  bool visitArm(const Stmt *arm) {
    if (arm)
      summary.branches.push_back(arm->getBeginLoc());
    return visit(arm);
  }

  bool visitBlock(const CompoundStmt &block) {
    bool returned = false;
    for (const Stmt *child : block.body())
      if (!returned || isa<SwitchCase, LabelStmt>(child))
        returned = visit(child);
    return returned;
  }

  void visitDeclarations(const DeclStmt &statement) {
    for (const Decl *decl : statement.decls())
      if (const auto *variable = dyn_cast<VarDecl>(decl)) {
        visitLocal(*variable);
        if (!variable->isConstexpr() || !variable->getType()->isArithmeticType())
          visit(variable->getInit());
        else if (!variable->getType()->isBooleanType())
          noteFlagsIn(variable->getInit());
      }
  }

  /// Returns whether control never goes on to the next statement.
  bool visit(const Stmt *statement) {
    if (!statement || isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement))
      return false;
    ++summary.size;
    noteDecision(*statement);
    if (const auto *branch = dyn_cast<IfStmt>(statement))
      return visitIf(*branch);
    if (const auto *block = dyn_cast<CompoundStmt>(statement))
      return visitBlock(*block);
    if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
      visitDeclarations(*declarations);
      return false;
    }
    if (const auto *expression = dyn_cast<Expr>(statement))
      visitExpression(*expression);
    else if (isa<AsmStmt>(statement))
      summary.sensitive.push_back(statement->getBeginLoc());
    else if (isa<ContinueStmt>(statement))
      summary.jumps.emplace_back(statement->getBeginLoc(), model::Jump::Continue);
    else if (isa<BreakStmt>(statement) && !inSwitch)
      summary.jumps.emplace_back(statement->getBeginLoc(), model::Jump::Break);
    const bool isLoop = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement);
    const llvm::SaveAndRestore nesting(inSwitch, isa<SwitchStmt>(statement) || (inSwitch && !isLoop));
    const auto *lambda = dyn_cast<LambdaExpr>(statement);
    for (const Stmt *child : statement->children())
      if (!lambda || isa_and_nonnull<Expr>(child))
        visit(child);
    return isa<ReturnStmt>(statement);
  }

  const ASTContext &context;
  Summary &summary;
  bool mayBeBroken;
  bool inSwitch = false;
  llvm::SmallPtrSet<const Stmt *, 8> ownSteps;
};

/// Null if there is none.
const ValueDecl *definitionOf(const ValueDecl &decl) {
  if (const auto *function = dyn_cast<FunctionDecl>(&decl))
    return function->getDefinition();
  return cast<VarDecl>(decl).getDefinition();
}

} // namespace

const Summary &Reach::summaryOf(const ValueDecl &decl) {
  const Summary *&known = summaries[&decl];
  if (known)
    return *known;
  if (const ValueDecl *definition = definitionOf(decl); definition && definition != &decl) {
    const Summary &summary = summaryOf(*definition);
    return *(summaries[&decl] = &summary);
  }
  Summary &summary = storage.emplace_back(Summary{.definition = &decl});
  known = &summary;

  Summarizer(context, summary).visitDefinition(decl);
  return summary;
}

std::vector<const Summary *> Reach::from(const ValueDecl &root) {
  llvm::SetVector<const Summary *, std::vector<const Summary *>> found;
  found.insert(&summaryOf(root));
  for (size_t next = 0; next < found.size(); ++next)
    for (const ValueDecl *used : found[next]->uses)
      found.insert(&summaryOf(*used));
  return found.takeVector();
}

std::string firstError(llvm::ArrayRef<const Summary *> summaries) {
  for (const Summary *summary : summaries)
    if (!summary->error.empty())
      return summary->error;
  return {};
}

} // namespace warpcheck::frontend
