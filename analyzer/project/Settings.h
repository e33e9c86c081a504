#pragma once

#include "analyzer/model/Options.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace warpcheck::project {

/// What a project can say in its configuration file, on the command line or in clang-tidy's CheckOptions.
struct Settings {
  Options options;
  std::vector<std::string> architectures;
  std::vector<std::string> instantiations;
  std::vector<std::string> excluded; ///< globs over absolute paths
  std::string cudaPath;
  std::string baseline;
  bool failOnPartial = false;
  unsigned leastRank = 0;

  /// One empty name, which leaves the choice to each unit's flags, if none is set.
  std::vector<std::string> architecturesToRun() const {
    return architectures.empty() ? std::vector<std::string>{""} : architectures;
  }

  /// Whether a glob matches this canonical path or a folder above it.
  bool excludes(llvm::StringRef path) const;
};

/// One key. It is spelled the same everywhere.
struct Setting {
  enum class Kind : uint8_t { Switch, Single, List };

  llvm::StringLiteral name;
  Kind kind;
  llvm::StringLiteral placeholder;
  llvm::StringLiteral help;
  /// Sets the value, or adds it to the list. A path is relative to `directory`.
  llvm::Error (*apply)(Settings &settings, llvm::StringRef value, llvm::StringRef directory);
};

llvm::ArrayRef<Setting> allSettings();

/// Applies the value; an error names the setting and the value.
llvm::Error applySetting(const Setting &setting, Settings &settings, llvm::StringRef value,
                         llvm::StringRef directory);

/// Reads "4096", "64MiB", "80 GB" and their like.
llvm::Expected<uint64_t> parseSize(llvm::StringRef text);

/// A text that differs whenever the options do.
std::string describe(const Options &options);

} // namespace warpcheck::project
