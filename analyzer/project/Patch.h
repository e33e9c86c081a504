#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/support/Sources.h"

#include <map>
#include <set>

namespace warpcheck::project {

/// Edits by byte offset, of any number of files. Equal edits are one.
class Patch {
public:
  /// Nothing if an edit lies outside its file.
  static std::optional<Patch> of(const report::Fix &fix, support::Sources &sources);
  std::vector<report::Edit> edits(support::Sources &sources) const;

  /// Two different insertions at one place clash too, as they have no right order.
  bool clashesWith(const Patch &other) const;
  void add(const Patch &other);

  /// The new text of each file that it edits.
  std::map<std::string, std::string> apply(support::Sources &sources) const;

  /// Where a place in the `edited` files was before. One in new text is at the start of its edit.
  report::Location origin(const report::Location &place, support::Sources &original,
                          support::Sources &edited) const;

  /// Adds to `part`, a part of this patch, edits of the text that this patch gives. Nothing if one of them
  /// touches an edit outside `part`.
  std::optional<Patch> extend(Patch part, const Patch &later) const;

  bool operator==(const Patch &) const = default;

private:
  struct Replacement {
    std::string file;
    size_t offset = 0;
    size_t length = 0;
    std::string text;

    auto operator<=>(const Replacement &) const = default;
  };
  /// A place in the edited text: within or at the edge of a replacement's text, or else at an old offset.
  struct Origin {
    const Replacement *within = nullptr;
    size_t offset = 0;
  };
  Origin originOf(llvm::StringRef file, size_t offset) const;

  std::set<Replacement> replacements;
};

} // namespace warpcheck::project
