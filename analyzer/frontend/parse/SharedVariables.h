#pragma once

#include <clang/Basic/ParsedAttrInfo.h>

namespace clang {
class FunctionDecl;
class VarDecl;
} // namespace clang

namespace warpcheck::frontend {

/// What `__shared__` expands to. nvcc never runs the constructor of a shared variable, while Clang refuses
/// one that has any work to do, as cuda::barrier's has. Such a variable is parsed as a static `__device__`
/// one.
class SharedAttribute : public clang::ParsedAttrInfo {
public:
  SharedAttribute();
  AttrHandling handleDeclAttribute(clang::Sema &sema, clang::Decl *decl,
                                   const clang::ParsedAttr &attribute) const override;
};

/// Lets later functions give the names of this one's `extern __shared__` arrays another type. All are one
/// memory, whatever their types.
void hideDynamicSharedNames(clang::FunctionDecl &function);

/// After parsing, turns a stand-in or a hidden array into the shared variable that it is. Leaves other
/// variables alone.
void restoreSharedVariable(clang::VarDecl &variable);

} // namespace warpcheck::frontend
