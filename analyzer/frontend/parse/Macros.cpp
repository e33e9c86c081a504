#include "analyzer/frontend/parse/Macros.h"

#include "analyzer/command/Toolkit.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace warpcheck::frontend {
namespace {

namespace tok = clang::tok;

/// Libraries define these when they see Clang, and then turn off code that they give to nvcc.
constexpr std::array<llvm::StringLiteral, 1> kClangSwitches{
    "CUTLASS_CLANG_CUDA", // every architecture from sm_100 on
};

/// A macro that begins so may be meant for the headers of the toolkit or of the C library.
constexpr std::array<llvm::StringLiteral, 7> kSettingPrefixes{"_",   "CUDA",   "CU_",       "CURAND",
                                                              "NV_", "NDEBUG", "QUALIFIERS"};

void undefine(clang::Preprocessor &preprocessor, clang::IdentifierInfo *name,
              clang::SourceLocation location) {
  preprocessor.appendMacroDirective(name, new (preprocessor.getPreprocessorAllocator())
                                              clang::UndefMacroDirective(location));
}

class ClangSwitches : public clang::PPCallbacks {
public:
  explicit ClangSwitches(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  void MacroDefined(const clang::Token &name, const clang::MacroDirective *directive) override {
    if (llvm::is_contained(kClangSwitches, name.getIdentifierInfo()->getName()))
      undefine(preprocessor, name.getIdentifierInfo(), directive->getMacroInfo()->getDefinitionEndLoc());
  }

private:
  clang::Preprocessor &preprocessor;
};

class NvccMacro : public clang::PPCallbacks {
public:
  explicit NvccMacro(clang::Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  void FileChanged(clang::SourceLocation location, FileChangeReason, clang::SrcMgr::CharacteristicKind kind,
                   clang::FileID) override {
    const clang::SourceManager &sources = preprocessor.getSourceManager();
    clang::FileID file = sources.getFileID(location);
    auto [wanted, isNew] = filesThatAsk.try_emplace(file, false);
    if (isNew && kind == clang::SrcMgr::C_User && sources.getFileEntryRefForID(file)) {
      llvm::StringRef text = sources.getBufferData(file);
      wanted->second = text.contains("__NVCC__") && !text.contains("__CUDA__");
    }
    if (wanted->second != defined)
      setDefined(wanted->second, location);
  }

private:
  void setDefined(bool value, clang::SourceLocation location) {
    defined = value;
    clang::IdentifierInfo *name = preprocessor.getIdentifierInfo("__NVCC__");
    if (!value) {
      undefine(preprocessor, name, location);
      return;
    }
    clang::Token one;
    one.startToken();
    one.setKind(tok::numeric_constant);
    preprocessor.CreateString("1", one);
    clang::MacroInfo *macro = preprocessor.AllocateMacroInfo(one.getLocation());
    macro->setTokens(one, preprocessor.getPreprocessorAllocator());
    macro->setDefinitionEndLoc(one.getLocation());
    preprocessor.appendDefMacroDirective(name, macro, location);
  }

  clang::Preprocessor &preprocessor;
  llvm::DenseMap<clang::FileID, bool> filesThatAsk;
  bool defined = false;
};

/// Wraps directives so that they do not see the project's own macros from the command line.
std::string shielded(const clang::Preprocessor &preprocessor, llvm::StringRef directives) {
  std::string before;
  std::string after;
  for (const auto &[definition, undefines] : preprocessor.getPreprocessorOpts().Macros) {
    const llvm::StringRef name =
        llvm::StringRef(definition).take_while([](char byte) { return llvm::isAlnum(byte) || byte == '_'; });
    if (undefines || name.empty() ||
        llvm::any_of(kSettingPrefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); }))
      continue;
    before += ("#pragma push_macro(\"" + name + "\")\n#undef " + name + "\n").str();
    after += ("#pragma pop_macro(\"" + name + "\")\n").str();
  }
  return before + directives.str() + after;
}

std::string directiveFor(llvm::StringRef path) { return ("#include \"" + path + "\"\n").str(); }

} // namespace

void defineMacrosAsNvcc(clang::Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<NvccMacro>(preprocessor));
  preprocessor.addPPCallbacks(std::make_unique<ClangSwitches>(preprocessor));
  std::string predefines = preprocessor.getPredefines();
  for (const std::string &path : preprocessor.getPreprocessorOpts().Includes) {
    const std::string directive = directiveFor(path);
    if (const size_t start = predefines.find(directive);
        command::isPrelude(path) && start != std::string::npos)
      predefines.replace(start, directive.size(), shielded(preprocessor, directive));
  }
  preprocessor.setPredefines(std::move(predefines));
}

void includeOwnHeader(clang::Preprocessor &preprocessor, llvm::StringRef path) {
  preprocessor.setPredefines(preprocessor.getPredefines() + "\n" +
                             shielded(preprocessor, directiveFor(path)));
}

} // namespace warpcheck::frontend
