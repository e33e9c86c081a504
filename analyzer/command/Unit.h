#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpcheck::command {

struct PrecompiledHeader {
  std::string path;
  std::vector<std::string> inputs;
};

/// One source file, and how to read it.
struct Unit {
  std::string file;
  std::vector<std::string> flags; ///< nvcc's or Clang's, as the build gives them
  std::string architecture;       ///< empty: the newest that the flags name, or else the default
  std::string directory;          ///< what paths in the flags are relative to; empty: the current one
  std::string cudaPath;           ///< empty: look for the toolkit
  std::vector<std::string> instantiations; ///< kernel templates to instantiate, such as "k<128, float>"
  std::optional<std::string> contents;     ///< read in place of the file
  /// Each holds more of what the file begins with. A parse takes the last that it need not edit.
  std::vector<PrecompiledHeader> precompiled;
  std::string repairs; ///< of an earlier parse, which has found all placeholders; empty: there was none
};

inline bool isPython(std::string_view path) { return path.ends_with(".py"); }

} // namespace warpcheck::command
