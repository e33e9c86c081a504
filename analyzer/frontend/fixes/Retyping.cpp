#include "analyzer/frontend/fixes/Retyping.h"

#include "analyzer/frontend/fixes/Names.h"
#include "analyzer/frontend/fixes/Rewrite.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>

namespace warpcheck::frontend {

using namespace clang;

namespace {

class Retyper {
public:
  Retyper(const ValueFlow &flow, OwnFiles &files, const Widening &widening, Rewrite &rewrite)
      : flow(flow), files(files), sources(flow.context.getSourceManager()), widening(widening),
        rewrite(rewrite) {}

  void run() {
    for (const TypedefNameDecl *alias : widening.aliases)
      retypeAlias(*alias);
    for (const Holder holder : widening.holders) {
      judge(holder);
      if (!followsAlias(flow, files, widening, typeHeld(holder)) && !isDeduced(holder))
        rewrite.retype(holder, wideType(typeHeld(holder)->isUnsignedIntegerType()));
    }
  }

private:
  void retypeAlias(const TypedefNameDecl &alias) {
    const QualType old = alias.getUnderlyingType();
    const bool hasFixedWidth = StringRef(old.getAsString()).ends_with("uint32_t");
    rewrite.retype(alias.getTypeSourceInfo()->getTypeLoc(),
                   hasFixedWidth ? "uint64_t" : wideType(old->isUnsignedIntegerType()));
    if (!isUsedOnlyInSight(alias))
      rewrite.doubt("it changes all that is declared as '" + alias.getName() + "'");
  }

  bool isUsedOnlyInSight(const TypedefNameDecl &alias) const {
    const FileID file = sources.getFileID(sources.getExpansionLoc(alias.getLocation()));
    if (file != sources.getMainFileID())
      return false;
    llvm::DenseSet<SourceLocation> seen{alias.getLocation()};
    for (const Holder holder : widening.holders)
      if (const TypeLoc written = writtenTypeOf(holder))
        seen.insert(integerIn(written).getEndLoc());
    for (const Expr *expression : widening.expressions)
      if (const auto *written = dyn_cast<ExplicitCastExpr>(expression))
        seen.insert(integerIn(written->getTypeInfoAsWritten()->getTypeLoc()).getEndLoc());
    return llvm::all_of(
        spellingsOf(flow.context, alias.getName(), {alias.getLocation(), sources.getLocForEndOfFile(file)}),
        [&](SourceLocation place) { return seen.contains(place); });
  }

  /// Then the values that go into it are cast to the new type.
  bool isDeduced(Holder holder) const {
    const auto follows = [&](Holder other) { return llvm::is_contained(flow.deducedWith(other), holder); };
    if (isa<FunctionDecl>(holder) && llvm::any_of(widening.holders, follows))
      return true;
    if (isa<ParmVarDecl>(holder))
      return isa<SubstTemplateTypeParmType>(typeHeld(holder));
    return typeHeld(holder)->getContainedDeducedType() != nullptr || writtenTypeOf(holder).isNull() ||
           (isa<FunctionDecl>(holder) &&
            writtenTypeOf(holder).getType()->getContainedDeducedType() != nullptr);
  }

  void judge(Holder holder) {
    const std::string name = "'" + holder->getNameAsString() + "'";
    const auto *variable = dyn_cast<VarDecl>(holder);
    const auto *function = dyn_cast<FunctionDecl>(
        isa<ParmVarDecl>(holder) ? Decl::castFromDeclContext(holder->getDeclContext()) : holder);
    if (flow.escapingArrays.contains(holder))
      rewrite.refuse("the address of " + name + " is taken");
    if (const auto *method = dyn_cast_or_null<CXXMethodDecl>(function); method && method->isVirtual())
      rewrite.refuse("it would have to change a virtual function");
    if (function != nullptr && flow.launchedUnchecked.contains(function->getCanonicalDecl()))
      rewrite.refuse("a launch passes " + name + " by its address, so what it passes has to be widened too");
    if (function != nullptr && !isLambdaCallOperator(function))
      rewrite.doubt("it changes the signature of '" + function->getNameAsString() + "'");
    if (isa<FieldDecl>(holder) && typeHeld(holder)->getAs<SubstTemplateTypeParmType>() != nullptr &&
        !followsAlias(flow, files, widening, typeHeld(holder)))
      rewrite.refuse("the type of the field " + name + " is a template's argument");
    if (isa<FieldDecl>(holder) || (variable != nullptr && !variable->hasLocalStorage()))
      rewrite.doubt("it changes the size of " + name + " in memory");
    if (typeHeld(holder)->getAs<SubstTemplateTypeParmType>() != nullptr)
      rewrite.doubt("the type of " + name + " is a template's argument");
    if (variable != nullptr && hasUnseenUse(*variable))
      rewrite.doubt(name + " is also used in code that this build leaves out");
  }

  /// As under `#if`, in `decltype`, or in a branch that no instantiation takes.
  bool hasUnseenUse(const VarDecl &variable) const {
    const Stmt *scope = flow.declarations.lookup(&variable).scope;
    if (scope == nullptr)
      scope = Decl::castFromDeclContext(variable.getDeclContext())->getBody();
    return scope != nullptr &&
           llvm::any_of(
               spellingsOf(flow.context, variable.getName(), {variable.getLocation(), scope->getEndLoc()}),
               [&](SourceLocation place) { return !flow.namesSeen.contains(place); });
  }

  const ValueFlow &flow;
  OwnFiles &files;
  const SourceManager &sources;
  const Widening &widening;
  Rewrite &rewrite;
};

} // namespace

void retypeDeclarations(const ValueFlow &flow, OwnFiles &files, const Widening &widening, Rewrite &rewrite) {
  Retyper(flow, files, widening, rewrite).run();
}

bool followsAlias(const ValueFlow &flow, OwnFiles &files, const Widening &widening, QualType type) {
  const TypedefNameDecl *alias = widening.aliases.empty() ? nullptr : indexAliasOf(flow, files, type);
  return alias != nullptr && llvm::any_of(widening.aliases, [&](const TypedefNameDecl *changed) {
           return changed->getLocation() == alias->getLocation();
         });
}

} // namespace warpcheck::frontend
