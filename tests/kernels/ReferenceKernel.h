#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace warpcheck::tests {

/// A file under kernels/, with what its comments say. kernels/README.md describes them.
struct ReferenceKernel {
  struct Expectation {
    std::string rule;
    bool isNote = false;
    std::set<unsigned> lines; ///< the finding stands on one of them
  };

  std::filesystem::path path;
  std::string architecture;
  unsigned publicationUnit = 0; ///< 0 for the default
  std::string gap;              ///< the one reason for which it is partial; empty if it has to be checked
  bool hasFixedForm = false;
  bool isProved = false;             ///< its correct form, free of shared races
  bool needsItsLaunch = false;       ///< its code leaves open a shape or a size that decides its findings
  std::vector<std::string> includes; ///< its #include lines
  std::vector<Expectation> expected;
};

const std::vector<ReferenceKernel> &referenceKernels();

/// One unit that includes each kernel in a namespace, since compilers spend their time on the headers.
std::string combine(const std::vector<const ReferenceKernel *> &kernels);

inline void PrintTo(const ReferenceKernel &kernel, std::ostream *out) { *out << kernel.path; }

} // namespace warpcheck::tests
