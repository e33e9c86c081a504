#include "analyzer/frontend/parse/ExecutionSpaces.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

namespace warpcheck::frontend {
namespace {

using clang::FunctionDecl;
using Target = clang::CUDAFunctionTarget;

Target writtenTarget(clang::Sema &sema, const FunctionDecl &function) {
  return sema.CUDA().IdentifyTarget(&function, /*IgnoreImplicitHDAttr=*/true);
}

std::string attributesOf(Target target) {
  switch (target) {
  case Target::Global: return "__attribute__((global))";
  case Target::Device: return "__attribute__((device))";
  default: return "__attribute__((host, device))";
  }
}

Repair declareFor(Target target, const FunctionDecl &function) {
  const clang::SourceLocation name =
      function.getQualifierLoc() ? function.getQualifierLoc().getBeginLoc() : function.getLocation();
  return {Repair::Kind::InsertBefore, attributesOf(target),
          TokenPlace::of(name, function.getASTContext().getSourceManager())};
}

/// For `template int f<int>(int)` and `template <> int f(int)`, of which only the place of the name is known.
std::optional<Repair> specializeFor(Target target, clang::SourceLocation name,
                                    const clang::SourceManager &sources) {
  while (sources.isMacroArgExpansion(name))
    name = sources.getImmediateExpansionRange(name).getBegin();
  TokenPlace place = TokenPlace::of(name, sources);
  const llvm::StringRef text =
      sources.getBufferData(sources.getDecomposedSpellingLoc(name).first).take_front(place.offset);
  const auto [before, after] = text.rsplit("template");
  if (before.size() == text.size() || after.find_first_of(";{}#") != llvm::StringRef::npos)
    return std::nullopt;
  place.offset = after.ltrim().starts_with("<") ? text.find('>', before.size()) : before.size();
  return Repair{Repair::Kind::InsertAfter, attributesOf(target), place};
}

/// Whether nvcc lets either side call the function, whatever is written on it.
bool servesBothSides(const FunctionDecl &function) {
  if (function.hasAttr<clang::CUDAGlobalAttr>() || clang::isLambdaCallOperator(&function))
    return false;
  const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  const FunctionDecl *around = method ? method->getParent()->isLocalClass() : nullptr;
  return function.isConstexpr() || function.isExplicitlyDefaulted() ||
         (around && (around->hasAttr<clang::CUDADeviceAttr>() || around->hasAttr<clang::CUDAGlobalAttr>()));
}

/// Whether nvcc takes for one function what Clang takes for two. Two bodies mean code written for Clang.
bool areTwins(clang::Sema &sema, FunctionDecl &one, FunctionDecl &other) {
  const Target first = writtenTarget(sema, one);
  const Target second = writtenTarget(sema, other);
  return first != second && first != Target::Global && second != Target::Global &&
         one.getCanonicalDecl() != other.getCanonicalDecl() && one.isDefined() != other.isDefined() &&
         !other.isImplicit() && !sema.getSourceManager().isInSystemHeader(other.getLocation()) &&
         !sema.IsOverload(&one, &other, /*UseMemberUsingDeclRules=*/false, /*ConsiderCudaAttrs=*/false);
}

/// Visits the functions that the project wrote, and not their instantiations.
void forEachFunction(clang::Decl &decl, llvm::function_ref<void(FunctionDecl &)> visit) {
  const auto *pattern = llvm::dyn_cast<clang::TemplateDecl>(&decl);
  clang::Decl *written = pattern ? pattern->getTemplatedDecl() : &decl;
  auto *context = llvm::dyn_cast_or_null<clang::DeclContext>(written);
  if (!context || decl.isImplicit() ||
      decl.getASTContext().getSourceManager().isInSystemHeader(decl.getLocation()))
    return;
  if (auto *function = llvm::dyn_cast<FunctionDecl>(written)) {
    if (function->isTemplateInstantiation())
      return;
    visit(*function);
  }
  for (clang::Decl *member : context->decls())
    forEachFunction(*member, visit);
}

} // namespace

void ExecutionSpaces::note(const clang::Diagnostic &diagnostic, bool isNote) {
  namespace diag = clang::diag;
  const unsigned id = diagnostic.getID();
  if (diagnostic.getLocation().isInvalid())
    return;
  if (!isNote)
    last = {id, diagnostic.getLocation()};
  else if (id == diag::note_ovl_candidate_bad_target || id == diag::note_cuda_ovl_candidate_target_mismatch ||
           (id == diag::note_previous_decl && last.id == diag::err_ref_bad_target))
    refused[diagnostic.getLocation()].push_back(last);
}

void ExecutionSpaces::repair(clang::Sema &sema, FunctionDecl &function, std::vector<Repair> &repairs) const {
  for (const Error &error : refused.lookup(function.getLocation())) {
    if (error.id == clang::diag::err_function_template_spec_no_match ||
        error.id == clang::diag::err_explicit_instantiation_not_known) {
      if (const Target target = writtenTarget(sema, function); target != Target::Host)
        if (auto found = specializeFor(target, error.location, sema.getSourceManager()))
          repairs.push_back(*found);
    } else if (servesBothSides(function)) {
      for (const FunctionDecl *declaration : function.redecls())
        repairs.push_back(declareFor(Target::HostDevice, *declaration));
    }
  }
  if (!function.doesThisDeclarationHaveABody() || !function.getDeclName())
    return;
  for (clang::NamedDecl *found :
       function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName()))
    if (FunctionDecl *other = found->getAsFunction(); other && areTwins(sema, function, *other))
      for (const FunctionDecl *twin : {&function, other})
        for (const FunctionDecl *declaration : twin->redecls())
          repairs.push_back(declareFor(Target::HostDevice, *declaration));
}

std::vector<Repair> ExecutionSpaces::repairs(clang::Sema &sema, llvm::ArrayRef<clang::Decl *> parsed) const {
  // Only an error is worth loading all of a precompiled header for.
  std::vector<clang::Decl *> roots = parsed;
  if (const clang::DeclContext *unit = sema.getASTContext().getTranslationUnitDecl(); !refused.empty())
    llvm::copy_if(unit->decls(), std::back_inserter(roots), std::mem_fn(&clang::Decl::isFromASTFile));
  std::vector<Repair> repairs;
  for (clang::Decl *root : roots)
    forEachFunction(*root, [&](FunctionDecl &function) { repair(sema, function, repairs); });
  return repairs;
}

} // namespace warpcheck::frontend
