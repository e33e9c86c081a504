#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/ArrayRef.h>

namespace warpcheck::report {

/// The first few gaps in words; empty for a kernel that is checked.
std::string reasonOf(const KernelVerdict &kernel);

/// What to do about those gaps.
std::vector<std::string> adviceFor(const KernelVerdict &kernel);

/// The whole ledger in words, gaps first: "3 of 54 instantiations; loop cut after 3 (k.cu:12); block
/// (128,1,1) assumed".
std::string describeCoverage(const KernelVerdict &kernel);

/// The rules that are proved, and the assumptions that this rests on.
std::string describeProofs(const KernelVerdict &kernel);

inline bool isProvedRaceFree(const KernelVerdict &kernel) { return kernel.proved.contains("shared-race"); }

/// What a verdict other than Checked says, such as "kernel 'k' is partial: ...".
std::string describe(const KernelVerdict &kernel);

/// A header may offer hundreds of templates, of which a project uses a few.
bool isUnusedLibraryTemplate(const KernelVerdict &kernel);

bool anyWasAnalysed(llvm::ArrayRef<KernelVerdict> kernels);

inline constexpr const char *kNothingAnalysed = "no kernel was analysed, so this run vouches for nothing";

/// Whether missing headers are its only gaps.
bool onlyLacksHeaders(const KernelVerdict &kernel);

/// A line for each header that was not found, with what that cost.
std::vector<std::string> describeMissingHeaders(llvm::ArrayRef<KernelVerdict> kernels);

} // namespace warpcheck::report
