#include "analyzer/frontend/parse/TokenEditor.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::frontend {
namespace {

namespace tok = clang::tok;
using Tokens = llvm::SmallVector<clang::Token, 8>;

/// What follows three of `bracket` at the start of `text`, with any white space between them.
std::optional<llvm::StringRef> afterThree(llvm::StringRef bracket, llvm::StringRef text) {
  for (int count = 0; count < 3; ++count) {
    if (!text.consume_front(bracket))
      return std::nullopt;
    text = text.ltrim(" \t\r\n\\");
  }
  return text;
}

/// A token watcher. The preprocessor shows it each token once, before the parser has it, and never one that
/// is marked as reinjected.
class TokenEditor {
public:
  TokenEditor(clang::Preprocessor &preprocessor, const std::vector<Repair> &repairs)
      : preprocessor(preprocessor), sources(preprocessor.getSourceManager()) {
    for (const Repair &repair : repairs) {
      joinsBrackets |= repair.kind == Repair::Kind::SpacedLaunches;
      if (repair.kind > Repair::Kind::Replace)
        continue;
      // Each instantiation of a template asks for the same repair.
      if (auto &here = insertions[repair.place.offset]; !llvm::is_contained(here, repair))
        here.push_back(repair);
    }
  }

  void operator()(const clang::Token &token) {
    if (skipping || token.isAnnotation() || token.getLocation().isInvalid())
      return;
    if (joinsBrackets)
      joinBrackets(token);
    insertAround(token);
  }

private:
  void insertAround(const clang::Token &token) {
    const auto found = insertions.find(sources.getDecomposedSpellingLoc(token.getLocation()).second);
    if (found == insertions.end())
      return;
    const TokenPlace place = TokenPlace::of(token.getLocation(), sources);
    Tokens tokens{token};
    bool replaces = false;
    for (const Repair &repair : found->second)
      if (repair.place == place) {
        const Tokens added = tokensOf(repair.text, token);
        if (repair.kind == Repair::Kind::Replace && !std::exchange(replaces, true))
          tokens.clear();
        tokens.insert(repair.kind == Repair::Kind::InsertBefore ? tokens.begin() : tokens.end(),
                      added.begin(), added.end());
      }
    if (replaces || tokens.size() > 1)
      replace(token, tokens);
  }

  /// Makes `<<<` of `<< <`, and `>>>` of the `>> >` that closes it.
  void joinBrackets(const clang::Token &token) {
    const bool namesOperator = std::exchange(afterOperatorKeyword, token.is(tok::kw_operator));
    const auto text = [&] {
      const auto [file, offset] = sources.getDecomposedSpellingLoc(token.getLocation());
      return sources.getBufferData(file).substr(offset);
    };
    if (token.is(tok::lessless) && !namesOperator && afterThree("<", text())) {
      join(token, tok::lesslessless);
    } else if (token.is(tok::greatergreater) && launchDepth == 0) {
      // In a macro the arguments may follow its end. Anything else goes on with a template's name.
      if (const auto rest = afterThree(">", text()); rest && rest->find_first_of(">:{") != 0)
        join(token, tok::greatergreatergreater);
    }
    if (token.is(tok::lesslessless))
      launchDepth = 0;
    else if (token.isOneOf(tok::greatergreatergreater, tok::semi) && launchDepth == 0)
      launchDepth.reset();
    else if (launchDepth)
      *launchDepth += static_cast<int>(token.is(tok::l_paren)) - static_cast<int>(token.is(tok::r_paren));
  }

  /// Joins a double bracket with the single one that follows.
  void join(const clang::Token &token, tok::TokenKind kind) {
    const llvm::SaveAndRestore quiet(skipping, true);
    clang::Token third;
    preprocessor.Lex(third);
    if (preprocessor.IsPreviousCachedToken(third))
      preprocessor.ReplacePreviousCachedToken({});
    clang::Token joined = token;
    joined.setKind(kind);
    replace(token, {joined});
  }

  /// The tokens of `text`, all in the place of `anchor`.
  Tokens tokensOf(const std::string &text, const clang::Token &anchor) const {
    clang::Lexer lexer({}, preprocessor.getLangOpts(), text.data(), text.data(), text.data() + text.size());
    Tokens tokens;
    for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
      if (token.is(tok::raw_identifier))
        preprocessor.LookUpIdentifierInfo(token);
      token.setLocation(anchor.getLocation());
      token.setLength(anchor.getLength());
      tokens.push_back(token);
    }
    return tokens;
  }

  void replace(const clang::Token &token, Tokens tokens) {
    // A parser that may backtrack has a copy of the token already.
    if (preprocessor.IsPreviousCachedToken(token))
      preprocessor.ReplacePreviousCachedToken(tokens.front());
    // What a watcher is shown is the parser's own variable.
    const_cast<clang::Token &>(token) = tokens.front();
    if (tokens.size() == 1)
      return;
    for (clang::Token &later : tokens)
      later.setFlag(clang::Token::IsReinjected);
    preprocessor.EnterTokenStream(
        llvm::ArrayRef(tokens).drop_front().copy(preprocessor.getPreprocessorAllocator()),
        /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
  }

  clang::Preprocessor &preprocessor;
  const clang::SourceManager &sources;
  llvm::DenseMap<unsigned, std::vector<Repair>> insertions; ///< by offset
  bool joinsBrackets = false;
  bool afterOperatorKeyword = false;
  bool skipping = false;
  std::optional<int> launchDepth; ///< of parentheses, between the brackets of a launch
};

} // namespace

void editTokens(clang::Preprocessor &preprocessor, const std::vector<Repair> &repairs) {
  preprocessor.setTokenWatcher(TokenEditor(preprocessor, repairs));
}

} // namespace warpcheck::frontend
