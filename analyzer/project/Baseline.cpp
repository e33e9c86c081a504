#include "analyzer/project/Baseline.h"

#include "analyzer/report/Fingerprint.h"
#include "analyzer/report/Rule.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Json.h"

#include <llvm/Support/FormatVariadic.h>

#include <filesystem>

namespace warpcheck::project {
namespace {

namespace json = llvm::json;
using support::asUtf8;

constexpr int kFormatVersion = 1;

std::filesystem::path folderOf(llvm::StringRef path) {
  return std::filesystem::path(support::canonicalPath(path)).parent_path();
}

} // namespace

llvm::Expected<Baseline> Baseline::read(llvm::StringRef path) {
  auto value = support::readJson(path);
  if (!value)
    return value.takeError();
  const json::Object *root = value->getAsObject();
  if (!root || root->getInteger("version") != kFormatVersion || !root->getArray("findings"))
    return support::failure(path + " is not a baseline of format version 1; make one with --write-baseline");
  Baseline baseline;
  for (auto [index, item] : llvm::enumerate(*root->getArray("findings"))) {
    const json::Object *entry = item.getAsObject();
    if (!entry || !entry->getString("file") || !entry->getString("fingerprint"))
      return support::failure(path + ": finding " + llvm::Twine(index + 1) +
                              " lacks its file or its fingerprint");
    baseline.entries.emplace(
        std::pair(asUtf8(support::canonicalPath(*entry->getString("file"), folderOf(path).native())),
                  entry->getString("fingerprint")->str()),
        llvm::formatv("{0} in '{1}'", entry->getString("rule").value_or("a finding"),
                      entry->getString("kernel").value_or("")));
  }
  return baseline;
}

llvm::Error Baseline::write(llvm::StringRef path, const report::UnitResult &result,
                            support::Sources &sources) {
  json::Array findings;
  for (const report::Finding &finding : result.findings)
    if (finding.suppression != report::Suppression::Comment)
      findings.push_back(json::Object{
          {"file", asUtf8(std::filesystem::path(finding.location.file).lexically_proximate(folderOf(path)))},
          {"rule", report::withRulePrefix(finding.rule)},
          {"kernel", asUtf8(finding.kernel)},
          {"fingerprint", report::fingerprintOf(finding, sources)}});
  json::Value root = json::Object{{"version", kFormatVersion}, {"findings", std::move(findings)}};
  return support::writeAtomically(path, llvm::formatv("{0:2}\n", root).str());
}

std::vector<report::Note> Baseline::apply(report::UnitResult &result, support::Sources &sources) const {
  auto unused = entries;
  for (report::Finding &finding : result.findings) {
    if (finding.suppression != report::Suppression::None)
      continue;
    auto entry = unused.find({asUtf8(finding.location.file), report::fingerprintOf(finding, sources)});
    if (entry == unused.end())
      continue;
    unused.erase(entry);
    finding.suppression = report::Suppression::Baseline;
  }
  std::vector<report::Note> notes;
  for (const auto &[key, subject] : unused)
    notes.push_back({{key.first}, "the baseline's entry for " + subject + " suppresses no finding"});
  return notes;
}

} // namespace warpcheck::project
