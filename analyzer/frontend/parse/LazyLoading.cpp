#include "analyzer/frontend/parse/LazyLoading.h"

#include "analyzer/frontend/ast/Libraries.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::frontend {
namespace {

/// Clang can list a precompiled header's declarations only by loading them all. So each header with code of
/// the user's declares a list of that code, under a numbered name. A pack is the one declaration that can.
clang::IdentifierInfo &nameOfList(clang::ASTContext &context, size_t number) {
  return context.Idents.get("__warpcheck_own_code" + std::to_string(number));
}

std::vector<const clang::UsingPackDecl *> precompiledLists(clang::ASTContext &context) {
  std::vector<const clang::UsingPackDecl *> lists;
  while (const auto *list = context.getTranslationUnitDecl()
                                ->lookup(&nameOfList(context, lists.size()))
                                .find_first<clang::UsingPackDecl>())
    lists.push_back(list);
  return lists;
}

void addOwnCode(const clang::DeclContext &scope, Libraries &libraries, std::vector<clang::NamedDecl *> &own) {
  for (clang::Decl *decl : scope.noload_decls()) {
    if (decl->isFromASTFile() || decl->getLocation().isInvalid() || libraries.contain(decl->getLocation()))
      continue;
    if (auto *named = llvm::dyn_cast<clang::NamedDecl>(decl))
      own.push_back(named);
    else if (const auto *linkage = llvm::dyn_cast<clang::LinkageSpecDecl>(decl))
      addOwnCode(*linkage, libraries, own);
  }
}

} // namespace

void instantiateVirtualFunctions(clang::Sema &sema) {
  // The end of the unit has closed the scope in which builtins are declared on first use.
  const llvm::SaveAndRestore reopened(sema.TUScope, sema.getCurScope());
  while (sema.DefineUsedVTables())
    sema.PerformPendingInstantiations();
}

void prepareLazyLoading(clang::Sema &sema) {
  // Every user would load all these functions, for errors that the header lacks and warnings that none shows.
  sema.DeclsToCheckForDeferredDiags.clear();
  sema.UnusedFileScopedDecls = {};

  clang::ASTContext &context = sema.getASTContext();
  clang::TranslationUnitDecl *unit = context.getTranslationUnitDecl();
  Libraries libraries(sema.getPreprocessor());
  std::vector<clang::NamedDecl *> own;
  addOwnCode(*unit, libraries, own);
  if (own.empty())
    return;
  // A pack takes its name from another declaration.
  auto *name =
      clang::LabelDecl::Create(context, unit, {}, &nameOfList(context, precompiledLists(context).size()));
  unit->addDecl(clang::UsingPackDecl::Create(context, unit, name, own));
}

void leaveLibrariesUnloaded(clang::ASTContext &context) {
  std::vector<clang::Decl *> scope;
  for (const clang::UsingPackDecl *list : precompiledLists(context))
    llvm::append_range(scope, list->expansions());
  llvm::copy_if(context.getTranslationUnitDecl()->noload_decls(), std::back_inserter(scope),
                std::not_fn(&clang::Decl::isFromASTFile));
  context.setTraversalScope(scope);
}

} // namespace warpcheck::frontend
