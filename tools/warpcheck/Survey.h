#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <set>
#include <string>

namespace warpcheck::cli {

/// What the C++ files of a folder hold and which of them include which, from their tokens alone. No flags are
/// known here, so an #include stands for every file whose path ends as it does.
class Survey {
public:
  struct File {
    bool definesKernel = false;
    bool launches = false;
    bool hasMain = false;
    bool guarded = false;
    std::set<std::string> includers;
  };

  /// Reads those of `paths` that are C++ by their names.
  explicit Survey(const std::set<std::string> &paths);

  /// Whether the header can show a kernel: it defines or launches one, or includes a fragment that does. A
  /// fragment has no guard, and seldom compiles without its includer.
  bool leadsToKernel(const std::string &path) const { return leading.contains(path); }

  std::map<std::string, File> files;

private:
  void markLeading(const std::string &path);

  std::set<std::string> leading;
};

bool isCudaSource(llvm::StringRef path);
bool isHeader(llvm::StringRef path);

} // namespace warpcheck::cli
