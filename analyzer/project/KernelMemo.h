#pragma once

#include "analyzer/smt/Outcomes.h"
#include "checkers/Check.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

namespace warpcheck::project {

class Cache;

/// Remembers what the checks said about each kernel. One that comes again, in another unit or after an edit
/// elsewhere in its file, is not run again.
class KernelMemo {
public:
  using Checks = llvm::function_ref<void(const checkers::KernelInput &, checkers::KernelOutput &)>;

  /// With a cache, other runs and the workers that run beside this one share what it knows.
  explicit KernelMemo(const Cache *cache = nullptr) : cache(cache) {}

  /// What `checks` gives for this input.
  checkers::KernelOutput outputFor(const checkers::KernelInput &input, Checks checks);

  /// A worker's output: its result, and what outputFor() has learnt.
  std::string pack(const report::UnitResult &result) const;
  /// Gives the result back, and remembers what the worker learnt.
  llvm::Expected<report::UnitResult> unpack(llvm::Expected<std::string> output);

private:
  using Entries = std::map<std::string, std::string>; ///< serialized, by the hash of the input
  const Cache *cache;
  Entries inherited;
  Entries learnt;
  smt::Outcomes queries; ///< spares work on kernels that are only alike
};

} // namespace warpcheck::project
