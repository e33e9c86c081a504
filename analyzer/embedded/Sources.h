#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

namespace warpcheck::embedded {

/// A Python function that compiles CUDA from a string.
struct Compiler {
  struct Parameter {
    size_t position = ~size_t{0};
    llvm::StringRef keyword;
  };
  llvm::StringRef name;
  Parameter source;
  Parameter flags;
  Parameter folders;
  Parameter kernel;         ///< the name of the one kernel that the result launches
  Parameter instantiations; ///< such as "k<float>"
  llvm::StringRef preamble; ///< what it puts before the source
};

llvm::ArrayRef<Compiler> compilers();

/// The names of the kernels that a text seems to define, as parts of it. The text need not be C++ yet.
std::vector<llvm::StringRef> kernelNamesIn(llvm::StringRef text);
inline bool definesKernel(llvm::StringRef text) { return !kernelNamesIn(text).empty(); }

/// Whether Python source is worth parsing for CUDA.
bool mayHoldCuda(llvm::StringRef python);

} // namespace warpcheck::embedded
