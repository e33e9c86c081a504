#include "analyzer/frontend/ast/OverflowFixes.h"

#include "analyzer/frontend/ast/Places.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <set>

namespace warpcheck::frontend {

using namespace clang;

namespace {

constexpr llvm::StringRef kInMacro = "no fix is offered, since it would have to change a macro";
constexpr llvm::StringRef kTooInvolved = "no fix is offered: widen the offset by hand";

/// Follows the new 64-bit type up through expressions and on through variables.
class Widener {
public:
  Widener(const FunctionDecl &kernel, llvm::ArrayRef<const FunctionDecl *> functions)
      : kernel(kernel), context(kernel.getASTContext()), sources(context.getSourceManager()) {
    for (const FunctionDecl *function : functions)
      if (!sources.isInSystemHeader(function->getLocation()))
        index(*function);
  }

  void widen(const report::Culprit &culprit) {
    if (culprit.parameter) {
      widenVariable(*kernel.getParamDecl(*culprit.parameter));
      return;
    }
    bool found = false;
    for (const Expr *site : culprit.narrows ? conversions : operators) {
      const report::Location place = placeOf(sources, site->getExprLoc());
      if (place.line != culprit.location.line || place.file != culprit.location.file ||
          (!culprit.narrows && place.column != culprit.location.column))
        continue;
      found = true;
      if (culprit.narrows)
        propagate(*site);
      else
        widenOperator(cast<BinaryOperator>(*site));
    }
    if (!found)
      obstacle = kTooInvolved;
  }

  /// Both arguments of `min` and `max` need one type.
  void finish() {
    for (const CallExpr *call : clampCalls)
      for (const Expr *argument : call->arguments())
        if (!wide.contains(argument))
          castTo(*argument, "int64_t");
  }

  std::set<report::Edit> edits;
  bool safe = true;
  llvm::StringRef obstacle;

private:
  void index(const FunctionDecl &function) {
    for (llvm::SmallVector<const Stmt *> pending(function.getBody() ? 1 : 0, function.getBody());
         !pending.empty();) {
      const Stmt *node = pending.pop_back_val();
      if (const auto *reference = dyn_cast<DeclRefExpr>(node))
        references[reference->getDecl()].push_back(reference);
      else if (const auto *call = dyn_cast<CallExpr>(node); call && call->getDirectCallee())
        calls[call->getDirectCallee()->getCanonicalDecl()].push_back(call);
      else if (const auto *op = dyn_cast<BinaryOperator>(node); op && isNarrow(op->getType()))
        operators.push_back(op);
      else if (const auto *cast = dyn_cast<ImplicitCastExpr>(node);
               cast && isNarrow(cast->getType()) && isWide(cast->getSubExpr()->getType()))
        conversions.push_back(cast);
      else if (const auto *statement = dyn_cast<DeclStmt>(node))
        for (const Decl *declaration : statement->decls())
          declarations[declaration] = statement;
      else if (isa<ReturnStmt>(node))
        owners[node] = &function;
      // A lambda's body comes again as a function of its own.
      for (const Stmt *child : node->children())
        if (child != nullptr && (!isa<LambdaExpr>(node) || isa<Expr>(child)) &&
            parents.try_emplace(child, node).second)
          pending.push_back(child);
    }
  }

  bool isNarrow(QualType type) const { return type->isIntegerType() && context.getIntWidth(type) == 32; }
  bool isWide(QualType type) const { return type->isIntegerType() && context.getIntWidth(type) == 64; }

  std::optional<CharSourceRange> writtenRange(SourceRange range) {
    const CharSourceRange written =
        Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), sources, context.getLangOpts());
    if (written.isValid() && !sources.isInSystemHeader(written.getBegin()))
      return written;
    obstacle = kInMacro;
    return std::nullopt;
  }

  void replaceType(SourceRange type) {
    if (const auto range = writtenRange(type))
      edits.insert({placeOf(sources, range->getBegin()),
                    sources.getFileOffset(range->getEnd()) - sources.getFileOffset(range->getBegin()),
                    "int64_t"});
  }

  void castTo(const Expr &expression, llvm::StringRef type) {
    const auto range = writtenRange(expression.getSourceRange());
    if (!range)
      return;
    const bool enclosed =
        isa<ParenExpr>(expression.IgnoreImplicit()) && !expression.getBeginLoc().isMacroID();
    edits.insert(
        {placeOf(sources, range->getBegin()), 0, ("static_cast<" + type + (enclosed ? ">" : ">(")).str()});
    if (!enclosed)
      edits.insert({placeOf(sources, range->getEnd()), 0, ")"});
  }

  void widenOperator(const BinaryOperator &op) {
    if (wide.contains(&op))
      return;
    if (op.getOperatorLoc().isMacroID() && !sources.isMacroArgExpansion(op.getOperatorLoc()))
      obstacle = kInMacro;
    if (op.isCompoundAssignmentOp()) {
      widenTarget(op);
      return;
    }
    // The first operand of a chain of products, so that all of them follow.
    const Expr *operand = op.getLHS();
    for (const BinaryOperator *inner = nullptr;
         (inner = dyn_cast<BinaryOperator>(operand->IgnoreImpCasts())) && inner->getOpcode() == BO_Mul;)
      operand = inner->getLHS();
    castTo(*operand, "int64_t");
    propagate(*operand);
  }

  void widenTarget(const BinaryOperator &assignment) {
    const auto *target = dyn_cast<DeclRefExpr>(assignment.getLHS()->IgnoreParens());
    if (const auto *variable = target != nullptr ? dyn_cast<VarDecl>(target->getDecl()) : nullptr)
      widenVariable(*variable);
    else
      safe = false; // memory keeps its type
  }

  void widenVariable(const VarDecl &variable) {
    if (!isNarrow(variable.getType()) || !variable.hasLocalStorage() ||
        variable.getTypeSourceInfo() == nullptr) {
      safe &= !isNarrow(variable.getType().getNonReferenceType());
      return;
    }
    if (!widenedVariables.insert(&variable).second)
      return;
    replaceType(variable.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc().getSourceRange());
    if (isa<ParmVarDecl>(variable))
      safe = false; // other declarations, and pointers to the function, would have to follow
    if (const DeclStmt *statement = declarations.lookup(&variable)) {
      // They share the written type.
      for (const Decl *other : statement->decls()) {
        const auto *sibling = dyn_cast<VarDecl>(other);
        if (sibling == nullptr || !isNarrow(sibling->getType()))
          obstacle = kTooInvolved;
        else
          widenVariable(*sibling);
      }
    }
    for (const Expr *use : references.lookup(&variable))
      followUse(*use);
  }

  void followUse(const Expr &use) {
    const Stmt *parent = parents.lookup(&use);
    const auto *assignment = dyn_cast_or_null<BinaryOperator>(parent);
    const auto *unary = dyn_cast_or_null<UnaryOperator>(parent);
    const auto *read = dyn_cast_or_null<ImplicitCastExpr>(parent);
    if (read != nullptr && read->getCastKind() == CK_LValueToRValue)
      propagate(*read);
    else if (isa_and_nonnull<ParenExpr, ConditionalOperator>(parent))
      followUse(cast<Expr>(*parent));
    else if (!(assignment && assignment->isAssignmentOp()) && !(unary && unary->isIncrementDecrementOp()) &&
             !isa_and_nonnull<LambdaExpr>(parent))
      safe = false; // its address is taken
  }

  void propagate(const Expr &expression) {
    const Stmt *parent = parents.lookup(&expression);
    if (!wide.insert(&expression).second || parent == nullptr)
      return;
    if (const auto *statement = dyn_cast<DeclStmt>(parent)) {
      for (const Decl *declaration : statement->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration);
            variable && variable->getInit() == &expression)
          widenVariable(*variable);
    } else if (const FunctionDecl *function = owners.lookup(parent)) {
      widenResult(*function);
    } else if (const auto *call = dyn_cast<CallExpr>(parent)) {
      widenArgument(*call, expression);
    } else if (const auto *op = dyn_cast<BinaryOperator>(parent); op && op->isAssignmentOp()) {
      if (isNarrow(op->getType()))
        widenTarget(*op);
    } else if (isa<InitListExpr, CXXConstructExpr, AsmStmt, MaterializeTemporaryExpr>(parent)) {
      keepNarrow(expression);
      safe = false;
    } else if (const auto *outer = dyn_cast<Expr>(parent);
               outer && isNarrow(outer->getType()) && !isa<ArraySubscriptExpr>(outer)) {
      propagateInto(*outer);
    }
  }

  void propagateInto(const Expr &outer) {
    if (const auto *written = dyn_cast<ExplicitCastExpr>(&outer))
      replaceType(written->getTypeInfoAsWritten()->getTypeLoc().getUnqualifiedLoc().getSourceRange());
    propagate(outer);
  }

  void keepNarrow(const Expr &expression) {
    castTo(expression, expression.getType()->isSignedIntegerType() ? "int" : "unsigned");
  }

  void widenArgument(const CallExpr &call, const Expr &argument) {
    const FunctionDecl *callee = call.getDirectCallee();
    const bool clamps = callee != nullptr && callee->getIdentifier() != nullptr && call.getNumArgs() == 2 &&
                        (callee->getName() == "min" || callee->getName() == "max");
    if (clamps) {
      clampCalls.push_back(&call);
      {
        propagate(call);
        return;
      }
    }
    const FunctionDecl *definition = callee != nullptr ? callee->getDefinition() : nullptr;
    const size_t skipped = isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(callee) ? 1 : 0;
    const size_t position = llvm::find(call.arguments(), &argument) - call.arg_begin() - skipped;
    if (definition != nullptr && position < definition->getNumParams() &&
        !sources.isInSystemHeader(definition->getLocation())) {
      widenVariable(*definition->getParamDecl(position));
      return;
    }
    keepNarrow(argument);
    safe &= !call.getType()->isIntegerType();
  }

  void widenResult(const FunctionDecl &function) {
    if (!isNarrow(function.getReturnType()))
      return;
    safe = false; // other kernels may call it
    if (function.getReturnTypeSourceRange().isValid())
      replaceType(function.getReturnTypeSourceRange());
    for (const CallExpr *call : calls.lookup(function.getCanonicalDecl()))
      propagate(*call);
  }

  const FunctionDecl &kernel;
  const ASTContext &context;
  const SourceManager &sources;
  llvm::DenseMap<const Stmt *, const Stmt *> parents;
  llvm::DenseMap<const Stmt *, const FunctionDecl *> owners; ///< of return statements
  llvm::DenseMap<const Decl *, const DeclStmt *> declarations;
  llvm::DenseMap<const Decl *, llvm::SmallVector<const Expr *, 2>> references;
  llvm::DenseMap<const Decl *, llvm::SmallVector<const CallExpr *, 2>> calls;
  std::vector<const Expr *> operators;
  std::vector<const Expr *> conversions;
  std::vector<const CallExpr *> clampCalls;
  llvm::DenseSet<const Expr *> wide;
  llvm::DenseSet<const VarDecl *> widenedVariables;
};

unsigned integerWidth(const ASTContext &context, const TemplateArgument &argument) {
  const bool isInteger =
      argument.getKind() == TemplateArgument::Type && argument.getAsType()->isIntegerType();
  return isInteger ? context.getIntWidth(argument.getAsType()) : 0;
}

} // namespace

void addOverflowFix(const FunctionDecl &kernel, llvm::ArrayRef<const FunctionDecl *> functions,
                    report::Finding &finding) {
  Widener widener(kernel, functions);
  // Inner operators come last, and widening those often widens the rest.
  for (const report::Culprit &culprit : llvm::reverse(finding.culprits))
    widener.widen(culprit);
  widener.finish();
  if (widener.obstacle.empty() && !widener.edits.empty())
    finding.fixes.push_back(
        {"compute the offset in 64 bits", widener.safe, {widener.edits.begin(), widener.edits.end()}});
  else
    finding.notes.push_back(
        {finding.location, (widener.obstacle.empty() ? kTooInvolved : widener.obstacle).str()});
}

bool hasWideTwin(const FunctionDecl &kernel) {
  const FunctionTemplateDecl *pattern = kernel.getPrimaryTemplate();
  if (pattern == nullptr)
    return false;
  const ASTContext &context = kernel.getASTContext();
  // A parameter that is the type of a pointer's elements is no index type.
  const auto isElementType = [&](size_t position) {
    return llvm::any_of(pattern->getTemplatedDecl()->parameters(), [&](const ParmVarDecl *parameter) {
      const QualType pointee = parameter->getType()->getPointeeType();
      const auto *named = pointee.isNull() ? nullptr : pointee->getAs<TemplateTypeParmType>();
      return named != nullptr && named->getIndex() == position;
    });
  };
  return llvm::any_of(pattern->specializations(), [&](const FunctionDecl *other) {
    bool wider = false;
    for (const auto [position, mine, theirs] :
         llvm::enumerate(kernel.getTemplateSpecializationArgs()->asArray(),
                         other->getTemplateSpecializationArgs()->asArray()))
      wider |= integerWidth(context, mine) == 32 && integerWidth(context, theirs) == 64 &&
               !isElementType(position);
    return wider;
  });
}

} // namespace warpcheck::frontend
