#include "analyzer/report/JsonReport.h"

#include "BuildSettings.h"
#include "analyzer/model/Reasons.h"
#include "analyzer/report/Merge.h"
#include "analyzer/report/Rule.h"
#include "analyzer/report/Text.h"
#include "analyzer/support/Files.h"

#include <nlohmann/json.hpp>

namespace warpcheck::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char *kToolName = "warpcheck";

class Writer {
public:
  explicit Writer(llvm::StringRef root) : root(root) {}

  Json operator()(const Finding &finding) const {
    const char *suppression = finding.suppression == Suppression::Comment ? "comment" : "baseline";
    return at(finding.location, {{"rule", withRulePrefix(finding.rule)},
                                 {"level", finding.level == Level::Warning ? "warning" : "note"},
                                 {"rank", finding.rank},
                                 {"kernel", finding.kernel},
                                 {"message", finding.message},
                                 {"suppressedBy", isSuppressed(finding) ? Json(suppression) : Json()},
                                 {"notes", all(notesOf(finding))},
                                 {"fixes", all(finding.fixes)}});
  }
  Json operator()(const Note &note) const { return at(note.location, {{"message", note.message}}); }
  Json operator()(const Fix &fix) const {
    return {{"description", fix.description}, {"safe", fix.safe}, {"edits", all(fix.edits)}};
  }
  Json operator()(const Edit &edit) const {
    return at(edit.location, {{"length", edit.length}, {"text", edit.text}});
  }
  Json operator()(const KernelVerdict &kernel) const {
    Json proved = Json::array();
    for (const std::string &rule : kernel.proved)
      proved.push_back(withRulePrefix(rule));
    return at(kernel.location, {{"name", kernel.name},
                                {"status", nameOf(kernel.status)},
                                {"proved", proved},
                                {"coverage", all(kernel.coverage)}});
  }
  Json operator()(const model::Entry &entry) const {
    const model::ReasonTraits &traits = model::traitsOf(entry.reason);
    return at(entry.place, {{"reason", traits.id},
                            {"weight", model::nameOf(traits.weight)},
                            {"message", model::messageOf(entry)}});
  }
  Json operator()(const Error &error) const { return error.text; }

  Json all(const auto &items) const {
    Json array = Json::array();
    for (const auto &item : items)
      array.push_back((*this)(item));
    return array;
  }

private:
  Json at(const Location &place, Json fields) const {
    if (!place.file.empty())
      fields.update({{"file", support::relativeTo(place.file, root).str()},
                     {"line", place.line},
                     {"column", place.column}});
    return fields;
  }

  llvm::StringRef root;
};

} // namespace

std::string toJsonReport(const UnitResult &result, llvm::StringRef root, llvm::StringRef shard) {
  const Writer writer(root);
  Json report = {{"tool", kToolName},
                 {"version", kVersion},
                 {"findings", writer.all(result.findings)},
                 {"counts", countsByRule(result)},
                 {"kernels", writer.all(result.kernels)},
                 {"errors", writer.all(result.errors)}};
  if (!shard.empty())
    report["properties"]["shard"] = shard;
  return report.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

bool isOwnJsonReport(const llvm::json::Value &report) {
  return report.getAsObject() != nullptr && report.getAsObject()->getString("tool") == kToolName;
}

} // namespace warpcheck::report
