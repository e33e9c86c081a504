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

/// By where each is declared, for the parameters, local variables and local types.
llvm::DenseMap<SourceLocation, unsigned> integerWidthsIn(const FunctionDecl &function) {
  llvm::DenseMap<SourceLocation, unsigned> widths;
  for (const Decl *local : function.decls()) {
    const auto *alias = dyn_cast<TypedefNameDecl>(local);
    const auto *variable = dyn_cast<VarDecl>(local);
    const QualType type = alias ? alias->getUnderlyingType() : variable ? variable->getType() : QualType();
    if (!type.isNull() && type->isIntegerType())
      widths[local->getLocation()] = function.getASTContext().getIntWidth(type);
  }
  return widths;
}

/// As `conditional_t<kLarge, int64_t, int>` does.
bool isWidenedByFlag(const FunctionDecl &kernel, const FunctionDecl &other) {
  const auto isAlikeOrFlag = [](const TemplateArgument &mine, const TemplateArgument &theirs) {
    return mine.structurallyEquals(theirs) ||
           (mine.getKind() == TemplateArgument::Integral && mine.getIntegralType()->isBooleanType());
  };
  if (!llvm::all_of_zip(kernel.getTemplateSpecializationArgs()->asArray(),
                        other.getTemplateSpecializationArgs()->asArray(), isAlikeOrFlag))
    return false;
  const auto theirs = integerWidthsIn(other);
  return llvm::any_of(integerWidthsIn(kernel),
                      [&](const auto &mine) { return mine.second == 32 && theirs.lookup(mine.first) == 64; });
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
    return wider || isWidenedByFlag(kernel, *other);
  });
}

} // namespace warpcheck::frontend
