#include "analyzer/report/Html.h"

#include "analyzer/model/Reasons.h"
#include "analyzer/report/Coverage.h"
#include "analyzer/report/Diff.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/Rule.h"
#include "analyzer/report/Text.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SHA256.h>

namespace warpcheck::report {
namespace {

#include "HtmlAssets.inc"

using llvm::formatv;
using llvm::StringRef;
using Event = Picture::Event;
using Remarks = std::map<uint32_t, std::vector<std::string>>; ///< by line

constexpr llvm::StringLiteral kOpening = "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                                         "<meta name=\"generator\" content=\"warpcheck\">\n";
constexpr size_t kOpenAtFirst = 5;
constexpr uint32_t kContextLines = 2;
constexpr size_t kLongestLine = 400;

/// Every string that is not this file's own goes through here.
std::string escaped(StringRef text) {
  std::string result;
  llvm::raw_string_ostream out(result);
  llvm::printHTMLEscaped(support::printable(text), out);
  return result;
}

std::string tag(StringRef word) { return formatv(R"(<span class="tag {0}">{0}</span>)", word); }

const char *classOf(Event::Kind kind) {
  switch (kind) {
  case Event::Kind::Access: return "access";
  case Event::Kind::Barrier: return "barrier";
  case Event::Kind::Jump: return "jump";
  case Event::Kind::SkippedBarrier:
  case Event::Kind::MissingBarrier: break;
  }
  return "absent";
}

class Page {
public:
  Page(StringRef root, llvm::raw_ostream &out) : root(root), out(out) {}

  void write(const UnitResult &result) {
    // The policy lets only this page's own script run, and nothing be loaded.
    out << kOpening << R"(<meta name="viewport" content="width=device-width">)"
        << formatv(
               R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{0}'">)",
               llvm::encodeBase64(llvm::SHA256::hash(llvm::arrayRefFromStringRef(kReportJs))))
        << "\n<title>warpcheck</title>\n<style>" << kReportCss << "</style>\n<h1>warpcheck</h1>\n"
        << "<p class=\"totals\">" << escaped(totalsOf(result)) << "</p>\n";
    for (const Error &error : result.errors)
      out << "<pre><span class=\"own\">" << escaped(error.text) << "</span></pre>\n";
    writeFilters(result);
    for (const auto [position, finding] : llvm::enumerate(byUrgency(result.findings)))
      write(*finding, position < kOpenAtFirst && isActiveWarning(*finding));
    out << "<h2>Kernels</h2>\n";
    for (const KernelVerdict &kernel : result.kernels)
      write(kernel);
    out << "<script>" << kReportJs << "</script>\n</html>\n";
  }

private:
  std::string pathOf(const Location &location) const {
    return escaped(support::relativeTo(location.file, root));
  }
  std::string placeOf(const Location &location) const {
    return location.file.empty()
               ? ""
               : formatv(R"(<span class="place">{0}:{1}</span>)", pathOf(location), location.line).str();
  }

  void writeFilters(const UnitResult &result) {
    std::map<StringRef, std::set<std::string>> choices{{"file", {}}, {"rule", {}}};
    for (const Finding &finding : result.findings) {
      choices["rule"].insert(finding.rule);
      choices["file"].insert(pathOf(finding.location));
    }
    out << "<form>";
    for (const auto &[name, values] : llvm::reverse(choices)) {
      out << formatv(R"(<label>{0} <select name="{0}"><option value="">all</option>)", name);
      for (const std::string &value : values)
        out << formatv(R"(<option value="{0}">{0}</option>)", value);
      out << "</select></label>";
    }
    out << R"(<label>least rank <input name="rank" type="number" min="0" max="100" value="0"></label>)"
        << "<output name=\"shown\"></output></form>\n";
  }

  void write(const Finding &finding, bool isOpen) {
    out << formatv(R"(<details class="finding" data-rule="{0}" data-file="{1}" data-rank="{2}"{3}><summary>)",
                   finding.rule, pathOf(finding.location), finding.rank, isOpen ? " open" : "")
        << tag(isSuppressed(finding)             ? "suppressed"
               : finding.level == Level::Warning ? "warning"
                                                 : "note")
        << "<b>" << escaped(finding.message) << "</b>"
        << formatv(R"(<span class="meta">{0} in {1}, {2}{3}, rank {4}</span></summary><div>)",
                   placeOf(finding.location), escaped(finding.kernel), kRulePrefix, finding.rule,
                   finding.rank);
    writeLanes(finding.picture);
    for (const Picture::Counts &counts : finding.picture.counts)
      writePhases(finding.picture.element, counts);
    writeSource(finding);
    for (const Fix &fix : finding.fixes)
      write(fix);
    out << "</div></details>\n";
  }

  void writeLanes(const Picture &picture) {
    if (picture.threads.empty())
      return;
    out << "<h3>"
        << (picture.element.empty() ? "Two threads" : "Two threads meet on " + escaped(picture.element))
        << "; time runs down</h3><div class=\"lanes\">";
    for (const std::string &thread : picture.threads)
      out << "<div class=\"thread\">" << escaped(thread) << "</div>";
    for (const auto [time, event] : llvm::enumerate(picture.events))
      out << formatv(R"(<div class="{0} {1}" style="grid-row:{2}">{3}{4}</div>)", classOf(event.kind),
                     event.thread == Event::kAllThreads ? "both" : "lane" + std::to_string(event.thread),
                     time + 2, escaped(event.text),
                     placeOf({llvm::sys::path::filename(event.location.file).str(), event.location.line}));
    out << "</div>";
  }

  void writePhases(StringRef mbarrier, const Picture::Counts &counts) {
    const auto row = [&](const std::string &phase, StringRef unit, int64_t got, int64_t expected,
                         const std::string &label) {
      out << formatv(
          R"(<b>{0}</b><span>{1}</span><span class="bar"><span class="{2}" style="width:{3}%"></span></span><span>{4}</span>)",
          phase, unit, got == expected ? "" : "short",
          std::clamp<int64_t>(100 * got / std::max<int64_t>(expected, 1), 0, 100), label);
    };
    out << "<h3>The phases of " << escaped(mbarrier) << "</h3><div class=\"phases\">";
    if (counts.phase > 0)
      row(counts.phase == 1 ? "phase 0" : formatv("phases 0 to {0}", counts.phase - 1).str(), "", 1, 1,
          "complete");
    row(formatv("phase {0}", counts.phase), "arrivals", counts.arrivals, counts.expectedArrivals,
        formatv("{0} of {1}", counts.arrivals, counts.expectedArrivals));
    if (counts.bytes != 0 || counts.expectedBytes != 0)
      row("", "bytes", counts.bytes, counts.expectedBytes,
          formatv("{0} of {1}", counts.bytes, counts.expectedBytes));
    out << "</div>";
  }

  void writeSource(const Finding &finding) {
    // The finding's own file first.
    std::map<std::pair<bool, std::string>, Remarks> files;
    files[{false, finding.location.file}][finding.location.line];
    for (const Note &note : finding.notes) {
      const Location &place = note.location.file.empty() ? finding.location : note.location;
      files[{place.file != finding.location.file, place.file}][place.line].push_back(note.message);
    }
    for (const auto &[key, remarks] : files)
      writeExcerpts(key.second, remarks, key.first ? 0 : finding.location.line);
  }

  void writeExcerpts(const std::string &file, const Remarks &remarks, uint32_t ownLine) {
    out << "<h3>" << pathOf({file}) << "</h3><pre>";
    const auto lines = static_cast<uint32_t>(sources.lines(file).size());
    uint32_t next = 1;
    const auto writeUpTo = [&](uint32_t last, StringRef kind) {
      for (; next <= last; ++next)
        out << formatv(R"(<span data-line="{0}" class="{1}">{2}</span>)", next, kind,
                       escaped(sources.line(file, next).take_front(kLongestLine)));
    };
    for (const auto &[line, messages] : remarks) {
      const uint32_t first = line - std::min(line, kContextLines);
      if (first > next && next > 1)
        out << "<span>&#8942;</span>";
      next = std::max(next, first);
      const StringRef kind = line == ownLine ? "own" : "marked";
      writeUpTo(std::max(line, 1U) - 1, "");
      writeUpTo(line, kind);
      for (const std::string &message : messages)
        out << formatv(R"(<span class="said {0}">{1}</span>)", kind, escaped(message));
      const auto later = remarks.upper_bound(line);
      writeUpTo(std::min({line + kContextLines, lines, later == remarks.end() ? lines : later->first - 1}),
                "");
    }
    out << "</pre>";
  }

  void write(const Fix &fix) {
    out << "<h3>"
        << (fix.edits.empty() ? "Advice: "
            : fix.safe        ? "Safe fix: "
                              : "Unsafe fix: ")
        << escaped(fix.description) << "</h3>";
    if (fix.edits.empty())
      return;
    out << "<pre>";
    const std::string diff = diffOf(fix.edits, root, sources);
    for (const StringRef line : llvm::split(StringRef(diff).rtrim('\n'), '\n'))
      if (!line.starts_with("--- a/"))
        out << formatv(R"(<span class="{0}">{1}</span>)",
                       line.starts_with("+++ b/") || line.starts_with("@@") ? "place"
                       : line.starts_with("+")                              ? "added"
                       : line.starts_with("-")                              ? "removed"
                                                                            : "",
                       escaped(line.substr(line.starts_with("+++ b/") ? 6 : 0, kLongestLine).rtrim('\r')));
    out << "</pre>";
  }

  void write(const KernelVerdict &kernel) {
    out << "<details class=\"kernel\"><summary>" << tag(nameOf(kernel.status))
        << (isProvedRaceFree(kernel) ? tag("proved") : "") << "<b>" << escaped(kernel.name) << "</b> "
        << placeOf(kernel.location) << "</summary><div><ul>";
    if (!kernel.proved.empty())
      out << "<li>" << tag("proved") << "free of " << llvm::join(kernel.proved, ", ") << "</li>";
    for (const model::Entry &entry : kernel.coverage) {
      const model::ReasonTraits &traits = model::traitsOf(entry.reason);
      out << "<li>" << tag(model::nameOf(traits.weight)) << escaped(model::messageOf(entry)) << ' '
          << placeOf(entry.place);
      if (traits.weight == model::Weight::Gap)
        out << "<span class=\"meta\">" << escaped(traits.explanation) << "</span>";
      out << "</li>";
    }
    out << "</ul></div></details>\n";
  }

  StringRef root;
  llvm::raw_ostream &out;
  support::Sources sources;
};

} // namespace

std::string toHtml(const UnitResult &result, StringRef root) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Page(root, out).write(result);
  return text;
}

bool isOwnHtml(StringRef text) { return text.starts_with(kOpening); }

} // namespace warpcheck::report
