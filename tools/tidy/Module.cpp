#include "analyzer/frontend/ast/Places.h"
#include "analyzer/frontend/parse/Dialect.h"
#include "analyzer/project/Fixes.h"
#include "analyzer/report/Coverage.h"
#include "analyzer/report/Text.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Sources.h"
#include "checkers/Registry.h"
#include "tools/tidy/UnitAnalysis.h"

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang/Lex/Preprocessor.h>

namespace warpcheck::tidy {
namespace {

using clang::DiagnosticIDs;
using clang::SourceLocation;
using llvm::StringRef;

/// Turns the locations of findings back into the host's.
class Places {
public:
  explicit Places(const clang::SourceManager &sources) : sources(sources) {}

  /// Invalid if the host has not read that file.
  SourceLocation at(const report::Location &location) const {
    const clang::FileID id = location.line != 0 ? frontend::fileAt(sources, location.file) : clang::FileID();
    return id.isValid() ? sources.translateLineCol(id, location.line, std::max(location.column, 1U))
                        : SourceLocation();
  }

  SourceLocation anchorOf(const report::Finding &finding) const {
    for (const report::Location &candidate : report::placesToShow(finding))
      if (const SourceLocation place = at(candidate); place.isValid())
        return place;
    return start();
  }

  SourceLocation start() const { return sources.getLocForStartOfFile(sources.getMainFileID()); }

  /// Empty if any edit cannot be placed.
  std::vector<clang::FixItHint> hintsFor(const report::Fix &fix) const {
    std::vector<clang::FixItHint> hints;
    for (const report::Edit &edit : fix.edits) {
      SourceLocation begin = at(edit.location);
      if (begin.isInvalid())
        return {};
      hints.push_back(clang::FixItHint::CreateReplacement(
          clang::CharSourceRange::getCharRange(begin, begin.getLocWithOffset(static_cast<int>(edit.length))),
          project::withLineEndingsOf(sources.getBufferData(sources.getFileID(begin)), edit)));
    }
    return hints;
  }

private:
  const clang::SourceManager &sources;
};

/// The result for the unit on this thread. The first check to need it makes it, and the others read it.
std::optional<report::UnitResult> &sharedResult() {
  thread_local std::optional<report::UnitResult> result;
  return result;
}

/// The host sees a finding at the macro's use, and so misses a comment on its definition.
bool isSuppressedInMacro(const report::Finding &finding, const report::UnitResult &result) {
  return finding.suppression == report::Suppression::Comment &&
         std::ranges::count(result.macroUses, finding.location, &report::MacroUse::place) != 0;
}

class KernelCheck : public clang::tidy::ClangTidyCheck {
public:
  KernelCheck(StringRef name, clang::tidy::ClangTidyContext *tidy)
      : ClangTidyCheck(name, tidy), name(name), tidy(*tidy) {}

  bool isLanguageVersionSupported(const clang::LangOptions &language) const override {
    return language.CUDA && !language.HIP;
  }

  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &map) override {
    for (const project::Setting &setting : project::allSettings())
      Options.store(map, optionName(setting), Options.get(optionName(setting), ""));
  }

  void registerPPCallbacks(const clang::SourceManager &, clang::Preprocessor *given,
                           clang::Preprocessor *) override {
    preprocessor = given;
    sharedResult().reset();
  }

  void registerMatchers(clang::ast_matchers::MatchFinder *finder) override {
    finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
  }

  void check(const clang::ast_matchers::MatchFinder::MatchResult &match) override {
    Places places(*match.SourceManager);
    std::optional<report::UnitResult> &result = sharedResult();
    if (!result && takeover()) {
      result.emplace();
      takeover()(*match.Context, *preprocessor, tidy);
    } else if (!result) {
      UnitAnalysis analysis(Host::Tidy, *match.Context, *preprocessor, tidy);
      analysis.hasEnded();
      result = analysis.result();
    }
    if (name == kPartialCheck || !tidy.isCheckEnabled(kPartialCheck))
      for (const report::Error &error : std::exchange(result->errors, {}))
        say(places.start(), error.text, DiagnosticIDs::Error);
    // The host applies the comments itself, and counts what they suppress.
    for (const report::Finding &finding : result->findings)
      if (name == report::withRulePrefix(finding.rule) &&
          finding.suppression != report::Suppression::Baseline && !isSuppressedInMacro(finding, *result))
        show(finding, places);
    if (name == kPartialCheck)
      for (const report::KernelVerdict &kernel : result->kernels)
        show(kernel, places);
  }

private:
  clang::DiagnosticBuilder say(SourceLocation place, StringRef message, DiagnosticIDs::Level level) {
    return diag(place, "%0", level) << support::printable(message);
  }

  void show(const report::KernelVerdict &kernel, const Places &places) {
    if (kernel.status == report::Status::Checked ||
        (kernel.status == report::Status::Skipped && report::isUnusedLibraryTemplate(kernel)))
      return;
    const SourceLocation place = places.at(kernel.location);
    say(place, report::describe(kernel), DiagnosticIDs::Remark);
    if (kernel.status == report::Status::Partial)
      for (const std::string &advice : report::adviceFor(kernel))
        say(place, advice, DiagnosticIDs::Note);
  }

  void show(const report::Finding &finding, const Places &places) {
    SourceLocation anchor = places.anchorOf(finding);
    auto note = [&](const report::Location &location, StringRef message) {
      SourceLocation place = places.at(location);
      return say(place.isValid() ? place : anchor, message, DiagnosticIDs::Note);
    };
    // clang-tidy applies the fix of the diagnostic itself with --fix, and that of a note only with
    // --fix-notes.
    auto safe = std::ranges::find(finding.fixes, true, &report::Fix::safe);
    say(anchor, finding.message,
        finding.level == report::Level::Warning ? DiagnosticIDs::Warning : DiagnosticIDs::Remark)
        << (safe == finding.fixes.end() ? std::vector<clang::FixItHint>() : places.hintsFor(*safe));
    if (anchor != places.at(finding.location))
      note(finding.location, "the finding lies here");
    for (const report::Note &step : report::notesOf(finding))
      note(step.location, step.message);
    for (const report::Fix &fix : finding.fixes)
      if (!fix.safe && !fix.edits.empty())
        note(fix.edits.front().location, fix.description) << places.hintsFor(fix);
  }

  std::string name;
  clang::tidy::ClangTidyContext &tidy;
  clang::Preprocessor *preprocessor = nullptr;
};

class Module : public clang::tidy::ClangTidyModule {
public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories &factories) override {
    for (const report::Rule &rule : checkers::rules())
      factories.registerCheck<KernelCheck>(report::withRulePrefix(rule.id));
    factories.registerCheck<KernelCheck>(kPartialCheck);
  }
};

/// A fault in the configuration is reported by the check.
std::vector<std::string> instantiationsFor(StringRef file) {
  return llvm::expectedToOptional(settingsFor(file)).value_or(project::Settings()).instantiations;
}

struct Registration {
  Registration() { frontend::enableNvccDialect(instantiationsFor); }
  clang::tidy::ClangTidyModuleRegistry::Add<Module> module{"warpcheck-module", "Checks for GPU kernels."};
} registration;

} // namespace
} // namespace warpcheck::tidy
