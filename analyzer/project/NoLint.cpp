#include "analyzer/project/NoLint.h"

#include "analyzer/report/Rule.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <map>

namespace warpcheck::project {
namespace {

using llvm::StringRef;

// In two pieces, or clang-tidy would take it for a comment about this file.
constexpr llvm::StringLiteral kMarker = "NO"
                                        "LINT";

struct Range {
  uint32_t first = 0;
  uint32_t last = 0;
  std::string globs;
  uint32_t comment = first; ///< its line
};

using Span = report::KernelVerdict::Span;

/// Where a comment counts for the finding: at its place, and in the definition of the macro that is used
/// there.
llvm::SmallVector<Span, 1> reachOf(const report::Finding &finding, const report::UnitResult &result) {
  llvm::SmallVector<Span, 1> spans{{finding.location.file, finding.location.line, finding.location.line}};
  for (const report::MacroUse &use : result.macroUses)
    if (use.place == finding.location)
      spans.push_back(use.definition);
  return spans;
}

bool covers(const Range &range, const Span &span, const report::Finding &finding) {
  if (span.lastLine < range.first || span.firstLine > range.last)
    return false;
  return llvm::any_of(llvm::split(range.globs, ','), [&](StringRef glob) {
    auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
    return pattern && pattern->match(report::withRulePrefix(finding.rule));
  });
}

/// The list in parentheses, without its spaces; "*" if there is none.
std::string globsAt(StringRef text) {
  if (!text.consume_front("(") || !text.contains(')'))
    return "*";
  std::string globs = text.split(')').first.str();
  std::erase_if(globs, llvm::isSpace);
  return globs;
}

class Scanner {
public:
  Scanner(StringRef path, llvm::ArrayRef<StringRef> lines, std::vector<report::Error> &errors)
      : path(path), errors(errors) {
    for (auto [index, line] : llvm::enumerate(lines))
      for (StringRef rest = line; rest.contains(kMarker);) {
        rest = rest.split(kMarker).second;
        StringRef kind = rest.take_while(llvm::isAlpha);
        add(kind, index + 1, globsAt(rest.drop_front(kind.size())));
      }
    for (const Range &range : open)
      unmatched(range.first, "BEGIN");
  }

  std::vector<Range> ranges;

private:
  void add(StringRef kind, uint32_t line, const std::string &globs) {
    if (kind.empty()) {
      ranges.push_back({line, line, globs});
    } else if (kind == "NEXTLINE") {
      ranges.push_back({line + 1, line + 1, globs, line});
    } else if (kind == "BEGIN") {
      open.push_back({line, line, globs});
    } else if (kind == "END" && !open.empty() && open.back().globs == globs) {
      ranges.push_back({open.back().first, line, globs});
      open.pop_back();
    } else if (kind == "END") {
      unmatched(line, kind);
    }
  }

  void unmatched(uint32_t line, StringRef kind) {
    errors.emplace_back(
        (path + ":" + llvm::Twine(line) + ": error: unmatched '" + kMarker + kind + "' comment").str(),
        /*isDiagnostic=*/true);
  }

  StringRef path;
  std::vector<report::Error> &errors;
  std::vector<Range> open;
};

} // namespace

void applyNoLint(report::UnitResult &result, support::Sources &sources) {
  std::map<std::string, std::vector<Range>> files;
  for (report::Finding &finding : result.findings)
    for (const Span &span : reachOf(finding, result)) {
      auto [file, isNew] = files.try_emplace(span.file);
      if (isNew)
        file->second = Scanner(file->first, sources.lines(file->first), result.errors).ranges;
      if (llvm::any_of(file->second, [&](const Range &range) { return covers(range, span, finding); }))
        finding.suppression = report::Suppression::Comment;
    }
}

std::vector<report::Note> unusedNoLint(const report::UnitResult &result, const std::set<std::string> &files,
                                       support::Sources &sources) {
  std::vector<report::Note> unused;
  for (const std::string &file : files) {
    std::vector<report::Error> reportedElsewhere;
    for (const Range &range : Scanner(file, sources.lines(file), reportedElsewhere).ranges) {
      const auto isCovered = [&](const report::Finding &finding) {
        return llvm::any_of(reachOf(finding, result), [&](const Span &span) {
          return span.file == file && covers(range, span, finding);
        });
      };
      // A comment on a kernel's verdict is for clang-tidy and editors.
      if (const StringRef globs = range.globs; globs.contains("warpcheck") &&
                                               !globs.contains("warpcheck-partial") &&
                                               llvm::none_of(result.findings, isCovered))
        unused.push_back({{file, range.comment, 1}, "this comment suppresses no finding"});
    }
  }
  return unused;
}

} // namespace warpcheck::project
