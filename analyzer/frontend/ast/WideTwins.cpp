#include "analyzer/frontend/ast/WideTwins.h"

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

} // namespace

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
