#pragma once

#include "analyzer/frontend/parse/Repairs.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace clang {
class CompilerInstance;
class FunctionDecl;
class Sema;
} // namespace clang

namespace warpcheck::frontend {

/// The plugin's name. Its arguments are kernel templates to instantiate, and kReportEveryError.
inline constexpr llvm::StringLiteral kDialectPlugin = "warpcheck-nvcc";
/// Without this, errors that have a repair are kept back for takePendingRepairs().
inline constexpr llvm::StringLiteral kReportEveryError = "-report-every-error";

/// Gives further kernel templates to instantiate in a main file, for tools that pass no plugin arguments.
using InstantiationSource = std::vector<std::string> (*)(llvm::StringRef file);

/// Registers a frontend plugin that makes every later CUDA parse in this process take what nvcc takes. It
/// also marks each device function with an error as invalid, since Clang may drop a statement and leave no
/// trace.
void enableNvccDialect(InstantiationSource source = nullptr);

struct PendingRepairs {
  clang::CompilerInstance *compiler = nullptr;
  std::vector<Repair> repairs;
};

/// What this thread's last parse needs in order to be read as nvcc reads it.
PendingRepairs takePendingRepairs();

/// After a parse: nvcc would never have read this function's body.
bool isUninstantiatedTemplate(const clang::FunctionDecl &function);

/// The function whose body Clang is parsing or instantiating, then those around it.
llvm::SmallVector<const clang::FunctionDecl *, 2> currentFunctions(const clang::Sema &sema);

} // namespace warpcheck::frontend
