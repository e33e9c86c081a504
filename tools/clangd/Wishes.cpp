#include "tools/clangd/Wishes.h"

#include "checkers/Registry.h"
#include "tools/tidy/UnitAnalysis.h"

#include <clang-tidy/ClangTidyDiagnosticConsumer.h>
#include <clang/Lex/Preprocessor.h>

namespace warpcheck::clangd {
namespace {

using Names = llvm::StringSet<>;

thread_local std::optional<Names> *answer = nullptr;

/// clangd's configuration has no header, but a diagnostic makes it show the list. With `Suppress: '*'` it
/// looks at none, and there is no answer.
std::optional<Names> suppressedNames(clang::tidy::ClangTidyContext &checks,
                                     const clang::Preprocessor &preprocessor) {
  const clang::SourceManager &sources = preprocessor.getSourceManager();
  std::optional<Names> names;
  answer = &names;
  checks.diag(tidy::kPartialCheck, sources.getLocForStartOfFile(sources.getMainFileID()), "probe");
  answer = nullptr;
  // Nor does it look after a fatal error, which Clang marks only when the next diagnostic comes.
  return preprocessor.getDiagnostics().hasFatalErrorOccurred() ? Names() : names;
}

} // namespace

Wishes wishesFor(clang::tidy::ClangTidyContext &checks, const clang::Preprocessor &preprocessor) {
  const std::optional<Names> suppressed = suppressedNames(checks, preprocessor);
  Wishes wishes;
  const auto ask = [&](llvm::StringRef name) {
    if (!suppressed || suppressed->contains(name))
      wishes.hidden.insert(name);
    if (checks.treatAsError(name))
      wishes.errors.insert(name);
  };
  for (const report::Rule &rule : checkers::rules())
    ask(report::withRulePrefix(rule.id));
  ask(tidy::kPartialCheck);
  wishes.showsVerdicts = checks.isCheckEnabled(tidy::kPartialCheck);
  return wishes;
}

bool answersProbe(const Names &suppressed) {
  if (answer != nullptr)
    *answer = suppressed;
  return answer != nullptr;
}

} // namespace warpcheck::clangd
