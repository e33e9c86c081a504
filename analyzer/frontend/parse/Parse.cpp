#include "analyzer/frontend/parse/Parse.h"

#include "analyzer/command/DevicePass.h"
#include "analyzer/frontend/parse/CompileErrors.h"
#include "analyzer/frontend/parse/Dialect.h"
#include "analyzer/frontend/parse/Instantiations.h"
#include "analyzer/frontend/parse/LastingRepairs.h"
#include "analyzer/frontend/parse/LazyLoading.h"
#include "analyzer/frontend/parse/Repeatability.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/CpuTime.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Workers.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm/Support/FileSystem.h>

#include <set>

namespace warpcheck::frontend {
namespace {

/// One repair can uncover the next, as in `p + a + b`.
constexpr unsigned kMostRepairs = 4;

/// Notes what a result depends on: the files that were read, and those that would have been had they existed.
class RecordingFiles : public llvm::vfs::ProxyFileSystem {
public:
  RecordingFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override {
    auto found = ProxyFileSystem::status(path);
    if (!found)
      paths.insert(path.str());
    return found;
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override {
    paths.insert(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

  std::set<std::string> paths;
};

/// One run of the compiler over a unit.
class Compilation {
public:
  llvm::Error prepare(const command::Unit &unit) {
    auto words = command::devicePassCommand(unit);
    if (!words)
      return words.takeError();
    if (!unit.contents)
      if (auto text = support::readSource(words->back()); !text)
        return text.takeError();
    std::vector<const char *> arguments;
    for (const std::string &word : *words)
      arguments.push_back(word.c_str());
    arguments.insert(arguments.begin() + 1, {"-fsyntax-only", "-w"});
    clang::DiagnosticOptions options;
    auto engine =
        clang::CompilerInstance::createDiagnostics(*files, options, &errors, /*ShouldOwnClient=*/false);
    std::shared_ptr invocation = clang::createInvocation(arguments, {.Diags = engine});
    if (!invocation || !errors.empty())
      return support::failure("Clang refuses the compiler flags of " + unit.file);
    adjust(*invocation, unit, words->back());
    hasOwnPrecompiledHeader = !unit.precompiled.empty();
    enableNvccDialect();
    start(std::move(invocation), files);
    return llvm::Error::success();
  }

  /// Repeats another tool's compilation from the start, without its preamble.
  llvm::Error prepare(clang::CompilerInstance &host) {
    auto invocation = std::make_shared<clang::CompilerInvocation>(host.getInvocation());
    invocation->getFrontendOpts().DisableFree = false;
    clang::PreprocessorOptions &options = invocation->getPreprocessorOpts();
    options.ImplicitPCHInclude.clear();
    options.PrecompiledPreambleBytes = {0, false};
    options.UsePredefines = true;
    // The host owns the remapped buffers: an editor's unsaved text, and what patches its preamble.
    for (const auto &[path, buffer] : options.RemappedFileBuffers)
      std::erase(options.Includes, path);
    options.clearRemappedFiles();
    const clang::SourceManager &sources = host.getSourceManager();
    llvm::StringRef path = sources.getFileEntryRefForID(sources.getMainFileID())->getName();
    llvm::StringRef text = withoutInstantiations(sources.getBufferData(sources.getMainFileID()));
    options.addRemappedFile(path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
    options.RetainRemappedFileBuffers = false;
    start(std::move(invocation), host.getVirtualFileSystemPtr());
    return llvm::Error::success();
  }

  /// A later text for a file overrides an earlier one.
  void readInstead(const Texts &texts) {
    for (const auto &[path, text] : texts)
      compiler->getPreprocessorOpts().addRemappedFile(
          path, llvm::MemoryBuffer::getMemBufferCopy(text, path).release());
  }

  std::vector<std::string> inputs() const { return {files->paths.begin(), files->paths.end()}; }

  CompileErrors errors;
  std::optional<clang::CompilerInstance> compiler;
  bool hasOwnPrecompiledHeader = false;

private:
  void start(std::shared_ptr<clang::CompilerInvocation> invocation,
             llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystem) {
    invocation->getFrontendOpts().PluginArgs[kDialectPlugin.str()].emplace_back(kReportEveryError);
    compiler.emplace(std::move(invocation));
    compiler->setVirtualFileSystem(std::move(fileSystem));
    compiler->createDiagnostics(&errors, /*ShouldOwnClient=*/false);
    compiler->setVerboseOutputStream(llvm::nulls());
  }

  static void adjust(clang::CompilerInvocation &invocation, const command::Unit &unit,
                     const std::string &path) {
    invocation.getFrontendOpts().DisableFree = false;
    invocation.getFrontendOpts().PluginArgs[kDialectPlugin.str()] = unit.instantiations;
    // So that `#pragma once` holds in a header that the user names.
    invocation.getLangOpts().IsHeaderFile = true;
    if (unit.contents)
      invocation.getPreprocessorOpts().addRemappedFile(
          path, llvm::MemoryBuffer::getMemBufferCopy(*unit.contents, path).release());
  }

  llvm::IntrusiveRefCntPtr<RecordingFiles> files = llvm::makeIntrusiveRefCnt<RecordingFiles>();
};

class VisitConsumer : public clang::SemaConsumer {
public:
  VisitConsumer(CompileErrors &errors, llvm::function_ref<void(clang::ASTContext &)> visit)
      : errors(errors), visit(visit) {}
  void watch(clang::Preprocessor &preprocessor) { errors.losses.watch(preprocessor); }
  void InitializeSema(clang::Sema &sema) override { errors.sema = &sema; }
  void HandleTranslationUnit(clang::ASTContext &context) override { visit(context); }

private:
  CompileErrors &errors;
  llvm::function_ref<void(clang::ASTContext &)> visit;
};

class VisitAction : public clang::ASTFrontendAction {
public:
  explicit VisitAction(std::unique_ptr<VisitConsumer> consumer, const std::vector<Repair> &repairs)
      : consumer(std::move(consumer)), repairs(repairs) {}

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef) override {
    consumer->watch(compiler.getPreprocessor());
    return std::move(consumer);
  }

  /// Not sooner, since loading a precompiled header replaces the text that comes before the main file.
  void ExecuteAction() override {
    applyRepairs(getCompilerInstance(), repairs);
    ASTFrontendAction::ExecuteAction();
  }

private:
  std::unique_ptr<VisitConsumer> consumer;
  const std::vector<Repair> &repairs;
};

class PrecompileAction : public clang::GeneratePCHAction {
public:
  bool isRepeatable = false;

protected:
  void ExecuteAction() override {
    clang::Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    const std::function<bool()> verdict = watchRepeatability(preprocessor);
    GeneratePCHAction::ExecuteAction();
    isRepeatable = verdict();
  }
};

/// What a precompiled header holds is past editing.
void dropHeadersWith(const std::set<std::string> &paths, command::Unit &unit) {
  std::set<llvm::sys::fs::UniqueID> edited;
  for (const std::string &path : paths)
    if (llvm::sys::fs::UniqueID id; !llvm::sys::fs::getUniqueID(path, id))
      edited.insert(id);
  const auto isEdited = [&](const std::string &input) {
    llvm::sys::fs::UniqueID id;
    return !llvm::sys::fs::getUniqueID(input, id) && edited.contains(id);
  };
  while (!edited.empty() && !unit.precompiled.empty() &&
         llvm::any_of(unit.precompiled.back().inputs, isEdited))
    unit.precompiled.pop_back();
}

command::Unit sourceFor(command::Unit unit, llvm::ArrayRef<Repair> repairs) {
  if (llvm::any_of(repairs, std::mem_fn(&Repair::comesFirst)))
    unit.precompiled.clear();
  std::set<std::string> repaired;
  for (const Repair &repair : repairs)
    repaired.insert(repair.file());
  dropHeadersWith(repaired, unit);
  return unit;
}

clang::CompilerInstance &sourceFor(clang::CompilerInstance &host, llvm::ArrayRef<Repair>) { return host; }

/// Returns nothing if it found more to repair that it `wants`, and has added that to `repairs`.
template <class Source>
std::optional<report::UnitResult> attempt(Source &source, const Texts &edited, UnitVisitor visit,
                                          std::vector<Repair> &repairs,
                                          llvm::function_ref<bool(const Repair &)> wants, double started) {
  report::UnitResult result;
  Compilation compilation;
  CompileErrors &errors = compilation.errors;
  if (llvm::Error error = compilation.prepare(sourceFor(source, repairs))) {
    result.errors.emplace_back(llvm::toString(std::move(error)));
    errors.addTo(result);
    return result;
  }
  compilation.readInstead(edited);
  bool retry = false;
  bool isParsed = false;
  auto parsed = [&](clang::ASTContext &context) {
    double seconds = support::cpuSeconds() - started;
    llvm::append_range(errors.repairs, takePendingRepairs().repairs);
    llvm::erase_if(errors.repairs, [&](const Repair &repair) {
      return !wants(repair) || llvm::is_contained(repairs, repair);
    });
    isParsed = true;
    retry = !errors.stopped && !errors.repairs.empty();
    errors.readLosses(context);
    if (compilation.hasOwnPrecompiledHeader)
      leaveLibrariesUnloaded(context);
    if (!retry && !errors.stopped)
      result = visit(context, compilation.compiler->getPreprocessor());
    result.timings.parse = seconds;
    compilation.compiler->getFrontendOpts().DisableFree = !retry && errors.empty() && support::inWorker();
  };
  VisitAction action(std::make_unique<VisitConsumer>(errors, parsed), repairs);
  compilation.compiler->ExecuteAction(action);
  if (retry) {
    llvm::append_range(repairs, errors.repairs);
    return std::nullopt;
  }
  // Another run may have taken the header out of the cache.
  if (compilation.hasOwnPrecompiledHeader && (!isParsed || errors.stopped)) {
    repairs.push_back({Repair::Kind::FromSource});
    return std::nullopt;
  }
  errors.addTo(result);
  result.inputs = compilation.inputs();
  return result;
}

template <class Source>
report::UnitResult parseAndRepair(Source &source, const Texts &edited, std::vector<Repair> repairs,
                                  UnitVisitor visit, bool hasAllPlaceholders = false) {
  double started = support::cpuSeconds();
  std::optional<report::UnitResult> result;
  for (unsigned round = 0; !result; ++round) {
    const auto wants = [&](const Repair &repair) {
      return round < kMostRepairs && (repair.kind != Repair::Kind::Declaration || !hasAllPlaceholders);
    };
    result = attempt(source, edited, visit, repairs, wants, started);
  }
  result->repairs = packLastingRepairs(repairs);
  return std::move(*result);
}

} // namespace

report::UnitResult parseUnit(const command::Unit &unit, UnitVisitor visit, const Texts &edited) {
  command::Unit source = unit;
  Texts headers = edited;
  if (auto own = headers.extract(support::canonicalPath(unit.file, unit.directory)))
    source.contents = std::move(own.mapped());
  const auto paths = llvm::make_first_range(headers);
  dropHeadersWith({paths.begin(), paths.end()}, source);
  const bool isRepeated = !unit.repairs.empty();
  report::UnitResult result =
      parseAndRepair(std::as_const(source), headers,
                     isRepeated ? unpackRepairs(unit.repairs) : std::vector<Repair>(), visit, isRepeated);
  report::canonicalizePaths(result);
  return result;
}

ParsedUnit::ParsedUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor)
    : context(context), preprocessor(preprocessor), pending(takePendingRepairs()) {}

report::UnitResult ParsedUnit::visit(UnitVisitor visitor) const {
  report::UnitResult result = pending.repairs.empty()
                                  ? visitor(context, preprocessor)
                                  : parseAndRepair(*pending.compiler, {}, pending.repairs, visitor);
  report::canonicalizePaths(result, directory());
  return result;
}

report::UnitResult ParsedUnit::visitEdited(UnitVisitor visitor, const Texts &edited) const {
  if (pending.compiler == nullptr)
    return {.errors = {"the unit cannot be parsed again"}};
  report::UnitResult result = parseAndRepair(*pending.compiler, edited, {}, visitor);
  report::canonicalizePaths(result, directory());
  return result;
}

std::string ParsedUnit::path() const {
  const clang::SourceManager &sources = preprocessor.getSourceManager();
  return support::canonicalPath(sources.getFileEntryRefForID(sources.getMainFileID())->getName(),
                                directory());
}

llvm::StringRef ParsedUnit::text() const {
  const clang::SourceManager &sources = preprocessor.getSourceManager();
  return withoutInstantiations(sources.getBufferData(sources.getMainFileID()));
}

std::string ParsedUnit::directory() const {
  const auto current = preprocessor.getFileManager().getVirtualFileSystem().getCurrentWorkingDirectory();
  return current ? *current : "";
}

Precompiled precompile(const command::Unit &opening, const std::string &output) {
  Compilation compilation;
  if (llvm::errorToBool(compilation.prepare(opening)))
    return {};
  clang::FrontendOptions &options = compilation.compiler->getFrontendOpts();
  options.OutputFile = output;
  options.ProgramAction = clang::frontend::GeneratePCH;
  options.DisableFree = support::inWorker();
  // Its user goes by the contents of the inputs, which a fresh checkout leaves as they are.
  options.IncludeTimestamps = false;
  PrecompileAction action;
  const bool isWritten = compilation.compiler->ExecuteAction(action);
  return {compilation.inputs(), isWritten && compilation.errors.empty() && action.isRepeatable &&
                                    takePendingRepairs().repairs.empty()};
}

} // namespace warpcheck::frontend
