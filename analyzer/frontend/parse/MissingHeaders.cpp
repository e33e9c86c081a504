#include "analyzer/frontend/parse/MissingHeaders.h"

#include "analyzer/command/ProjectTree.h"
#include "analyzer/command/Toolkit.h"
#include "analyzer/support/Files.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace warpcheck::frontend {
namespace {

using llvm::StringRef;

// Numbered macros hold the names, since macros are what a precompiled header keeps.
constexpr llvm::StringLiteral kAbsent = "__warpcheck_absent_";
constexpr llvm::StringLiteral kStandIn = "__warpcheck_stand_in_";

std::vector<std::string> namesIn(const clang::Preprocessor &preprocessor, StringRef series) {
  std::vector<std::string> names;
  while (const clang::MacroInfo *macro = preprocessor.getMacroInfo(
             preprocessor.getIdentifierInfo(series.str() + std::to_string(names.size()))))
    names.push_back(llvm::fromHex(macro->getReplacementToken(0).getIdentifierInfo()->getName().drop_front()));
  return names;
}

class Supplier : public clang::PPCallbacks {
public:
  explicit Supplier(clang::Preprocessor &preprocessor)
      : preprocessor(preprocessor), sources(preprocessor.getSourceManager()) {}

  bool FileNotFound(StringRef) override { return true; }

  void InclusionDirective(clang::SourceLocation place, const clang::Token &, StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, StringRef, StringRef,
                          const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) override {
    if (file)
      return;
    if (!tree)
      tree.emplace(root = command::projectRootOf(pathOf(sources.getMainFileID())));
    // What is asked of the file system becomes an input of the result.
    std::ignore = sources.getFileManager().getVirtualFileSystem().status(
        command::TreeSearch{root, llvm::sys::path::filename(name)}.path());
    if (enter(tree->find(name, pathOf(sources.getFileID(place))), place))
      return;
    const std::string library = llvm::sys::path::stem(name.split('/').first).str();
    if (enter(command::dataFolder() + "/stand-ins/" + library + ".h", place))
      note(kStandIn, library, place);
    else
      note(kAbsent, name, place);
  }

private:
  std::string pathOf(clang::FileID id) const {
    const clang::OptionalFileEntryRef file = sources.getFileEntryRefForID(id);
    llvm::SmallString<256> path(file ? file->getName() : "");
    sources.getFileManager().makeAbsolutePath(path);
    return support::canonicalPath(path);
  }

  /// Returns whether the file exists.
  bool enter(StringRef path, clang::SourceLocation place) {
    const clang::OptionalFileEntryRef file =
        sources.getFileManager().getOptionalFileRef(path, /*OpenFile=*/true);
    if (bool isFirst = false;
        file && preprocessor.getHeaderSearchInfo().ShouldEnterIncludeFile(
                    preprocessor, *file, /*isImport=*/false, /*ModulesEnabled=*/false, nullptr, isFirst))
      preprocessor.EnterSourceFile(sources.createFileID(*file, place, clang::SrcMgr::C_User), nullptr, place);
    return file.has_value();
  }

  void note(StringRef series, StringRef name, clang::SourceLocation place) {
    const std::vector<std::string> known = namesIn(preprocessor, series);
    if (llvm::is_contained(known, name))
      return;
    clang::Token spelling{};
    spelling.setKind(clang::tok::identifier);
    spelling.setLocation(place);
    spelling.setIdentifierInfo(preprocessor.getIdentifierInfo("x" + llvm::toHex(name)));
    clang::MacroInfo *macro = preprocessor.AllocateMacroInfo(place);
    macro->setTokens(spelling, preprocessor.getPreprocessorAllocator());
    macro->setDefinitionEndLoc(place);
    preprocessor.appendDefMacroDirective(
        preprocessor.getIdentifierInfo(series.str() + std::to_string(known.size())), macro);
  }

  clang::Preprocessor &preprocessor;
  clang::SourceManager &sources;
  std::string root;
  std::optional<command::ProjectTree> tree;
};

} // namespace

void supplyMissingHeaders(clang::Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Supplier>(preprocessor));
}

MissingHeaders missingHeadersOf(const clang::Preprocessor &preprocessor) {
  return {namesIn(preprocessor, kAbsent), namesIn(preprocessor, kStandIn)};
}

} // namespace warpcheck::frontend
