#pragma once

#include "analyzer/frontend/ir/SourceFacts.h"

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class AllocaInst;
class DILocation;
class GlobalVariable;
} // namespace llvm

namespace warpcheck::ir {

/// Enters the sites, files and memory objects of a kernel as its translation meets them.
class Catalog {
public:
  Catalog(model::Kernel &kernel, const SourceFacts &facts) : kernel(kernel), facts(facts) {}

  model::SiteId site(const llvm::DILocation *location);
  model::SiteId site(const report::Location &location, llvm::StringRef function = {});
  uint32_t object(llvm::GlobalVariable &variable);
  uint32_t object(const llvm::AllocaInst &local);
  void addTensorMemory();

private:
  uint32_t add(model::MemoryObject object);

  model::Kernel &kernel;
  const SourceFacts &facts;
  llvm::StringMap<uint32_t> files;
  llvm::DenseMap<const llvm::DILocation *, model::SiteId> sites;
  uint32_t dynamicShared = model::kNone;
};

/// Whether the code stands in one of the headers with which Clang implements CUDA's built-in functions.
bool isCompilerWrapper(const llvm::DILocation &location);

} // namespace warpcheck::ir
