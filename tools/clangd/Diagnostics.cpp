#include "tools/clangd/Diagnostics.h"

#include "analyzer/command/Unit.h"
#include "analyzer/project/Fixes.h"
#include "analyzer/project/NoLint.h"
#include "analyzer/report/Coverage.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/Rule.h"
#include "analyzer/report/Text.h"
#include "analyzer/support/Uri.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

namespace warpcheck::clangd {
namespace {

using llvm::json::Array;
using llvm::json::Object;

enum Severity : uint8_t { kError = 1, kWarning = 2, kHint = 4 };

Object diagnostic(llvm::json::Value range, Severity severity, llvm::StringRef rule, llvm::StringRef message) {
  // The codes are the names of clang-tidy checks, which is how editors know to offer a suppression comment.
  return Object{{"range", std::move(range)},
                {"severity", static_cast<int>(severity)},
                {"code", report::withRulePrefix(rule)},
                {"source", "clang-tidy"},
                {"message", support::printable(message)}};
}

/// The nearest line with the same text; if it was edited, its old number.
int64_t followLine(int64_t line, llvm::ArrayRef<llvm::StringRef> before,
                   llvm::ArrayRef<llvm::StringRef> after) {
  const llvm::StringRef text = before[std::min(line, std::ssize(before) - 1)];
  return std::ranges::min(llvm::to_vector(llvm::seq(std::ssize(after))), {}, [&](int64_t other) {
    return std::pair(after[other] != text, std::abs(other - line));
  });
}

class Writer {
public:
  Writer(const OpenFile &file, const Dialect &dialect) : file(file), dialect(dialect) {
    sources.set(file.path, file.text);
  }

  void add(const report::Error &error) {
    // A Python file is half written most of the time, and its own tools show that.
    show({.rule = "partial", .location = {file.path}, .message = error.text},
         command::isPython(file.path) && llvm::StringRef(error.text).ends_with("syntax error") ? kHint
                                                                                               : kError);
  }

  /// A template that is being written, or that a header leaves to its units, gets only a hint.
  void add(const report::KernelVerdict &kernel) {
    if (kernel.status == report::Status::Checked || kernel.location.file != file.path ||
        !file.wishes.showsVerdicts)
      return;
    report::Finding verdict{
        .rule = "partial", .location = kernel.location, .message = report::describe(kernel)};
    for (std::string &advice : report::adviceFor(kernel))
      verdict.notes.push_back({kernel.location, std::move(advice)});
    show(verdict, kernel.status == report::Status::Partial ? kWarning : kHint);
  }

  void add(const report::Finding &finding) {
    if (report::isActiveWarning(finding))
      show(finding, kWarning);
  }

  std::vector<Diagnostic> written;

private:
  bool isCoveredByComment(const std::string &rule, const report::Location &place) {
    report::UnitResult probe{.findings = {{.rule = rule, .location = place}}};
    project::applyNoLint(probe, sources);
    return probe.findings.front().suppression != report::Suppression::None;
  }

  /// A finding in a header moves to the call that leads to it.
  void show(const report::Finding &finding, Severity severity) {
    const std::vector<report::Location> places = report::placesToShow(finding);
    const auto own = std::ranges::find(places, file.path, &report::Location::file);
    const report::Location anchor = own == places.end() ? report::Location{file.path} : *own;
    const std::string check = report::withRulePrefix(finding.rule);
    if (file.wishes.hidden.contains(check) || isCoveredByComment(finding.rule, anchor))
      return;
    if (severity == kWarning && file.wishes.errors.contains(check))
      severity = kError;
    std::vector<report::Note> notes = report::notesOf(finding);
    if (anchor != finding.location)
      notes.insert(notes.begin(), {finding.location, "the finding lies here"});
    std::string message = finding.message;
    Array related;
    for (const report::Note &note : notes)
      if (dialect.takesRelatedPlaces)
        related.push_back(
            Object{{"location", locationOf(note.location.file.empty() ? anchor : note.location)},
                   {"message", support::printable(note.message)}});
      else
        message +=
            "\n" + note.location.file + ":" + std::to_string(note.location.line) + ": note: " + note.message;
    Diagnostic &added = written.emplace_back();
    added.shown = diagnostic(dialect.rangeOf(anchor, std::nullopt, sources), severity, finding.rule, message);
    added.shown["relatedInformation"] = std::move(related);
    for (const report::Fix &fix : finding.fixes)
      if (isOffered(fix))
        added.actions.push_back(actionFor(fix, added.shown));
  }

  Object locationOf(const report::Location &place) {
    return Object{
        {"uri", place.file == file.path ? file.uri : "file://" + support::percentEncoded(place.file)},
        {"range", dialect.rangeOf(place, std::nullopt, sources)}};
  }

  /// Another file may have unsaved changes, which the analysis has not seen.
  bool isOffered(const report::Fix &fix) const {
    return !fix.edits.empty() &&
           llvm::all_of(fix.edits, [&](const report::Edit &edit) { return edit.location.file == file.path; });
  }

  Object actionFor(const report::Fix &fix, const Object &shown) {
    Array edits;
    for (const report::Edit &edit : fix.edits)
      edits.push_back(Object{{"range", dialect.rangeOf(edit.location, edit.length, sources)},
                             {"newText", project::withLineEndingsOf(file.text, edit)}});
    return Object{{"title", support::printable(fix.description)},
                  {"kind", "quickfix"},
                  {"isPreferred", fix.safe},
                  {"diagnostics", Array{Object(shown)}},
                  {"edit", Object{{"changes", Object{{file.uri, std::move(edits)}}}}}};
  }

  const OpenFile &file;
  const Dialect &dialect;
  support::Sources sources;
};

} // namespace

std::vector<Diagnostic> diagnosticsOf(const report::UnitResult &result, const OpenFile &file,
                                      const Dialect &dialect) {
  Writer writer(file, dialect);
  for (const report::Error &error : result.errors)
    writer.add(error);
  for (const report::Finding &finding : result.findings)
    writer.add(finding);
  for (const report::KernelVerdict &kernel : result.kernels)
    writer.add(kernel);
  return std::move(writer.written);
}

std::vector<Object> carriedOver(llvm::ArrayRef<Diagnostic> diagnostics, llvm::StringRef earlier,
                                llvm::StringRef text) {
  const auto before = llvm::to_vector(llvm::split(earlier, '\n'));
  const auto after = llvm::to_vector(llvm::split(text, '\n'));
  std::vector<Object> carried;
  for (const Diagnostic &diagnostic : diagnostics) {
    Object &moved = carried.emplace_back(diagnostic.shown);
    moved.erase("relatedInformation");
    for (auto &[name, position] : *moved.getObject("range")) {
      llvm::json::Value &line = (*position.getAsObject())["line"];
      line = followLine(line.getAsInteger().value_or(0), before, after);
    }
  }
  return carried;
}

Object pendingDiagnostic() {
  const Object start{{"line", 0}, {"character", 0}};
  return diagnostic(Object{{"start", Object(start)}, {"end", Object(start)}}, kHint, "pending",
                    "the kernels are still being analysed");
}

} // namespace warpcheck::clangd
