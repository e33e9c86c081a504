#include "analyzer/frontend/ast/WideTwins.h"

#include "analyzer/frontend/ast/Places.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>

namespace warpcheck::frontend {

using namespace clang;

namespace {

unsigned integerWidth(const ASTContext &context, const TemplateArgument &argument) {
  const bool isInteger =
      argument.getKind() == TemplateArgument::Type && argument.getAsType()->isIntegerType();
  return isInteger ? context.getIntWidth(argument.getAsType()) : 0;
}

bool hasWideOperatorAt(const ASTContext &context, const Stmt *statement, const report::Location &place) {
  if (const auto *binary = dyn_cast_or_null<BinaryOperator>(statement);
      binary != nullptr && binary->getType()->isIntegerType() &&
      context.getIntWidth(binary->getType()) == 64 &&
      placeOf(context.getSourceManager(), binary->getExprLoc()) == place)
    return true;
  return statement != nullptr && llvm::any_of(statement->children(), [&](const Stmt *child) {
           return hasWideOperatorAt(context, child, place);
         });
}

/// As `conditional_t<kLarge, int64_t, int>` does.
bool isWidenedByFlag(const FunctionDecl &kernel, const FunctionDecl &other, const report::Location &culprit) {
  const auto isAlikeOrFlag = [](const TemplateArgument &mine, const TemplateArgument &theirs) {
    return mine.structurallyEquals(theirs) ||
           (mine.getKind() == TemplateArgument::Integral && mine.getIntegralType()->isBooleanType());
  };
  return llvm::all_of_zip(kernel.getTemplateSpecializationArgs()->asArray(),
                          other.getTemplateSpecializationArgs()->asArray(), isAlikeOrFlag) &&
         hasWideOperatorAt(kernel.getASTContext(), other.getBody(), culprit);
}

/// As for a kernel that only calls its functor, of which `theirs` is another instantiation.
bool isWidenedInFunctor(const TemplateArgument &mine, const TemplateArgument &theirs,
                        const report::Location &culprit) {
  const auto instantiationOf = [](const TemplateArgument &argument) {
    return argument.getKind() == TemplateArgument::Type
               ? dyn_cast_or_null<ClassTemplateSpecializationDecl>(argument.getAsType()->getAsCXXRecordDecl())
               : nullptr;
  };
  const ClassTemplateSpecializationDecl *own = instantiationOf(mine);
  const ClassTemplateSpecializationDecl *other = instantiationOf(theirs);
  return own != nullptr && other != nullptr && own != other &&
         own->getSpecializedTemplate() == other->getSpecializedTemplate() &&
         llvm::any_of(other->methods(), [&](const CXXMethodDecl *method) {
           return hasWideOperatorAt(method->getASTContext(), method->getBody(), culprit);
         });
}

} // namespace

bool hasWideTwin(const FunctionDecl &kernel, const report::Location &culprit) {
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
      wider |= (integerWidth(context, mine) == 32 && integerWidth(context, theirs) == 64 &&
                !isElementType(position)) ||
               isWidenedInFunctor(mine, theirs, culprit);
    return wider || isWidenedByFlag(kernel, *other, culprit);
  });
}

} // namespace warpcheck::frontend
