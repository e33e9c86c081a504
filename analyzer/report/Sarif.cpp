#include "analyzer/report/Sarif.h"

#include "BuildSettings.h"
#include "analyzer/model/Reasons.h"
#include "analyzer/report/Coverage.h"
#include "analyzer/report/Fingerprint.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Uri.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <nlohmann/json.hpp>

namespace warpcheck::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char *kToolName = "warpcheck";
constexpr const char *kRootId = "%SRCROOT%";
// GitHub refuses a log with more.
constexpr size_t kMostResults = 25'000;
constexpr size_t kMostRelatedLocations = 999;

/// Those that deserve a look first, in their own order.
std::vector<const Finding *> withinLimit(llvm::ArrayRef<Finding> findings) {
  std::vector<const Finding *> kept = byUrgency(findings);
  kept.resize(std::min(kept.size(), kMostResults));
  llvm::sort(kept);
  return kept;
}

std::string escaped(llvm::StringRef text, llvm::StringRef special) {
  std::string result;
  for (char byte : text) {
    if (special.contains(byte))
      result += '\\';
    result += byte;
  }
  return result;
}

/// Only "[text](target)" is a link in a plain message, so `tile[0]` can stay as it is.
std::string plain(llvm::StringRef text) { return text.contains("](") ? escaped(text, "\\[]") : text.str(); }
std::string markdown(llvm::StringRef text) { return escaped(text, "\\`*_[]<>&~|#!@$"); }

Json textOf(llvm::StringRef text) { return {{"text", plain(text)}}; }

uint32_t utf16Length(llvm::StringRef text) {
  text.consume_front(support::kByteOrderMark);
  llvm::SmallVector<llvm::UTF16> units;
  // A line that is not UTF-8 is taken to have one character to a byte, as Latin-1 has.
  return llvm::convertUTF8ToUTF16String(text, units) ? units.size() : text.size();
}

Json describe(const Rule &rule) {
  std::string id = withRulePrefix(rule.id);
  // A page opens with its title, then a paragraph on what the rule finds.
  llvm::StringRef opening = llvm::StringRef(rule.page).split("\n\n").second.split("\n\n").first;
  bool isProse = !opening.empty() && !opening.starts_with("#");
  return {{"id", id},
          {"shortDescription", {{"text", rule.summary}}},
          {"fullDescription", {{"text", isProse ? std::string_view(opening) : rule.summary}}},
          {"help", {{"text", rule.page}, {"markdown", rule.page}}},
          {"defaultConfiguration", {{"level", "warning"}}},
          {"properties", {{"tags", Json::array({"correctness", "gpu"})}, {"precision", "high"}}}};
}

class Writer {
public:
  Writer(llvm::ArrayRef<Rule> rules, llvm::StringRef root) : rules(rules), root(root) {}

  Json run(const UnitResult &unit) {
    Json driver = {{"name", kToolName}, {"semanticVersion", kVersion}, {"rules", Json::array()}};
    for (const Rule &rule : rules)
      driver["rules"].push_back(describe(rule));
    Json results = Json::array();
    const bool anyIsSuppressed = llvm::any_of(unit.findings, isSuppressed);
    for (const Finding *finding : withinLimit(unit.findings)) {
      results.push_back(result(*finding));
      // SARIF wants this on all results or on none.
      if (anyIsSuppressed)
        results.back().emplace("suppressions", Json::array());
    }
    Json kernels = Json::array();
    for (const KernelVerdict &verdict : unit.kernels)
      kernels.push_back(kernel(verdict));
    return {{"tool", {{"driver", driver}}},
            {"invocations", Json::array({invocation(unit)})},
            {"originalUriBaseIds",
             {{kRootId, {{"uri", "file://" + support::percentEncoded(root.rtrim('/')) + "/"}}}}},
            {"columnKind", "utf16CodeUnits"},
            {"results", results},
            {"properties", {{"kernels", kernels}}}};
  }

private:
  static Json invocation(const UnitResult &unit) {
    Json notifications = Json::array();
    if (!anyWasAnalysed(unit.kernels))
      notifications.push_back({{"level", "warning"}, {"message", textOf(kNothingAnalysed)}});
    if (unit.findings.size() > kMostResults)
      notifications.push_back({{"level", "warning"},
                               {"message", textOf(std::to_string(unit.findings.size() - kMostResults) +
                                                  " findings of the lowest ranks are left out")}});
    for (const Error &error : unit.errors)
      notifications.push_back({{"level", "error"}, {"message", textOf(error.text)}});
    for (const std::string &remark : unit.remarks)
      notifications.push_back({{"level", "note"}, {"message", textOf(remark)}});
    return {{"executionSuccessful", unit.errors.empty()}, {"toolExecutionNotifications", notifications}};
  }

  Json kernel(const KernelVerdict &verdict) const {
    Json proved = Json::array();
    for (const std::string &rule : verdict.proved)
      proved.push_back(withRulePrefix(rule));
    return {{"name", verdict.name},
            {"file", support::relativeTo(verdict.location.file, root).str()},
            {"line", verdict.location.line},
            {"status", nameOf(verdict.status)},
            {"reason", reasonOf(verdict)},
            {"instantiations", verdict.instantiations},
            {"instantiationsRun", verdict.instantiationsRun},
            {"coverage", coverage(verdict.coverage)},
            {"proved", proved}};
  }

  Json coverage(const model::Ledger &ledger) const {
    Json entries = Json::array();
    for (const model::Entry &entry : ledger) {
      const model::ReasonTraits &traits = model::traitsOf(entry.reason);
      Json item = {{"reason", traits.id},
                   {"weight", model::nameOf(traits.weight)},
                   {"message", model::messageOf(entry)}};
      if (!entry.place.file.empty()) {
        item["file"] = support::relativeTo(entry.place.file, root).str();
        item["line"] = entry.place.line;
      }
      if (traits.weight == model::Weight::Gap)
        item["advice"] = traits.explanation;
      // Entries on one line differ only in their columns, which are not shown.
      if (entries.empty() || entries.back() != item)
        entries.push_back(std::move(item));
    }
    return entries;
  }

  Json result(const Finding &finding) {
    Json result = {{"ruleId", withRulePrefix(finding.rule)},
                   {"ruleIndex", std::ranges::find(rules, finding.rule, &Rule::id) - rules.begin()},
                   {"level", finding.level == Level::Warning ? "warning" : "note"},
                   {"rank", finding.rank},
                   {"message", message(finding)},
                   {"locations", Json::array({place(finding.location)})},
                   {"partialFingerprints", {{"warpcheck/v1", distinctFingerprintOf(finding)}}},
                   {"properties", {{"kernel", finding.kernel}}}};
    for (auto [index, note] :
         llvm::enumerate(llvm::ArrayRef(finding.notes).take_front(kMostRelatedLocations))) {
      Json related = step(note);
      related["id"] = index + 1;
      result["relatedLocations"].push_back(related);
    }
    for (const std::vector<Note> &chain : finding.callChains)
      if (!chain.empty())
        result["codeFlows"].push_back(flow(chain));
    if (!finding.picture.threads.empty())
      result["codeFlows"].push_back(flow(finding.picture));
    for (const Fix &proposal : finding.fixes)
      if (!proposal.edits.empty())
        result["fixes"].push_back(fix(proposal));
    if (finding.suppression != Suppression::None)
      result["suppressions"].push_back(
          {{"kind", finding.suppression == Suppression::Comment ? "inSource" : "external"}});
    return result;
  }

  /// The first of several that agree keeps the fingerprint that a baseline has for it.
  std::string distinctFingerprintOf(const Finding &finding) {
    const std::string own = fingerprintOf(finding, sources);
    const unsigned number = ++fingerprints[{finding.location.file, own}];
    return number == 1 ? own : own + ":" + std::to_string(number);
  }

  Json flow(const Picture &picture) {
    Json flows = Json::array();
    for (const auto [number, thread] : llvm::enumerate(picture.threads)) {
      Json steps = Json::array();
      for (const auto [time, event] : llvm::enumerate(picture.events))
        if (!event.location.file.empty() &&
            (event.thread == Picture::Event::kAllThreads || std::cmp_equal(event.thread, number)))
          steps.push_back({{"location", step({event.location, event.text})}, {"executionOrder", time + 1}});
      flows.push_back({{"id", thread}, {"message", textOf(thread)}, {"locations", steps}});
    }
    return {{"threadFlows", flows}};
  }

  /// Code scanning shows a related location only where the message links to it.
  static Json message(const Finding &finding) {
    std::string text = plain(finding.message);
    std::string formatted = markdown(finding.message) + "\n";
    for (auto [index, note] :
         llvm::enumerate(llvm::ArrayRef(finding.notes).take_front(kMostRelatedLocations))) {
      std::string target = "](" + std::to_string(index + 1) + ")";
      text += "\n[" + escaped(note.message, "\\[]") + target;
      formatted += "\n- [" + markdown(note.message) + target;
    }
    return {{"text", text}, {"markdown", formatted}};
  }

  Json flow(llvm::ArrayRef<Note> chain) {
    Json steps = Json::array();
    for (auto [depth, call] : llvm::enumerate(chain))
      steps.push_back({{"location", step(call)}, {"nestingLevel", depth}});
    return {{"threadFlows", Json::array({Json{{"locations", steps}}})}};
  }

  Json fix(const Fix &proposal) {
    std::map<std::string, Json> replacements;
    for (const Edit &edit : proposal.edits)
      replacements[edit.location.file].push_back({{"deletedRegion", region(edit.location, edit.length)},
                                                  {"insertedContent", {{"text", edit.text}}}});
    Json changes = Json::array();
    for (const auto &[file, list] : replacements)
      changes.push_back({{"artifactLocation", artifact(file)}, {"replacements", list}});
    return {{"description", textOf(proposal.description)},
            {"artifactChanges", changes},
            {"properties", {{"safe", proposal.safe}}}};
  }

  Json step(const Note &note) {
    Json location = place(note.location);
    location["message"] = textOf(note.message);
    return location;
  }

  Json place(const Location &location) {
    if (location.file.empty())
      return Json::object();
    Json physical = {{"artifactLocation", artifact(location.file)}};
    if (location.line != 0)
      physical["region"] =
          region(location, support::tokenLength(sources.line(location.file, location.line), location.column));
    return {{"physicalLocation", physical}};
  }

  Json artifact(llvm::StringRef file) const {
    llvm::StringRef path = support::relativeTo(file, root);
    if (path.starts_with("/"))
      return {{"uri", "file://" + support::percentEncoded(path)}};
    return {{"uri", support::percentEncoded(path)}, {"uriBaseId", kRootId}};
  }

  /// `length` counts bytes, and may reach over the end of the line.
  Json region(const Location &start, uint32_t length) {
    if (start.column == 0)
      return {{"startLine", start.line}};
    auto lines = sources.lines(start.file);
    if (start.line > lines.size())
      return {{"startLine", start.line}, {"startColumn", start.column}};
    llvm::StringRef first = lines[start.line - 1];
    const char *end = first.data() + start.column - 1 + length;
    uint32_t endLine = start.line;
    while (endLine < lines.size() && lines[endLine].data() <= end)
      ++endLine;
    llvm::StringRef last = lines[endLine - 1];
    return {{"startLine", start.line},
            {"startColumn", utf16Length(first.take_front(start.column - 1)) + 1},
            {"endLine", endLine},
            {"endColumn", utf16Length(last.take_front(end - last.data())) + 1}};
  }

  llvm::ArrayRef<Rule> rules;
  llvm::StringRef root;
  support::Sources sources;
  std::map<std::pair<std::string, std::string>, unsigned> fingerprints; ///< so far, by file
};

} // namespace

std::string toSarif(const UnitResult &result, llvm::ArrayRef<Rule> rules, llvm::StringRef root,
                    llvm::StringRef shard) {
  Json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
              {"version", "2.1.0"},
              {"runs", Json::array({Writer(rules, root).run(result)})}};
  if (!shard.empty())
    log["properties"]["shard"] = shard;
  return log.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

bool isOwnSarif(const llvm::json::Value &log) {
  const llvm::json::Object *object = log.getAsObject();
  const llvm::json::Array *runs = object ? object->getArray("runs") : nullptr;
  object = runs && runs->size() == 1 ? runs->front().getAsObject() : nullptr;
  for (const char *key : {"tool", "driver"})
    object = object ? object->getObject(key) : nullptr;
  return object && object->getString("name") == kToolName;
}

} // namespace warpcheck::report
