#pragma once

#include "analyzer/model/Hardware.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warpcheck {

using model::Shape;

/// What the analyses may be told, the same through every front door.
struct Options {
  std::set<std::string> disabledRules;                    ///< ids without the "warpcheck-" prefix
  std::optional<Shape> block;                             ///< replaces the block shape of every launch
  std::map<std::string, std::vector<Shape>> kernelBlocks; ///< the same for one kernel, by its name
  /// Comparisons over kernel parameters, such as "n_cols <= 4096". Each applies to the kernels that have
  /// all the parameters it names.
  std::vector<std::string> assumptions;
  uint64_t maxTensorBytes = uint64_t{256} << 30;
  unsigned publicationUnit = 8;   ///< bytes that are stored and loaded indivisibly
  bool deliberateAsNotes = false; ///< races within a warp, and barriers paired across branches, become notes
  bool allInstantiations = false;
  double budget = 1; ///< scales steps, instantiations, launches and the solver; see docs/bounds.md
  bool dumpModel = false;
  bool dumpMutants = false; ///< measures recall: drops one barrier at a time, with the outcomes in the dump

  /// The block shapes that replace those of the launches of this instantiation; mostly none.
  llvm::ArrayRef<Shape> shapesGivenFor(llvm::StringRef instantiation) const;
  /// Between an H100 and an H200. Whoever raises the limit on one tensor has a larger device in mind.
  double deviceBytes() const { return std::max(0x1p37, static_cast<double>(maxTensorBytes) / 2); }
  bool enabled(const std::string &rule) const { return !disabledRules.contains(rule); }
};

} // namespace warpcheck
