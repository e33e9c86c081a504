#include "analyzer/frontend/ast/Subjects.h"

#include "analyzer/frontend/ast/Places.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>

#include <llvm/ADT/StringExtras.h>

#include <clang/AST/Attr.h>

namespace warpcheck::frontend {
namespace {

using namespace clang;

constexpr size_t kLongestSubject = 48;
constexpr unsigned kLongestDerivation = 16;

const Expr *asElement(const Expr *expression) {
  expression = expression->IgnoreParenImpCasts();
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  const bool isElement =
      isa<ArraySubscriptExpr, MemberExpr>(expression) || (unary && unary->getOpcode() == UO_Deref);
  return isElement && expression->isGLValue() ? expression : nullptr;
}

/// Whether the expression is a place in a `__shared__` variable or the address of one, by way of local
/// pointers too.
bool isInShared(const Expr *expression, unsigned depth = 0) {
  if (expression == nullptr || depth > kLongestDerivation)
    return false;
  expression = expression->IgnoreParenCasts();
  const auto from = [&](const Expr *operand) { return isInShared(operand, depth + 1); };
  if (const auto *name = dyn_cast<DeclRefExpr>(expression)) {
    const auto *variable = dyn_cast<VarDecl>(name->getDecl());
    return variable && (variable->hasAttr<CUDASharedAttr>() ||
                        (variable->getType()->isPointerOrReferenceType() && from(variable->getInit())));
  }
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression))
    return from(element->getBase());
  if (const auto *member = dyn_cast<MemberExpr>(expression))
    return from(member->getBase());
  if (const auto *unary = dyn_cast<UnaryOperator>(expression))
    return from(unary->getSubExpr());
  const auto *sum = dyn_cast<BinaryOperator>(expression);
  return sum && sum->isAdditiveOp() && sum->getType()->isPointerType() &&
         (from(sum->getLHS()) || from(sum->getRHS()));
}

/// Of several pointers among the arguments, the one that is in shared memory is meant. Of several such, any
/// could be.
const Expr *subjectOfCall(const CallExpr &call) {
  if (const auto *method = dyn_cast<CXXMemberCallExpr>(&call))
    return method->getImplicitObjectArgument() ? asElement(method->getImplicitObjectArgument()) : nullptr;
  // A filter range over Clang's iterator of arguments crashes when GCC builds it.
  llvm::SmallVector<const Expr *> pointers;
  for (const Expr *argument : call.arguments())
    if (argument->isGLValue() || argument->getType()->isPointerType())
      pointers.push_back(argument);
  if (pointers.size() > 1)
    llvm::erase_if(pointers, [](const Expr *argument) { return !isInShared(argument); });
  if (pointers.size() != 1)
    return nullptr;
  if (pointers.front()->isGLValue())
    return asElement(pointers.front());
  const auto *address = dyn_cast<UnaryOperator>(pointers.front()->IgnoreParenCasts());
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
  const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(&expression);
  return call && (!overloaded || overloaded->isAssignmentOp()) ? subjectOfCall(*call) : nullptr;
}

Subjects::ByPlace Subjects::gather(bool namesElements) const {
  const SourceManager &sources = context.getSourceManager();
  ByPlace subjects;
  for (const Summary *summary : needs) {
    for (const Expr *product : summary->products)
      subjects.try_emplace(placeOf(sources, product->getExprLoc()), product);
    for (const auto &[where, subject] :
         llvm::ArrayRef(summary->subjects).take_front(namesElements ? SIZE_MAX : 0)) {
      subjects.try_emplace(placeOf(sources, where), subject);
      subjects.try_emplace(placeOf(sources, subject->getExprLoc()), subject);
    }
  }
  return subjects;
}

void Subjects::spell(model::Kernel &kernel) {
  const bool namesElements = llvm::any_of(kernel.objects, model::isCarvedUp);
  std::optional<ByPlace> &known = namesElements ? productsAndElements : products;
  const ByPlace &subjects = known ? *known : known.emplace(gather(namesElements));
  const SourceManager &sources = context.getSourceManager();
  for (model::Site &site : kernel.sites) {
    const model::SourceFile &file = kernel.files[site.file];
    const auto found = file.library ? subjects.end() : subjects.find({file.path, site.line, site.column});
    if (found == subjects.end())
      continue;
    const StringRef text = Lexer::getSourceText(
        CharSourceRange::getTokenRange(found->second->getSourceRange()), sources, context.getLangOpts());
    if (text.size() <= kLongestSubject && llvm::all_of(text, llvm::isPrint))
      site.subject = text;
    site.subjectIsShared = isInShared(found->second);
  }
}

} // namespace warpcheck::frontend
