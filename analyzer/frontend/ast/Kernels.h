#pragma once

#include "analyzer/frontend/ast/Libraries.h"
#include "analyzer/frontend/launch/Launches.h"
#include "analyzer/model/Kernel.h"

namespace warpcheck::frontend {

struct KernelDefinition {
  const clang::FunctionDecl *written = nullptr;
  std::vector<const clang::FunctionDecl *> instantiations; ///< of a kernel that is no template, itself
};

/// The kernels that are defined outside libraries, in the order of the source.
std::vector<KernelDefinition> findKernels(clang::ASTContext &context, Libraries &libraries);

/// Adds the kernels of libraries that code outside them launches.
void addLaunchedLibraryKernels(clang::ASTContext &context, Libraries &libraries, const LaunchMap &launches,
                               std::vector<KernelDefinition> &definitions);

/// A model with the name, the parameters and the launch bounds of `instantiation`, and no body yet.
model::Kernel declareKernel(const clang::FunctionDecl &instantiation);

} // namespace warpcheck::frontend
