#include "analyzer/frontend/parse/LazyLoading.h"

#include "analyzer/frontend/ast/Libraries.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::frontend {
namespace {

// A macro, since a precompiled header keeps those, and hands them on to the ones built on top of it.
constexpr llvm::StringLiteral kHasOwnCode = "__warpcheck_precompiled_own_code";

} // namespace

void instantiateVirtualFunctions(clang::Sema &sema) {
  // The end of the unit has closed the scope in which builtins are declared on first use.
  const llvm::SaveAndRestore reopened(sema.TUScope, sema.getCurScope());
  while (sema.DefineUsedVTables())
    sema.PerformPendingInstantiations();
}

void prepareLazyLoading(clang::Sema &sema, llvm::ArrayRef<clang::Decl *> parsed) {
  // Every user would load all these functions, for errors that the header lacks and warnings that none shows.
  sema.DeclsToCheckForDeferredDiags.clear();
  sema.UnusedFileScopedDecls = {};

  clang::Preprocessor &preprocessor = sema.getPreprocessor();
  Libraries libraries(preprocessor);
  const auto *own = llvm::find_if(parsed, [&](const clang::Decl *decl) {
    return decl->getLocation().isValid() && !libraries.contain(decl->getLocation());
  });
  if (own != parsed.end())
    preprocessor.appendDefMacroDirective(
        preprocessor.getIdentifierInfo(kHasOwnCode),
        preprocessor.AllocateMacroInfo(sema.getSourceManager().getFileLoc((*own)->getLocation())));
}

void leaveLibrariesUnloaded(clang::ASTContext &context, clang::Preprocessor &preprocessor) {
  const clang::DeclContext::decl_range loaded = context.getTranslationUnitDecl()->noload_decls();
  if (!preprocessor.isMacroDefined(kHasOwnCode))
    context.setTraversalScope({loaded.begin(), loaded.end()});
}

} // namespace warpcheck::frontend
