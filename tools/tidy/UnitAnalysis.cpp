#include "tools/tidy/UnitAnalysis.h"

#include "analyzer/driver/Analyze.h"
#include "analyzer/driver/Conclude.h"
#include "analyzer/driver/Salvage.h"
#include "analyzer/frontend/parse/Instantiations.h"
#include "analyzer/project/Cache.h"
#include "analyzer/project/ConfigFile.h"
#include "analyzer/project/Exclude.h"
#include "analyzer/project/KernelMemo.h"
#include "analyzer/project/NoLint.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/Files.h"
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
    if (!tidy.isCheckEnabled(report::withRulePrefix(rule.id)))
      settings->options.disabledRules.emplace(rule.id);
  return settings;
}

std::string directoryOf(const clang::SourceManager &sources) {
  const auto current = sources.getFileManager().getVirtualFileSystem().getCurrentWorkingDirectory();
  return current ? *current : "";
}

/// What earlier edits and earlier units have shown. An editor parses several files at once.
struct {
  std::mutex mutex;
  std::optional<project::Cache> cache;
  std::optional<project::KernelMemo> memo;
} shared;

/// A worker gets a copy, since it could be forked while another thread is changing the original. Under
/// clang-tidy the running program is not warpcheck, and its build would not tell when the cache is stale.
project::KernelMemo copyOfMemo(Host host) {
  const std::scoped_lock lock(shared.mutex);
  if (shared.memo)
    return *shared.memo;
  if (const std::string folder = project::defaultCacheFolder(); host == Host::Editor && !folder.empty())
    shared.cache.emplace(folder, project::runningBuild()).prune();
  return shared.memo.emplace(shared.cache ? &*shared.cache : nullptr);
}

} // namespace

UnitAnalysis::UnitAnalysis(Host host, clang::ASTContext &context, clang::Preprocessor &preprocessor,
                           const clang::tidy::ClangTidyContext &tidy) {
  const clang::SourceManager &sources = context.getSourceManager();
  directory = directoryOf(sources);
  file = mainFileOf(context);
  text = frontend::withoutInstantiations(sources.getBufferData(sources.getMainFileID()));
  const auto work = [&](const driver::Request &request) {
    return driver::analyzeParsedUnit(context, preprocessor, request,
                                     host == Host::Editor ? driver::Fixes::Unchecked
                                                          : driver::Fixes::Checked);
  };
  if (llvm::Error error = start(host, settingsOf(file, directory, tidy), work))
    faults.emplace_back(llvm::toString(std::move(error)));
}

UnitAnalysis::UnitAnalysis(std::string file, std::string text)
    : file(std::move(file)), text(std::move(text)) {
  const auto work = [&](const driver::Request &request) {
    return driver::analyzeFile({.file = this->file, .contents = this->text}, request);
  };
  if (llvm::Error error = start(Host::Editor, settingsFor(this->file), work))
    faults.emplace_back(llvm::toString(std::move(error)));
}

llvm::Error UnitAnalysis::start(Host host, llvm::Expected<project::Settings> given, Work work) {
  if (llvm::Error error = std::move(given).moveInto(settings))
    return error;
  if (settings.excludes(file))
    return llvm::Error::success();
  if (!settings.baseline.empty())
    if (llvm::Error error = project::Baseline::read(settings.baseline).moveInto(baseline))
      return error;
  if (host == Host::Editor)
    settings.options.budget *= kEditorBudget;
  project::KernelMemo memo = copyOfMemo(host);
  const auto job = [&] { return memo.pack(work({settings.options, &memo, host == Host::Tidy})); };
  if (llvm::Error error =
          support::Worker::start(host == Host::Editor ? kEditorLimits : support::Limits(), job)
              .moveInto(worker))
    return support::failure("this unit was not analysed: its worker " + llvm::toString(std::move(error)));
  return llvm::Error::success();
}

bool UnitAnalysis::hasEnded(std::optional<std::chrono::milliseconds> patience) {
  return !worker || support::Worker::awaitAny(worker.get(), patience) != nullptr;
}

report::UnitResult UnitAnalysis::result() {
  report::UnitResult result{.errors = faults};
  if (!worker)
    return result;
  driver::Salvage salvage;
  llvm::Expected<std::string> output = worker->finish([&](StringRef checkpoint) { salvage.add(checkpoint); });
  std::unique_lock lock(shared.mutex);
  if (llvm::Error error = shared.memo->unpack(std::move(output)).moveInto(result))
    result = salvage.resultWith("this unit was not analysed to its end: its worker " +
                                llvm::toString(std::move(error)));
  lock.unlock();
  report::canonicalizePaths(result, directory);
  result = report::merge(result);
  project::dropExcluded(result, settings);
  support::Sources texts;
  texts.set(file, text);
  const auto suppress = [&](report::UnitResult &unfolded) {
    // clang-tidy reports a malformed comment itself.
    const std::vector<report::Error> errors = unfolded.errors;
    project::applyNoLint(unfolded, texts);
    unfolded.errors = errors;
    baseline.apply(unfolded, texts);
  };
  driver::conclude(result, suppress, settings.leastRank);
  return result;
}

std::string mainFileOf(const clang::ASTContext &context) {
  const clang::SourceManager &sources = context.getSourceManager();
  return support::canonicalPath(sources.getFileEntryRefForID(sources.getMainFileID())->getName(),
                                directoryOf(sources));
}

Takeover &takeover() {
  static Takeover editor;
  return editor;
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
