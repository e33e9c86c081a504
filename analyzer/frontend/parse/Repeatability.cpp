#include "analyzer/frontend/parse/Repeatability.h"

#include "analyzer/frontend/parse/MissingHeaders.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>

namespace warpcheck::frontend {
namespace {

class Watch : public clang::PPCallbacks {
public:
  explicit Watch(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  /// A system header may come twice, guarded or not.
  void InclusionDirective(clang::SourceLocation place, const clang::Token &, llvm::StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind kind) override {
    if (isOwn(place) && !file)
      unresolved.push_back(name.str());
    else if (isOwn(place) && !clang::SrcMgr::isSystem(kind))
      headers.push_back(*file);
  }

  void MacroDefined(const clang::Token &name, const clang::MacroDirective *directive) override {
    if (isOwn(name.getLocation()))
      macros.emplace_back(name.getIdentifierInfo(), directive->getMacroInfo());
  }

  bool isRepeatable() const {
    const auto isGuarded = [&](clang::FileEntryRef file) {
      return preprocessor.getHeaderSearchInfo().isFileMultipleIncludeGuarded(file);
    };
    // What is found in its place depends on the includer.
    const auto isNowhere = [absent = missingHeadersOf(preprocessor).absent](const std::string &name) {
      return llvm::is_contained(absent, name);
    };
    const auto stillHolds = [&](const auto &macro) {
      const clang::MacroInfo *now = preprocessor.getMacroInfo(macro.first);
      return now && now->isIdenticalTo(*macro.second, preprocessor, /*Syntactically=*/false);
    };
    return llvm::all_of(headers, isGuarded) && llvm::all_of(unresolved, isNowhere) &&
           llvm::all_of(macros, stillHolds);
  }

private:
  bool isOwn(clang::SourceLocation place) const {
    return preprocessor.getSourceManager().isWrittenInMainFile(place);
  }

  clang::Preprocessor &preprocessor;
  std::vector<clang::FileEntryRef> headers;
  std::vector<std::string> unresolved;
  std::vector<std::pair<const clang::IdentifierInfo *, const clang::MacroInfo *>> macros;
};

} // namespace

std::function<bool()> watchRepeatability(clang::Preprocessor &preprocessor) {
  auto watch = std::make_unique<Watch>(preprocessor);
  const auto verdict = [own = watch.get()] { return own->isRepeatable(); };
  preprocessor.addPPCallbacks(std::move(watch));
  return verdict;
}

} // namespace warpcheck::frontend
