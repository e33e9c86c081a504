#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/support/Sources.h"

#include <llvm/Support/JSON.h>

namespace warpcheck::clangd {

/// What lies at the end of a path of keys; null if anything on the way is missing.
const llvm::json::Value &field(const llvm::json::Value &value, std::initializer_list<llvm::StringRef> keys);

/// What the client and clangd have agreed on.
struct Dialect {
  enum class Unit : uint8_t { Byte, Utf16, CodePoint };

  Unit unit = Unit::Utf16; ///< of columns
  bool takesRelatedPlaces = false;
  bool takesCodeActions = false;

  void readRequest(const llvm::json::Value &initialize);
  void readReply(const llvm::json::Value &initialized);

  /// Of `length` bytes, or of the token at `place`.
  llvm::json::Value rangeOf(const report::Location &place, std::optional<size_t> length,
                            support::Sources &sources) const;
  /// Applies one of the `contentChanges` of a `didChange`.
  void applyChange(const llvm::json::Value &change, std::string &text) const;
};

bool overlap(const llvm::json::Value &oneRange, const llvm::json::Value &otherRange);

} // namespace warpcheck::clangd
