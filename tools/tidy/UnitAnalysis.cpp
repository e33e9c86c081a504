#include "tools/tidy/UnitAnalysis.h"

#include "analyzer/driver/Analyze.h"
#include "analyzer/driver/Conclude.h"
#include "analyzer/driver/Salvage.h"
#include "analyzer/project/Baseline.h"
#include "analyzer/project/ConfigFile.h"
#include "analyzer/project/Exclude.h"
#include "analyzer/project/KernelMemo.h"
#include "analyzer/project/NoLint.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Workers.h"
#include "checkers/Registry.h"

#include <clang-tidy/ClangTidyDiagnosticConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <mutex>

namespace warpcheck::tidy {
namespace {

using llvm::StringRef;

constexpr double kEditorBudget = 0.25;
/// The worker shares the editor's address space, so only its time can be limited.
constexpr support::Limits kEditorLimits{.seconds = 30, .bytes = 0};

bool editor = false;

/// CheckOptions hold strings, so the items of a list are separated by semicolons.
llvm::Error applyCheckOption(StringRef key, StringRef value, StringRef directory,
                             project::Settings &settings) {
  StringRef name = key.rsplit('.').second;
  const auto *setting = llvm::find_if(project::allSettings(), [&](const project::Setting &known) {
    return known.name == name || optionName(known) == name;
  });
  if (setting == project::allSettings().end())
    return support::failure("unknown key '" + key + "' in CheckOptions");
  for (StringRef item : llvm::split(value, ';'))
    if (!item.trim().empty())
      if (llvm::Error error = project::applySetting(*setting, settings, item.trim(), directory))
        return error;
  return llvm::Error::success();
}

llvm::Expected<project::Settings> settingsOf(StringRef file, StringRef directory,
                                             const clang::tidy::ClangTidyContext &tidy) {
  auto settings = settingsFor(file);
  if (!settings)
    return settings;
  const auto &options = tidy.getOptions().CheckOptions;
  auto keys = llvm::to_vector(options.keys());
  llvm::sort(keys);
  for (StringRef key : keys)
    if (key.starts_with(report::kRulePrefix) || key.starts_with("warpcheck."))
      if (llvm::Error error = applyCheckOption(key, options.lookup(key).Value, directory, *settings))
        return error;
  for (const report::Rule &rule : checkers::rules())
    if (!tidy.isCheckEnabled(std::string(report::kRulePrefix) + std::string(rule.id)))
      settings->options.disabledRules.emplace(rule.id);
  if (editor)
    settings->options.budget *= kEditorBudget;
  return settings;
}

/// What earlier edits and earlier units have shown. An editor parses several files at once.
struct {
  std::mutex mutex;
  project::KernelMemo memo;
} shared;

report::UnitResult analyzeInWorker(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                                   const Options &options) {
  // The worker gets a copy, since it could be forked while another thread is changing the original.
  std::unique_lock copying(shared.mutex);
  project::KernelMemo memo = shared.memo;
  copying.unlock();
  report::UnitResult result;
  auto job = [&](size_t) {
    return memo.pack(driver::analyzeParsedUnit(context, preprocessor, {options, &memo, !editor},
                                               editor ? driver::Fixes::Unchecked : driver::Fixes::Checked));
  };
  driver::Salvage salvage;
  auto done = [&](size_t, llvm::Expected<std::string> output) {
    const std::scoped_lock lock(shared.mutex);
    if (llvm::Error error = shared.memo.unpack(std::move(output)).moveInto(result))
      result = salvage.resultWith("this unit was not analysed to its end: its worker " +
                                  llvm::toString(std::move(error)));
  };
  support::runInWorkers(1, 1, editor ? kEditorLimits : support::Limits(), job, done,
                        [&](size_t, StringRef checkpoint) { salvage.add(checkpoint); });
  return result;
}

} // namespace

void setInEditor() { editor = true; }
bool inEditor() { return editor; }

report::UnitResult analyzeForHost(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                                  const clang::tidy::ClangTidyContext &tidy) {
  const clang::SourceManager &sources = context.getSourceManager();
  auto current = sources.getFileManager().getVirtualFileSystem().getCurrentWorkingDirectory();
  std::string directory = current ? *current : "";
  std::string file =
      support::canonicalPath(sources.getFileEntryRefForID(sources.getMainFileID())->getName(), directory);
  auto settings = settingsOf(file, directory, tidy);
  if (!settings)
    return {.errors = {llvm::toString(settings.takeError())}};
  if (settings->excludes(file))
    return {};
  project::Baseline baseline;
  if (!settings->baseline.empty())
    if (llvm::Error error = project::Baseline::read(settings->baseline).moveInto(baseline))
      return {.errors = {llvm::toString(std::move(error))}};

  report::UnitResult result = analyzeInWorker(context, preprocessor, settings->options);
  report::canonicalizePaths(result, directory);
  result = report::merge(result);
  project::dropExcluded(result, *settings);
  support::Sources texts;
  texts.set(file, sources.getBufferData(sources.getMainFileID()).str());
  const auto suppress = [&](report::UnitResult &unfolded) {
    // The host reports a malformed comment itself.
    const std::vector<report::Error> errors = unfolded.errors;
    project::applyNoLint(unfolded, texts);
    unfolded.errors = errors;
    baseline.apply(unfolded, texts);
  };
  driver::conclude(result, suppress, settings->leastRank);
  return result;
}

llvm::Expected<project::Settings> settingsFor(StringRef file) {
  project::Settings settings;
  std::string config = project::findConfigFile(llvm::sys::path::parent_path(support::canonicalPath(file)));
  if (!config.empty())
    if (llvm::Error error = project::readConfigFile(config, settings))
      return error;
  return settings;
}

std::string optionName(const project::Setting &setting) {
  std::string name = setting.name.str();
  std::ranges::replace(name, '-', '_');
  return llvm::convertToCamelFromSnakeCase(name, /*capitalizeFirst=*/true);
}

} // namespace warpcheck::tidy
