#include "analyzer/callers/Unused.h"

#include "analyzer/callers/Repository.h"
#include "analyzer/command/ProjectTree.h"
#include "analyzer/triton/Syntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <set>

namespace warpcheck::callers {
namespace {

using llvm::StringRef;
using File = Repository::File;
using Language = Repository::Language;
namespace path = llvm::sys::path;

/// What is dead is a launcher and a wrapper or two. The search for a longer chain would cost every kernel.
constexpr size_t kMostDefinitions = 8;
constexpr size_t kMostSiblings = 8;
constexpr size_t kFewestFixedLetters = 3; // a pattern with fewer would fit every name

/// A Python module's names reach only the files that name the module too.
bool canSee(const File &user, const File &home) {
  return home.language != Language::Python || &user == &home ||
         triton::mentions(user.text, path::stem(home.path));
}

/// Follows the users of a repository's kernels upwards, until it meets code that runs.
class Search {
public:
  explicit Search(std::string root) : repository(std::move(root)) {}

  /// The name that nothing uses, and that the kernel's use rests on. Empty if the kernel may be used.
  StringRef deadEndOf(const std::string &file, StringRef kernel) {
    File &home = repository.file(file);
    visited.clear();
    ends.clear();
    const bool isDead = llvm::is_contained(home.mentions().definitions, kernel) && !isUsed(home, kernel) &&
                        llvm::none_of(ends, [&](const Definition &end) { return isForOthers(*end.first); });
    return isDead && !ends.empty() ? ends.back().second : StringRef();
  }

private:
  using Definition = std::pair<File *, StringRef>;

  bool isUsed(File &home, StringRef name) {
    if (name == Mentions::kAnyone || visited.size() >= kMostDefinitions)
      return true;
    if (!visited.insert({home.language == Language::Python ? &home : nullptr, name}).second)
      return false;
    bool hasUsers = false;
    const auto uses = [&](File &user) {
      if (!triton::mentions(user.text, name) || !canSee(user, home))
        return false;
      return llvm::any_of(user.mentions().users.lookup(name), [&](StringRef other) {
        hasUsers |= other != name;
        return isUsed(user, other);
      });
    };
    const bool used =
        uses(home) ||
        repository.anyFile(home, [&](File &user) { return &user != &home && uses(user); }).value_or(true) ||
        repository.anyFile(home, [&](File &user) { return mayCompose(user, home, name); }).value_or(true);
    if (!used && !hasUsers && llvm::is_contained(home.mentions().definitions, name))
      ends.emplace_back(&home, name);
    return used;
  }

  /// Whether `user` may get at `name` without spelling it.
  bool mayCompose(File &user, const File &home, StringRef name) {
    if (const std::string module = path::stem(home.path).str(); home.language == Language::Python)
      return StringRef(user.text).contains(module + " import *") ||
             StringRef(user.text).contains("getattr(" + module + ",");
    const auto gives = [&](const Mentions::Pattern &pattern) {
      StringRef argument = name;
      const auto passes = [&](File &other) {
        return other.language == Language::Cpp && triton::mentions(other.text, argument);
      };
      return pattern.start.size() + pattern.end.size() >= kFewestFixedLetters &&
             argument.consume_front(pattern.start) && argument.consume_back(pattern.end) &&
             (!pattern.hasOneArgument || argument.empty() || repository.anyFile(user, passes).value_or(true));
    };
    return user.language == Language::Cpp && user.text.find("##") != std::string::npos &&
           llvm::any_of(user.mentions().patterns, gives);
  }

  /// Whether files whose paths do not start with `inside` use a third of what `home` offers, which is what it
  /// does not use itself. A single name can match by chance.
  bool isUsedFromOutside(File &home, StringRef inside) {
    std::set<StringRef> offered;
    for (const StringRef name : home.mentions().definitions)
      if (!home.mentions().users.contains(name))
        offered.insert(name);
    const size_t all = offered.size();
    const auto completes = [&](File &user) {
      if (user.language == home.language && !StringRef(user.path).starts_with(inside) && canSee(user, home))
        std::erase_if(offered, [&](StringRef name) {
          return triton::mentions(user.text, name) && user.mentions().users.contains(name) &&
                 !llvm::is_contained(user.mentions().definitions, name);
        });
      return 3 * (all - offered.size()) >= all;
    };
    return all != 0 && repository.anyFile(home, completes).value_or(false);
  }

  /// A file that the repository makes little use of is meant for callers elsewhere, unless it is a left-over
  /// among files of which most are used.
  bool isForOthers(File &file) {
    const auto [known, isNew] = forOthers.try_emplace(&file);
    if (isNew)
      known->second = isLittleUsed(file);
    return known->second;
  }

  bool isLittleUsed(File &file) {
    if (isUsedFromOutside(file, file.path))
      return false;
    const std::string folder = path::parent_path(file.path).str();
    std::vector<File *> siblings;
    for (const std::string &other : repository.filesIn(folder))
      if (siblings.size() < kMostSiblings && other != file.path &&
          path::extension(other) == path::extension(file.path) &&
          !repository.file(other).mentions().definitions.empty())
        siblings.push_back(&repository.file(other));
    const size_t used =
        llvm::count_if(siblings, [&](File *sibling) { return isUsedFromOutside(*sibling, folder + "/"); });
    return 2 * used <= siblings.size();
  }

  Repository repository;
  std::map<const File *, bool> forOthers;
  std::set<Definition> visited;
  std::vector<Definition> ends;
};

} // namespace

void demoteUnusedKernels(report::UnitResult &result) {
  std::map<std::string, Search> searches;
  std::map<std::pair<std::string, std::string>, StringRef> deadEnds;
  const auto deadEndOf = [&](const std::string &file, StringRef kernel) {
    const auto [known, isNew] = deadEnds.try_emplace({file, kernel.str()});
    if (const std::string root = isNew ? command::repositoryOf(file) : ""; !root.empty())
      known->second = searches.try_emplace(root, root)
                          .first->second.deadEndOf(file, kernel.substr(kernel.rfind(':') + 1));
    return known->second;
  };
  for (report::Finding &finding : result.findings)
    for (report::Product &product : finding.products)
      if (product.level == report::Level::Warning)
        if (const StringRef end = deadEndOf(finding.kernelLocation.file, finding.kernel); !end.empty())
          product.demote({product.location, "no code in the repository leads to this kernel: nothing uses '" +
                                                end.str() + "'"});
}

} // namespace warpcheck::callers
