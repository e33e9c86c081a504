#include "analyzer/project/CodeLines.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/xxhash.h>

namespace warpcheck::project {

CodeLines codeLinesOf(llvm::StringRef text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = true;
  language.RawStringLiterals = true;
  clang::SourceManagerForFile file("code", text);
  const clang::SourceManager &sources = file.get();
  const clang::FileID id = sources.getMainFileID();
  clang::Lexer lexer(id, sources.getBufferOrFake(id), sources, language);
  lexer.SetCommentRetentionState(true);

  CodeLines code;
  std::string kept;
  size_t keptUpTo = 0;
  std::array<llvm::StringRef, 2> before;
  bool startsLine = false;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    startsLine |= token.isAtStartOfLine();
    // What looks like a comment in `#include <a//b.h>` has no space ahead of it.
    if (token.is(clang::tok::comment) && (startsLine || token.hasLeadingSpace()))
      continue;
    const unsigned offset = sources.getFileOffset(token.getLocation());
    const unsigned number = sources.getLineNumber(id, offset);
    const size_t lineStart = offset + 1 - sources.getColumnNumber(id, offset);
    if (code.numbers.empty() || code.numbers.back() != number) {
      code.numbers.push_back(number);
      code.lengths.emplace_back();
      // A fix ends its lines as the file does.
      kept += text.take_front(lineStart).ends_with("\r\n") ? "\r\n" : "\n";
      keptUpTo = lineStart;
    }
    // A directive goes on past a backslash, which is no token.
    if (std::exchange(startsLine, false))
      kept += '\0';
    const llvm::StringRef spelling = text.substr(offset, token.getLength());
    kept += text.slice(std::exchange(keptUpTo, offset + spelling.size()), offset + spelling.size());
    code.lengths.back() = keptUpTo - lineStart;
    code.computesWithLineNumbers |=
        (spelling == "__LINE__" && before != std::array<llvm::StringRef, 2>{"__FILE__", ","}) ||
        spelling == "__builtin_LINE" || spelling == "source_location" ||
        (before[1] == "#" && (spelling == "line" || token.is(clang::tok::numeric_constant)));
    before = {before[1], spelling};
  }
  code.hash = llvm::xxh3_64bits(kept);
  return code;
}

} // namespace warpcheck::project
