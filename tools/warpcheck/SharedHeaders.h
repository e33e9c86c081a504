#pragma once

#include "analyzer/command/Unit.h"
#include "analyzer/support/Workers.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallString.h>

namespace warpcheck::cli {

/// Precompiles, for the length of one run, the headers that several units with the same flags begin with.
/// Each is built on top of the one that it begins with itself.
class SharedHeaders {
public:
  SharedHeaders(llvm::ArrayRef<command::Unit> units, unsigned jobs, support::Limits limits);
  ~SharedHeaders();
  SharedHeaders(const SharedHeaders &) = delete;
  SharedHeaders &operator=(const SharedHeaders &) = delete;

  struct Header {
    command::Unit source;
    std::string path; ///< empty if it could not be precompiled
    std::vector<std::string> inputs;
    std::optional<size_t> base; ///< the header that this one begins with
    unsigned depth = 0;         ///< of the chain of bases
  };

  /// Null if the unit with this index has none.
  const Header *of(size_t unit) const;

  double seconds = 0; ///< of CPU time

private:
  void plan(llvm::ArrayRef<command::Unit> units);
  void build(llvm::ArrayRef<size_t> batch, unsigned jobs, support::Limits limits);
  const Header *nearestBuilt(std::optional<size_t> index) const;

  llvm::SmallString<128> folder;
  std::vector<Header> headers;
  std::vector<std::optional<size_t>> headerOfUnit;
};

} // namespace warpcheck::cli
