#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>
#include <set>

namespace warpcheck::report {

/// Which kernels have code at a place, in themselves or in a function that they call.
class KernelsByPlace {
public:
  explicit KernelsByPlace(llvm::ArrayRef<KernelVerdict> kernels);

  std::set<std::string> namesAt(const Location &place) const;

private:
  struct File {
    std::multimap<uint32_t, std::pair<uint32_t, std::string>>
        spans; ///< by first line: the last, and the kernel
    uint32_t longest = 0;
  };
  std::map<std::string, File> files;
};

} // namespace warpcheck::report
