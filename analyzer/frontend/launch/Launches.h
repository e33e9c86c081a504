#pragma once

#include "analyzer/model/Launch.h"
#include "analyzer/model/Ledger.h"
#include "analyzer/smt/Terms.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class ASTContext;
class FunctionDecl;
class SourceLocation;
} // namespace clang

namespace warpcheck::frontend {

struct KernelLaunches {
  std::vector<model::Launch> launches; ///< those with distinct block shapes first, hypothetical ones last
  model::Ledger ledger;
  std::set<model::Location> places; ///< of all that were seen, the merged ones too
};

/// By the canonical declaration of a kernel instantiation.
using LaunchMap = llvm::DenseMap<const clang::FunctionDecl *, KernelLaunches>;

/// Whether a place is in an installed library.
using LibraryTest = llvm::function_ref<bool(clang::SourceLocation)>;

/// Says what a kernel, under one of its launches, can still do when the next kernel has started; nothing if
/// that cannot be told.
using PendingUses = llvm::function_ref<std::optional<std::vector<model::Launch::PendingUse>>(
    const clang::FunctionDecl &, const model::Launch &)>;

/// Interprets the unit's host code and returns the launches that it can reach, with terms made in `terms`.
/// A symbol also has smt::kApproximate if it is no free input: it stands for something that was not computed,
/// or for a value of the environment, such as a device property cached by another unit.
LaunchMap findLaunches(clang::ASTContext &context, smt::Terms &terms, double budget = 1,
                       LibraryTest isLibrary = {}, PendingUses pendingUses = {});

} // namespace warpcheck::frontend
