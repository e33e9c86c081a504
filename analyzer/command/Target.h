#pragma once

#include "analyzer/command/Flags.h"

namespace warpcheck::command {

/// The one device pass that is analysed, of those that a command builds.
struct Target {
  Architecture architecture;
  std::vector<Architecture> built; ///< all of them, in order
  std::string caveat;              ///< what the user has to be told of the choice; mostly nothing

  /// Takes `requested` if it is not empty, or else the newest that the flags name.
  static llvm::Expected<Target> choose(llvm::StringRef requested, const Flags &flags,
                                       const std::string &toolkit);

  /// The flags that replace Clang's macros for the architecture with nvcc's.
  std::vector<std::string> macros() const;
};

} // namespace warpcheck::command
