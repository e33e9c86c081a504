#include "analyzer/report/Diff.h"

#include "analyzer/support/Files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::report {
namespace {

using llvm::StringRef;

constexpr size_t kContext = 3;

/// Lines, counted from 0, and what they become.
struct Change {
  size_t first = 0;
  size_t end = 0;
  std::string text;
};

class FileDiff {
public:
  FileDiff(const std::string &file, support::Sources &sources)
      : text(sources.text(file)), lines(sources.lines(file)) {}

  /// They come in rising order.
  void add(const Edit &edit) {
    const size_t line = edit.location.line - 1;
    if (line >= lines.size())
      return;
    const size_t start = startOf(line) + edit.location.column - 1;
    if (changes.empty() || changes.back().end <= line)
      changes.push_back({line, line, ""});
    Change &change = changes.back();
    for (; change.end < lines.size() && startOf(change.end) <= start + edit.length; ++change.end)
      change.text += between(change.end, change.end + 1);
    // What follows this edit is still as it was.
    change.text.replace(change.text.size() - std::min(startOf(change.end) - start, change.text.size()),
                        edit.length, edit.text);
  }

  std::string hunks() const {
    std::string all;
    int64_t shift = 0;
    for (llvm::ArrayRef<Change> rest = changes; !rest.empty();) {
      const size_t first = rest.front().first - std::min(rest.front().first, kContext);
      std::string body;
      size_t at = first;
      int64_t growth = 0;
      for (; !rest.empty() && rest.front().first <= at + (2 * kContext); rest = rest.drop_front()) {
        const Change &change = rest.front();
        mark(' ', between(at, change.first), body);
        growth -= mark('-', between(change.first, change.end), body);
        growth += mark('+', change.text, body);
        at = change.end;
      }
      const size_t end = std::min(at + kContext, lines.size());
      mark(' ', between(at, end), body);
      const auto count = static_cast<int64_t>(end - first);
      all += llvm::formatv("@@ -{0},{1} +{2},{3} @@\n{4}", first + 1, count,
                           static_cast<int64_t>(first) + 1 + shift, count + growth, body);
      shift += growth;
    }
    return all;
  }

private:
  size_t startOf(size_t line) const {
    return line < lines.size() ? lines[line].data() - text.data() : text.size();
  }
  StringRef between(size_t first, size_t end) const { return text.slice(startOf(first), startOf(end)); }

  /// Returns the number of lines.
  static int64_t mark(char sign, StringRef part, std::string &into) {
    int64_t count = 0;
    for (; !part.empty(); ++count, part = part.split('\n').second)
      into += sign + part.split('\n').first.str() +
              (part.contains('\n') ? "\n" : "\n\\ No newline at end of file\n");
    return count;
  }

  StringRef text;
  llvm::ArrayRef<StringRef> lines;
  std::vector<Change> changes;
};

} // namespace

std::string diffOf(std::vector<Edit> edits, StringRef directory, support::Sources &sources) {
  llvm::sort(edits);
  std::string all;
  for (llvm::ArrayRef<Edit> rest = edits; !rest.empty();) {
    const std::string &file = rest.front().location.file;
    FileDiff diff(file, sources);
    for (; !rest.empty() && rest.front().location.file == file; rest = rest.drop_front())
      diff.add(rest.front());
    all += llvm::formatv("--- a/{0}\n+++ b/{0}\n{1}", support::relativeTo(file, directory).ltrim('/'),
                         diff.hunks());
  }
  return all;
}

} // namespace warpcheck::report
