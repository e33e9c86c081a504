#include "analyzer/frontend/parse/SharedVariables.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Sema/ParsedAttr.h>

namespace warpcheck::frontend {
namespace {

constexpr llvm::StringLiteral kStandIn = "warpcheck.shared";

bool mayNeedConstruction(const clang::VarDecl &variable) {
  if (variable.hasExternalStorage())
    return false;
  const clang::Type *element = variable.getType()->getBaseElementTypeUnsafe();
  // A class template may not have been instantiated yet, so its constructor cannot be asked.
  return element->isDependentType() || element->isRecordType();
}

bool isStandIn(const clang::Attr *attribute) {
  const auto *annotation = llvm::dyn_cast<clang::AnnotateAttr>(attribute);
  return annotation && annotation->getAnnotation() == kStandIn;
}

} // namespace

SharedAttribute::SharedAttribute() {
  static constexpr std::array kSpellings{Spelling{clang::ParsedAttr::AS_GNU, "warpcheck_shared"}};
  Spellings = kSpellings;
}

clang::ParsedAttrInfo::AttrHandling
SharedAttribute::handleDeclAttribute(clang::Sema &, clang::Decl *decl,
                                     const clang::ParsedAttr &attribute) const {
  auto *variable = llvm::dyn_cast<clang::VarDecl>(decl);
  if (!variable || llvm::isa<clang::ParmVarDecl>(variable))
    return AttributeNotApplied;
  clang::ASTContext &context = variable->getASTContext();
  if (!mayNeedConstruction(*variable)) {
    variable->addAttr(clang::CUDASharedAttr::Create(context, attribute.getRange()));
    return AttributeApplied;
  }
  variable->addAttr(clang::CUDADeviceAttr::Create(context, attribute.getRange()));
  variable->addAttr(clang::AnnotateAttr::Create(context, kStandIn, nullptr, 0, attribute.getRange()));
  if (variable->hasLocalStorage())
    variable->setStorageClass(clang::SC_Static);
  return AttributeApplied;
}

void hideDynamicSharedNames(clang::FunctionDecl &function) {
  for (clang::Decl *local : function.noload_decls())
    if (local->isLocalExternDecl() && local->hasAttr<clang::CUDASharedAttr>() && local->isFirstDecl())
      local->clearIdentifierNamespace();
}

void restoreSharedVariable(clang::VarDecl &variable) {
  if (variable.getIdentifierNamespace() == 0 && variable.hasExternalStorage())
    variable.setLocalExternDecl();
  if (!variable.hasAttrs() || llvm::none_of(variable.attrs(), isStandIn))
    return;
  llvm::erase_if(variable.getAttrs(), isStandIn);
  clang::ASTContext &context = variable.getASTContext();
  variable.addAttr(clang::CUDASharedAttr::CreateImplicit(context));
  variable.addAttr(clang::NoDestroyAttr::CreateImplicit(context));
  variable.dropAttr<clang::CUDADeviceAttr>();
  variable.setInit(nullptr);
}

} // namespace warpcheck::frontend
