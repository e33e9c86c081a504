#include "analyzer/project/Fixes.h"

#include "analyzer/support/Files.h"

#include <llvm/Support/FormatVariadic.h>

#include <map>
#include <set>

namespace warpcheck::project {
namespace {

using llvm::StringRef;

struct Replacement {
  size_t offset = 0;
  size_t length = 0;
  std::string text;

  auto operator<=>(const Replacement &) const = default;

  /// Two findings may ask for the same edit. Two different insertions at one place have no right order.
  bool clashesWith(const Replacement &other) const {
    return *this != other && (offset == other.offset ||
                              (offset < other.offset + other.length && other.offset < offset + length));
  }
};

bool inMacroDefinition(llvm::ArrayRef<StringRef> lines, uint32_t line) {
  while (line > 1 && lines[line - 2].ends_with("\\"))
    --line;
  StringRef text = lines[line - 1].ltrim();
  return text.consume_front("#") && text.ltrim().starts_with("define");
}

class Plan {
public:
  explicit Plan(support::Sources &sources) : sources(sources) {}

  /// Returns why the fix was not taken, or nothing if it was.
  StringRef add(const report::Fix &fix) {
    std::vector<std::pair<std::string, Replacement>> wanted;
    for (const report::Edit &edit : fix.edits) {
      const report::Location &place = edit.location;
      auto lines = sources.lines(place.file);
      StringRef text = sources.text(place.file);
      if (place.line == 0 || place.line > lines.size() || place.column == 0 ||
          place.column > lines[place.line - 1].size() + 1)
        return "the file no longer matches";
      if (inMacroDefinition(lines, place.line))
        return "it would edit a macro";
      Replacement replacement{static_cast<size_t>(lines[place.line - 1].data() - text.data()) + place.column -
                                  1,
                              edit.length, withLineEndingsOf(text, edit)};
      if (replacement.offset + replacement.length > text.size())
        return "the file no longer matches";
      if (llvm::any_of(files[place.file],
                       [&](const Replacement &taken) { return taken.clashesWith(replacement); }))
        return "it overlaps another fix; run again";
      wanted.emplace_back(place.file, std::move(replacement));
    }
    for (auto &[file, replacement] : wanted)
      files[file].insert(std::move(replacement));
    return {};
  }

  void write(std::vector<std::string> &errors) {
    for (const auto &[path, replacements] : files) {
      if (replacements.empty())
        continue;
      std::string text = sources.text(path).str();
      for (const Replacement &replacement : llvm::reverse(replacements))
        text.replace(replacement.offset, replacement.length, replacement.text);
      if (llvm::Error error = support::writeAtomically(path, text))
        errors.push_back(llvm::toString(std::move(error)));
    }
  }

private:
  support::Sources &sources;
  std::map<std::string, std::set<Replacement>> files;
};

} // namespace

FixOutcome applyFixes(llvm::ArrayRef<report::Finding> findings, bool unsafeToo, support::Sources &sources) {
  FixOutcome outcome;
  Plan plan(sources);
  for (const report::Finding &finding : findings) {
    if (finding.suppression != report::Suppression::None)
      continue;
    auto fix = llvm::find_if(finding.fixes, [&](const report::Fix &candidate) {
      return !candidate.edits.empty() && (candidate.safe || unsafeToo);
    });
    StringRef reason = fix != finding.fixes.end() ? plan.add(*fix)
                       : !finding.fixes.empty() && !unsafeToo
                           ? "its fix needs --unsafe-fixes"
                           : "it has no fix, as when the code comes from a macro";
    const report::Location &place = finding.location;
    if (reason.empty())
      ++outcome.applied;
    else
      outcome.leftAlone.push_back(
          llvm::formatv("{0}:{1}:{2}: note: not fixed: {3}", place.file, place.line, place.column, reason));
  }
  plan.write(outcome.errors);
  return outcome;
}

std::string withLineEndingsOf(StringRef file, const report::Edit &edit) {
  bool crlf = file.split('\n').first.ends_with("\r");
  std::string text;
  for (char byte : edit.text) {
    if (byte == '\n' && crlf && !text.ends_with('\r'))
      text += '\r';
    text += byte;
  }
  return text;
}

} // namespace warpcheck::project
