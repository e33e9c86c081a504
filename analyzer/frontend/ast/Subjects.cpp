#include "analyzer/frontend/ast/Subjects.h"

#include "analyzer/frontend/ast/Places.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace warpcheck::frontend {
namespace {

using namespace clang;

constexpr size_t kLongestSubject = 48;

const Expr *asElement(const Expr *expression) {
  expression = expression->IgnoreParenImpCasts();
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  const bool isElement =
      isa<ArraySubscriptExpr, MemberExpr>(expression) || (unary && unary->getOpcode() == UO_Deref);
  return isElement && expression->isGLValue() ? expression : nullptr;
}

/// With several pointers among the arguments, any of them could be meant.
const Expr *subjectOfCall(const CallExpr &call) {
  if (const auto *method = dyn_cast<CXXMemberCallExpr>(&call))
    return method->getImplicitObjectArgument() ? asElement(method->getImplicitObjectArgument()) : nullptr;
  const auto refers = [](const Expr *argument) {
    return argument->isGLValue() || argument->getType()->isPointerType();
  };
  if (llvm::count_if(call.arguments(), refers) != 1)
    return nullptr;
  const Expr *argument = *llvm::find_if(call.arguments(), refers);
  if (argument->isGLValue())
    return asElement(argument);
  const auto *address = dyn_cast<UnaryOperator>(argument->IgnoreParenCasts());
  return address && address->getOpcode() == UO_AddrOf ? asElement(address->getSubExpr()) : nullptr;
}

} // namespace

const Expr *subjectOf(const Expr &expression) {
  if (const auto *cast = dyn_cast<ImplicitCastExpr>(&expression))
    return cast->getCastKind() == CK_LValueToRValue ? asElement(cast->getSubExpr()) : nullptr;
  if (const auto *binary = dyn_cast<BinaryOperator>(&expression))
    return binary->isAssignmentOp() ? asElement(binary->getLHS()) : nullptr;
  if (const auto *unary = dyn_cast<UnaryOperator>(&expression))
    return unary->isIncrementDecrementOp() ? asElement(unary->getSubExpr()) : nullptr;
  const auto *call = dyn_cast<CallExpr>(&expression);
  return call && !isa<CXXOperatorCallExpr>(call) ? subjectOfCall(*call) : nullptr;
}

void spellSubjects(const ASTContext &context, llvm::ArrayRef<const Summary *> needs, model::Kernel &kernel) {
  if (llvm::none_of(kernel.objects, model::isCarvedUp))
    return;
  const SourceManager &sources = context.getSourceManager();
  std::map<model::Location, const Expr *> subjects;
  for (const Summary *summary : needs)
    for (const auto &[where, subject] : summary->subjects) {
      subjects.try_emplace(placeOf(sources, where), subject);
      subjects.try_emplace(placeOf(sources, subject->getExprLoc()), subject);
    }
  for (model::Site &site : kernel.sites) {
    const model::SourceFile &file = kernel.files[site.file];
    const auto found = file.library ? subjects.end() : subjects.find({file.path, site.line, site.column});
    if (found == subjects.end())
      continue;
    const StringRef text = Lexer::getSourceText(
        CharSourceRange::getTokenRange(found->second->getSourceRange()), sources, context.getLangOpts());
    if (text.size() <= kLongestSubject && llvm::all_of(text, llvm::isPrint))
      site.subject = text;
  }
}

} // namespace warpcheck::frontend
