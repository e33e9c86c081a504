#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

namespace warpcheck::report {

/// Findings with one identity are one bug. Overflows stay apart by kernel until they are folded, since a
/// baseline names the kernel.
using Identity = std::tuple<Location, std::string, Location>;
Identity identityOf(const Finding &finding);

/// Keeps the graver of two findings, or of each product that they share.
void absorb(Finding &kept, const Finding &other);

void unite(Fix &fix, const Fix &other);

/// One result for many units, in source order. Findings with the same rule and first location become one,
/// and so do the ledgers and counts of one definition.
UnitResult merge(llvm::ArrayRef<UnitResult> units);

void forEachLocation(Finding &finding, llvm::function_ref<void(Location &)> visit);
void forEachLine(UnitResult &result, llvm::function_ref<void(std::string &file, uint32_t &line)> visit);

/// Makes the path of every location absolute and free of links, so that units agree on it.
void canonicalizePaths(UnitResult &result, llvm::StringRef directory = {});

/// Whether the finding should fail a build.
inline bool isActiveWarning(const Finding &finding) {
  return finding.level == Level::Warning && finding.suppression == Suppression::None;
}

/// The indices of the units from which merge() takes a fix of an overflow.
struct FixingUnits {
  std::vector<size_t> first;  ///< to show some overflow
  std::vector<size_t> adding; ///< only to fixes of earlier units, as long as those are not withdrawn
};
FixingUnits unitsWhoseFixesCount(llvm::ArrayRef<UnitResult> units);

inline bool isSuppressed(const Finding &finding) { return finding.suppression != Suppression::None; }

/// Warnings first and suppressed findings last, and within each kind by rank.
std::vector<const Finding *> byUrgency(llvm::ArrayRef<Finding> findings);

const char *nameOf(Status status);

/// Call before counting further instantiations as run, with what is proved of those.
void restrictProofs(KernelVerdict &kernel, const std::set<std::string> &proved);

} // namespace warpcheck::report
