#include "analyzer/project/Fixes.h"

#include "analyzer/project/Patch.h"
#include "analyzer/support/Files.h"

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::project {
namespace {

using llvm::StringRef;

bool inMacroDefinition(llvm::ArrayRef<StringRef> lines, uint32_t line) {
  while (line > 1 && lines[line - 2].ends_with("\\"))
    --line;
  StringRef text = lines[line - 1].ltrim();
  return text.consume_front("#") && text.ltrim().starts_with("define");
}

/// Returns why the fix was not added to `taken`, or nothing if it was.
StringRef take(const report::Fix &fix, Patch &taken, support::Sources &sources) {
  const std::optional<Patch> patch = Patch::of(fix, sources);
  if (!patch)
    return "the file no longer matches";
  if (llvm::any_of(fix.edits, [&](const report::Edit &edit) {
        return inMacroDefinition(sources.lines(edit.location.file), edit.location.line);
      }))
    return "it would edit a macro";
  if (taken.clashesWith(*patch))
    return "it overlaps another fix; run again";
  taken.add(*patch);
  return {};
}

} // namespace

FixOutcome chooseFixes(llvm::ArrayRef<report::Finding> findings, bool unsafeToo, support::Sources &sources) {
  FixOutcome outcome;
  Patch taken;
  for (const report::Finding &finding : findings) {
    if (finding.suppression != report::Suppression::None)
      continue;
    auto fix = llvm::find_if(finding.fixes, [&](const report::Fix &candidate) {
      return !candidate.edits.empty() && (candidate.safe || unsafeToo);
    });
    StringRef reason = fix != finding.fixes.end()             ? take(*fix, taken, sources)
                       : !finding.fixes.empty() && !unsafeToo ? "its fix needs --unsafe-fixes"
                                                              : "it has no fix";
    if (reason.empty() && fix->isPartial)
      reason = fix == finding.fixes.begin() ? "only some of its products have a fix"
                                            : "only a part of its fix is safe; the rest needs --unsafe-fixes";
    const report::Location &place = finding.location;
    if (reason.empty())
      ++outcome.applied;
    else
      outcome.leftAlone.push_back(
          llvm::formatv("{0}:{1}:{2}: note: not fixed: {3}", place.file, place.line, place.column, reason));
  }
  outcome.edits = taken.edits(sources);
  return outcome;
}

FixOutcome applyFixes(llvm::ArrayRef<report::Finding> findings, bool unsafeToo, support::Sources &sources) {
  FixOutcome outcome = chooseFixes(findings, unsafeToo, sources);
  for (const auto &[path, text] :
       Patch::of({.edits = outcome.edits}, sources).value_or(Patch()).apply(sources))
    if (llvm::Error error = support::writeAtomically(path, text))
      outcome.errors.push_back(llvm::toString(std::move(error)));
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
