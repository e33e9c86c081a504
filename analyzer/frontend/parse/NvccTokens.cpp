#include "analyzer/frontend/parse/NvccTokens.h"

#include <clang/Lex/Preprocessor.h>

namespace warpcheck::frontend {
namespace {

namespace tok = clang::tok;

/// Doubles each % that opens a name. The % may end one string and the name open the next.
void escapeRegisters(clang::Preprocessor &preprocessor, clang::Token &literal, bool &afterPercent) {
  std::string spelling = preprocessor.getSpelling(literal);
  std::string escaped;
  for (char byte : spelling) {
    if (afterPercent && (llvm::isAlpha(byte) || byte == '_'))
      escaped += '%';
    escaped += byte;
    if (byte != '"')
      afterPercent = byte == '%' && !afterPercent;
  }
  if (escaped.size() == spelling.size())
    return;
  literal.setLiteralData(
      llvm::ArrayRef(escaped.data(), escaped.size()).copy(preprocessor.getPreprocessorAllocator()).data());
  literal.setLength(escaped.size());
  literal.clearFlag(clang::Token::NeedsCleaning);
}

/// Reads to the end of an asm statement, and supplies the commas between operands that nvcc does without.
void readOperands(clang::Preprocessor &preprocessor, llvm::SmallVectorImpl<clang::Token> &tokens) {
  for (int depth = 1; depth > 0 && !tokens.back().isOneOf(tok::semi, tok::eof, tok::code_completion);) {
    clang::Token token;
    preprocessor.Lex(token);
    if (depth == 1 && tokens.back().is(tok::r_paren) && token.is(tok::string_literal)) {
      clang::Token comma = tokens.back();
      comma.setKind(tok::comma);
      // This hides it from clangd, which expects every token to be spelled somewhere.
      comma.setFlag(clang::Token::IsReinjected);
      tokens.push_back(comma);
    }
    depth += static_cast<int>(token.is(tok::l_paren)) - static_cast<int>(token.is(tok::r_paren));
    tokens.push_back(token);
  }
}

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
      preprocessor.appendMacroDirective(name, new (preprocessor.getPreprocessorAllocator())
                                                  clang::UndefMacroDirective(location));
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

} // namespace

void AsmPragma::HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer, clang::Token &) {
  clang::Token token;
  preprocessor.Lex(token); // the end of the pragma
  llvm::SmallVector<clang::Token, 8> head;
  do {
    preprocessor.Lex(token);
    head.push_back(token);
  } while (token.isOneOf(tok::kw_asm, tok::kw_volatile, tok::kw_inline, tok::l_paren, tok::string_literal));
  // Without operands, % has no special meaning.
  if (bool afterPercent = false; token.isOneOf(tok::colon, tok::coloncolon)) {
    for (clang::Token &literal : head)
      if (literal.is(tok::string_literal))
        escapeRegisters(preprocessor, literal, afterPercent);
    readOperands(preprocessor, head);
  }
  preprocessor.EnterTokenStream(llvm::ArrayRef(head).copy(preprocessor.getPreprocessorAllocator()),
                                /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
}

void defineNvccWhereSafe(clang::Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<NvccMacro>(preprocessor));
}

} // namespace warpcheck::frontend
