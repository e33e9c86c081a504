#include "analyzer/frontend/parse/InlineAsm.h"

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

/// Clang lacks nvcc's "C", which pastes a constant string into the text. It takes any operand for "X".
void renameTextConstraints(clang::Preprocessor &preprocessor, llvm::MutableArrayRef<clang::Token> operands) {
  int depth = 0;
  for (clang::Token &token : operands) {
    depth += static_cast<int>(token.is(tok::l_paren)) - static_cast<int>(token.is(tok::r_paren));
    if (depth == 0 && token.is(tok::string_literal) && preprocessor.getSpelling(token) == R"("C")") {
      token.setLiteralData(R"("X")");
      token.setLength(3);
      token.clearFlag(clang::Token::NeedsCleaning);
    }
  }
}

/// As Clang counts them: one that is both read and written has two numbers.
unsigned countOperands(clang::Preprocessor &preprocessor, llvm::ArrayRef<clang::Token> operands) {
  unsigned count = 0;
  int depth = 0;
  for (const clang::Token &token : operands) {
    if (depth == 0 && token.is(tok::string_literal))
      count += llvm::StringRef(preprocessor.getSpelling(token)).count('+');
    count += static_cast<unsigned>(depth == 0 && token.is(tok::l_paren));
    depth += static_cast<int>(token.is(tok::l_paren)) - static_cast<int>(token.is(tok::r_paren));
  }
  return count;
}

bool namesAbsentOperand(clang::Preprocessor &preprocessor, llvm::ArrayRef<clang::Token> head,
                        unsigned operands) {
  std::string joined;
  for (const clang::Token &token : head)
    if (token.is(tok::string_literal))
      joined += llvm::StringRef(preprocessor.getSpelling(token)).trim('"');
  for (llvm::StringRef text = joined; !(text = text.split('%').second).empty();)
    if (unsigned number = 0;
        !text.consume_front("%") && !text.consumeInteger(10, number) && number >= operands)
      return true;
  return false;
}

} // namespace

void AsmPragma::HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer, clang::Token &) {
  clang::Token token;
  preprocessor.Lex(token); // the end of the pragma
  llvm::SmallVector<clang::Token, 8> head;
  do {
    preprocessor.Lex(token);
    head.push_back(token);
  } while (token.isOneOf(tok::kw_asm, tok::kw_volatile, tok::kw_inline, tok::l_paren, tok::string_literal));
  bool broken = false;
  // Without operands, % has no special meaning.
  if (bool afterPercent = false; token.isOneOf(tok::colon, tok::coloncolon)) {
    for (clang::Token &literal : head)
      if (literal.is(tok::string_literal))
        escapeRegisters(preprocessor, literal, afterPercent);
    const size_t start = head.size();
    readOperands(preprocessor, head);
    const auto operands = llvm::MutableArrayRef(head).drop_front(start);
    renameTextConstraints(preprocessor, operands);
    broken = preprocessor.getLangOpts().CPlusPlus14 && head.back().is(tok::r_paren) &&
             namesAbsentOperand(preprocessor, llvm::ArrayRef(head).take_front(start),
                                countOperands(preprocessor, operands));
  }
  if (broken) {
    head.resize(1);
    head[0].setKind(tok::identifier);
    head[0].setIdentifierInfo(preprocessor.getIdentifierInfo("__WARPCHECK_ABSENT_OPERAND"));
    head[0].clearFlag(clang::Token::DisableExpand);
  }
  preprocessor.EnterTokenStream(llvm::ArrayRef(head).copy(preprocessor.getPreprocessorAllocator()),
                                /*DisableMacroExpansion=*/!broken, /*IsReinject=*/false);
}

} // namespace warpcheck::frontend
