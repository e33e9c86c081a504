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

/// A parameter that is the type of a pointer's elements is no index type.
bool isElementType(size_t position, llvm::ArrayRef<const ValueDecl *> values) {
  return llvm::any_of(values, [&](const ValueDecl *value) {
    const QualType pointee = value->getType()->getPointeeType();
    const auto *named = pointee.isNull() ? nullptr : pointee->getAs<TemplateTypeParmType>();
    return named != nullptr && named->getIndex() == position;
  });
}

bool widens(const ASTContext &context, const TemplateArgument &mine, const TemplateArgument &theirs) {
  return integerWidth(context, mine) == 32 && integerWidth(context, theirs) == 64;
}

llvm::SmallVector<const ValueDecl *> inputsOf(const CXXRecordDecl &functor) {
  llvm::SmallVector<const ValueDecl *> inputs(functor.fields());
  for (const CXXMethodDecl *method : functor.methods())
    llvm::append_range(inputs, method->parameters());
  return inputs;
}

/// As for a kernel that only calls its functor, of which `theirs` differs in nothing but the index type.
bool isWidenedInFunctor(const TemplateArgument &mine, const TemplateArgument &theirs,
                        const report::Location &culprit) {
  const auto instantiationOf = [](const TemplateArgument &argument) {
    return argument.getKind() == TemplateArgument::Type
               ? dyn_cast_or_null<ClassTemplateSpecializationDecl>(argument.getAsType()->getAsCXXRecordDecl())
               : nullptr;
  };
  const ClassTemplateSpecializationDecl *own = instantiationOf(mine);
  const ClassTemplateSpecializationDecl *other = instantiationOf(theirs);
  if (own == nullptr || other == nullptr || own == other ||
      own->getSpecializedTemplate() != other->getSpecializedTemplate())
    return false;
  const ASTContext &context = own->getASTContext();
  const auto inputs = inputsOf(*own->getSpecializedTemplate()->getTemplatedDecl());
  for (const auto [position, narrow, wide] :
       llvm::enumerate(own->getTemplateArgs().asArray(), other->getTemplateArgs().asArray()))
    if (!narrow.structurallyEquals(wide) &&
        (!widens(context, narrow, wide) || isElementType(position, inputs)))
      return false;
  return llvm::any_of(other->methods(), [&](const CXXMethodDecl *method) {
    return hasWideOperatorAt(context, method->getBody(), culprit);
  });
}

} // namespace

bool hasWideTwin(const FunctionDecl &kernel, const report::Location &culprit) {
  const FunctionTemplateDecl *pattern = kernel.getPrimaryTemplate();
  if (pattern == nullptr)
    return false;
  const llvm::SmallVector<const ValueDecl *> inputs(pattern->getTemplatedDecl()->parameters());
  return llvm::any_of(pattern->specializations(), [&](const FunctionDecl *other) {
    bool wider = false;
    for (const auto [position, mine, theirs] :
         llvm::enumerate(kernel.getTemplateSpecializationArgs()->asArray(),
                         other->getTemplateSpecializationArgs()->asArray()))
      wider |= (widens(kernel.getASTContext(), mine, theirs) && !isElementType(position, inputs)) ||
               isWidenedInFunctor(mine, theirs, culprit);
    return wider || isWidenedByFlag(kernel, *other, culprit);
  });
}

} // namespace warpcheck::frontend
