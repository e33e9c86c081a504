// C++ and CUDA without a preprocessor: the other files of a repository have no flags, and are many.

#include "analyzer/callers/Mentions.h"
#include "analyzer/support/Sources.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace warpcheck::callers {
namespace {

using llvm::StringRef;
using Tokens = llvm::ArrayRef<StringRef>;

bool isName(StringRef token) { return llvm::isAlpha(token.front()) || token.front() == '_'; }

struct Lexed {
  std::vector<StringRef> code;
  std::vector<std::vector<StringRef>> directives;
};

Lexed lex(StringRef text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = true;
  language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  Lexed lexed;
  std::vector<StringRef> *into = &lexed.code;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    if (token.isAtStartOfLine())
      into = token.is(clang::tok::hash) ? &lexed.directives.emplace_back() : &lexed.code;
    // A token's text takes in the line continuation ahead of it.
    const StringRef spelling(lexer.getBufferLocation() - token.getLength(), token.getLength());
    if (const StringRef bare = spelling.ltrim("\\\r\n"); !bare.empty())
      into->push_back(bare);
  }
  return lexed;
}

/// The position of the bracket that closes the first token, or the last position.
size_t closing(Tokens tokens, StringRef close) {
  int depth = 0;
  for (const auto [index, token] : llvm::enumerate(tokens))
    if (depth += (token == tokens[0] ? 1 : 0) - (token == close ? 1 : 0); depth == 0)
      return index;
  return tokens.size() - 1;
}

Tokens withoutTemplateArguments(Tokens tokens) {
  int depth = 0;
  while (!tokens.empty() && (depth > 0 || tokens.back().starts_with(">"))) {
    depth += static_cast<int>(tokens.back().count('>')) - static_cast<int>(tokens.back().count('<'));
    tokens = tokens.drop_back();
  }
  return tokens;
}

/// The name of the free function that `head` declares; empty for anything else, such as a method or a macro's
/// use.
StringRef functionOf(Tokens head) {
  size_t parameters = 0;
  for (size_t at = 0; at < head.size(); ++at)
    if (head[at] == "(")
      at += closing(head.drop_front(parameters = at), ")");
  if (head.empty() || head.back() != ")")
    return {};
  const Tokens before = withoutTemplateArguments(head.take_front(parameters));
  if (before.size() < 2 || !isName(before.back()))
    return {};
  const StringRef type = before[before.size() - 2];
  const bool followsType = isName(type) || type == "*" || type == "&" || type.starts_with(">") ||
                           (type == ")" && llvm::is_contained(before, "__global__"));
  return followsType && !llvm::is_contained(before, "operator") ? before.back() : StringRef();
}

/// C linkage is for other languages, and an attribute may export a function or run it at the start.
bool isEntry(Tokens head) {
  return llvm::any_of(head, [](StringRef token) {
    return llvm::is_contained<StringRef>({"main", "\"C\"", "__attribute__", "__declspec"}, token);
  });
}

class Reader {
public:
  Mentions read(StringRef text) && {
    const Lexed lexed = lex(text);
    for (const Tokens directive : lexed.directives)
      if (directive.size() > 2 && directive[1] == "define")
        readMacro(directive[2], directive.drop_front(3));
    // The sides of an `#if` can each open one body, and then nobody can tell where it ends.
    if (llvm::count(lexed.code, "{") == llvm::count(lexed.code, "}"))
      readCode(lexed.code);
    else
      add(lexed.code, Mentions::kAnyone);
    return std::move(found);
  }

private:
  void add(Tokens tokens, StringRef user, StringRef except = {}) {
    for (const StringRef token : tokens)
      support::forEachWord(token, [&](StringRef word) {
        if (word != except)
          found.add(word, user);
      });
  }

  void readMacro(StringRef name, Tokens body) {
    const Tokens parameters =
        !body.empty() && body[0].begin() == name.end() ? body.take_front(closing(body, ")") + 1) : Tokens();
    body = body.drop_front(parameters.size());
    const auto literal = [&](StringRef piece) { return llvm::is_contained(parameters, piece) ? "" : piece; };
    for (size_t first = 0, last = 0; first < body.size(); first = ++last) {
      while (last + 2 < body.size() && body[last + 1] == "##")
        last += 2;
      if (last == first)
        continue;
      const StringRef start = literal(body[first]);
      const StringRef end = literal(body[last]);
      const size_t between = ((last - first) / 2) + 1 - (start.empty() ? 0 : 1) - (end.empty() ? 0 : 1);
      found.patterns.push_back({start, end, between == 1});
    }
    // An explicit instantiation calls nothing.
    if (body.empty() || body[0] != "template" || llvm::is_contained(body, "{"))
      add(body, name, name);
  }

  void readCode(Tokens rest) {
    while (!rest.empty()) {
      const Tokens head =
          rest.take_until([](StringRef token) { return token == ";" || token == "{" || token == "}"; });
      rest = rest.drop_front(head.size());
      const bool opens = !rest.empty() && rest[0] == "{";
      const bool isNamespace = llvm::is_contained(head, "namespace") && functionOf(head).empty();
      const Tokens body = rest.take_front(opens && !isNamespace ? closing(rest, "}") + 1 : 1);
      rest = rest.drop_front(body.size());
      const StringRef name = isEntry(head) ? StringRef(Mentions::kAnyone) : functionOf(head);
      // The head may start with a macro's use, or construct an object from what looks like parameters.
      add(head, Mentions::kAnyone, name);
      add(body, name, name);
      if (opens && name != Mentions::kAnyone)
        found.definitions.push_back(name);
    }
  }

  Mentions found;
};

} // namespace

Mentions mentionsInCpp(StringRef text) { return Reader().read(text); }

} // namespace warpcheck::callers
