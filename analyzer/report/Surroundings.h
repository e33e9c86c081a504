#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace warpcheck::report {

/// Something that the user's code declares outside any function or class.
struct Declaration {
  enum class Kind : uint8_t { Kernel, Function, Other };

  Kind kind = Kind::Other;
  std::vector<std::string> names;
  KernelVerdict::Span span;
  llvm::StringRef text;
};

/// Finds what a change can affect a kernel through. Declarations are matched by the words in their text,
/// whatever their scope, so there can be too many but no use is missed.
class Surroundings {
public:
  explicit Surroundings(llvm::ArrayRef<Declaration> declarations);

  std::vector<KernelVerdict::Span> of(const KernelVerdict &kernel) const;

private:
  std::vector<Declaration> all;            ///< without their texts
  std::vector<std::vector<size_t>> named;  ///< by each
  std::vector<std::vector<size_t>> namers; ///< of each
};

} // namespace warpcheck::report
