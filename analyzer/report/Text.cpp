#include "analyzer/report/Text.h"

#include "analyzer/report/Coverage.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/Rule.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Sources.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Unicode.h>

namespace warpcheck::report {
namespace {

using Colour = llvm::raw_ostream::Colors;

/// Generated code has lines that would drown the report.
constexpr size_t kLongestQuotedLine = 400;

constexpr size_t kOuterCallsShown = 3;

std::string counted(size_t count, llvm::StringRef noun) {
  return std::to_string(count) + " " + noun.str() + (count == 1 ? "" : "s");
}

std::string shown(llvm::StringRef source) {
  source.consume_front(support::kByteOrderMark);
  std::string text;
  for (char byte : support::printable(source))
    text += byte == '\t' ? std::string(4, ' ') : std::string(1, byte);
  return text;
}

unsigned widthOf(llvm::StringRef source) {
  return std::max(llvm::sys::unicode::columnWidthUTF8(shown(source)), 0);
}

class Printer {
public:
  Printer(llvm::StringRef directory, llvm::raw_ostream &out, TextStyle style)
      : directory(directory), out(out), style(style) {}

  void print(const Finding &finding) {
    std::string message = finding.message + " [" + withRulePrefix(finding.rule) + "]";
    if (finding.level == Level::Warning)
      headline(finding.location, "warning", Colour::MAGENTA, message);
    else
      headline(finding.location, "note", Colour::CYAN, message);
    if (style.isConcise)
      return;
    quote(finding.location);
    for (const Note &step : notesOf(finding))
      note(step.location, step.message);
    for (const Fix &fix : finding.fixes)
      if (!fix.edits.empty())
        note(fix.edits.front().location,
             fix.description + (fix.safe ? " (--fix applies this)" : " (--unsafe-fixes applies this)"));
  }

  void print(const KernelVerdict &kernel) {
    remark(kernel.location, style.isVerbose ? "kernel '" + kernel.name + "' is " + nameOf(kernel.status) +
                                                  ": " + describeCoverage(kernel)
                                            : describe(kernel));
    if (style.isConcise)
      return;
    if (style.isVerbose && !kernel.proved.empty())
      note(kernel.location, describeProofs(kernel));
    if (kernel.status == Status::Partial)
      for (const std::string &advice : adviceFor(kernel))
        note(kernel.location, advice);
  }

  void printFirstLook(const Finding &finding) {
    out.changeColor(Colour::SAVEDCOLOR, /*Bold=*/true) << "look first at ";
    out.resetColor() << support::printable(support::relativeTo(finding.location.file, directory)) << ", line "
                     << finding.location.line << ": " << support::printable(finding.message) << '\n';
  }

  void remark(const Location &location, llvm::StringRef message) {
    headline(location, "remark", Colour::BLUE, message);
  }

private:
  void note(const Location &location, llvm::StringRef message) {
    headline(location, "note", Colour::CYAN, message);
  }

  void headline(const Location &location, llvm::StringRef level, Colour colour, llvm::StringRef message) {
    out.changeColor(Colour::SAVEDCOLOR, /*Bold=*/true);
    if (!location.file.empty())
      out << support::printable(support::relativeTo(location.file, directory)) << ':' << location.line << ':'
          << location.column << ": ";
    out.changeColor(colour, /*Bold=*/true) << level << ": ";
    out.resetColor() << support::printable(message) << '\n';
  }

  void quote(const Location &location) {
    llvm::StringRef line = sources.line(location.file, location.line);
    if (line.empty() || line.size() > kLongestQuotedLine)
      return;
    out << llvm::format("%5u", location.line) << " | " << shown(line) << '\n';
    if (location.column == 0)
      return;
    unsigned width = widthOf(line.substr(location.column - 1, support::tokenLength(line, location.column)));
    out.indent(std::max<size_t>(5, std::to_string(location.line).size())) << " | ";
    out.indent(widthOf(line.take_front(location.column - 1))).changeColor(Colour::GREEN, /*Bold=*/true);
    out << '^' << std::string(std::max(width, 1U) - 1, '~');
    out.resetColor() << '\n';
  }

  llvm::StringRef directory;
  llvm::raw_ostream &out;
  TextStyle style;
  support::Sources sources;
};

} // namespace

std::string totalsOf(const UnitResult &result) {
  std::string text;
  llvm::raw_string_ostream out(text);
  size_t warnings = llvm::count_if(result.findings, isActiveWarning);
  size_t suppressed = llvm::count_if(result.findings, isSuppressed);
  out << counted(warnings, "warning");
  if (size_t notes = result.findings.size() - warnings - suppressed)
    out << ", " << counted(notes, "note");
  if (suppressed)
    out << ", " << suppressed << " suppressed";
  if (!result.errors.empty())
    out << ", " << counted(result.errors.size(), "error");
  out << "; " << counted(result.kernels.size(), "kernel") << ": ";
  for (Status status : {Status::Checked, Status::Partial, Status::Skipped})
    out << llvm::count_if(result.kernels,
                          [&](const KernelVerdict &kernel) { return kernel.status == status; })
        << ' ' << nameOf(status) << (status == Status::Skipped ? "" : ", ");
  if (const size_t proved = llvm::count_if(result.kernels, isProvedRaceFree))
    out << "; " << proved << " proved free of shared races";
  return text;
}

std::map<std::string, size_t> countsByRule(const UnitResult &result) {
  std::map<std::string, size_t> counts;
  for (const Finding &finding : result.findings)
    if (!isSuppressed(finding))
      ++counts[withRulePrefix(finding.rule)];
  return counts;
}

std::vector<Note> notesOf(const Finding &finding) {
  std::vector<Note> notes = finding.notes;
  for (llvm::ArrayRef<Note> chain : finding.callChains)
    for (auto [depth, call] : llvm::enumerate(chain))
      if ((depth < kOuterCallsShown || depth + 1 == chain.size()) && !llvm::is_contained(notes, call))
        notes.push_back(call);
  return notes;
}

void printText(const UnitResult &result, llvm::StringRef directory, llvm::raw_ostream &out, TextStyle style) {
  const bool verbose = style.isVerbose;
  Printer printer(directory, out, style);
  for (const Finding &finding : result.findings)
    if (finding.suppression == Suppression::None)
      printer.print(finding);
  size_t unused = llvm::count_if(result.kernels, isUnusedLibraryTemplate);
  if (verbose || unused == 1)
    unused = 0;
  for (const KernelVerdict &kernel : result.kernels)
    if (verbose || (kernel.status != Status::Checked && !onlyLacksHeaders(kernel) &&
                    (unused == 0 || !isUnusedLibraryTemplate(kernel))))
      printer.print(kernel);
  for (const std::string &cost : describeMissingHeaders(result.kernels))
    printer.remark({}, cost);
  if (unused != 0)
    printer.remark({}, counted(unused, "kernel template") +
                           " in headers are never instantiated; --verbose lists them");
  if (result.findings.empty() && !anyWasAnalysed(result.kernels))
    printer.remark({}, kNothingAnalysed);
  if (style.countsRules)
    for (const auto &[rule, count] : countsByRule(result))
      out << llvm::format("%6zu  ", count) << rule << '\n';
  if (!style.isConcise && llvm::count_if(result.findings, isActiveWarning) > 1)
    printer.printFirstLook(*byUrgency(result.findings).front());
  out << totalsOf(result) << '\n';
}

bool isTextReport(llvm::StringRef text) {
  text = text.rtrim();
  return llvm::Regex("^[0-9]+ warnings?.*; [0-9]+ kernels?: [0-9]+ checked, ")
      .match(text.substr(text.rfind('\n') + 1));
}

std::vector<Location> placesToShow(const Finding &finding) {
  std::vector<Location> places{finding.location};
  for (const std::vector<Note> &chain : finding.callChains)
    for (const Note &call : llvm::reverse(chain))
      places.push_back(call.location);
  for (const Note &note : finding.notes)
    places.push_back(note.location);
  return places;
}

} // namespace warpcheck::report
