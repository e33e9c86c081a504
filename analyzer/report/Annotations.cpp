#include "analyzer/report/Annotations.h"

#include "analyzer/report/Coverage.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/Rule.h"
#include "analyzer/report/Text.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Sources.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::report {
namespace {

using llvm::StringRef;

/// With a line's end in it, the user's text could start a command of its own.
std::string escaped(StringRef text, StringRef special) {
  std::string result;
  for (const char byte : support::printable(text))
    result += special.contains(byte) ? "%" + llvm::toHex(StringRef(&byte, 1)) : std::string(1, byte);
  return result;
}

std::string command(StringRef level, StringRef rule, const Location &place, StringRef root,
                    StringRef message) {
  std::string text = llvm::formatv("::{0} title={1}{2}", level, kRulePrefix, rule);
  if (!place.file.empty())
    text += llvm::formatv(",file={0},line={1},col={2}",
                          escaped(support::relativeTo(place.file, root), "%\n:,"), place.line, place.column);
  return text + "::" + escaped(message, "%\n") + "\n";
}

} // namespace

std::string toAnnotations(const UnitResult &result, StringRef root) {
  std::string text;
  for (const Error &error : result.errors)
    text += command("error", "error", {}, root, error.text);
  for (const Finding *finding : byUrgency(result.findings)) {
    std::string message = finding->message;
    for (const Note &note : finding->notes)
      message += llvm::formatv("\n{0}:{1}: {2}", support::relativeTo(note.location.file, root),
                               note.location.line, note.message);
    if (!isSuppressed(*finding))
      text += command(finding->level == Level::Warning ? "warning" : "notice", finding->rule,
                      finding->location, root, message);
  }
  for (const KernelVerdict &kernel : result.kernels)
    if (kernel.status != Status::Checked && !isUnusedLibraryTemplate(kernel))
      text += command("notice", "partial", kernel.location, root, describe(kernel));
  return text + totalsOf(result) + "\n";
}

} // namespace warpcheck::report
