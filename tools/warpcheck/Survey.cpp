#include "tools/warpcheck/Survey.h"

#include "analyzer/command/Includes.h"
#include "analyzer/support/Files.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>

namespace warpcheck::cli {
namespace {

using llvm::StringRef;
namespace tok = clang::tok;

bool endsInAny(StringRef path, std::initializer_list<StringRef> endings) {
  return llvm::any_of(endings, [&](StringRef ending) { return path.ends_with(ending); });
}

bool isCpp(StringRef path) {
  return isCudaSource(path) || isHeader(path) ||
         endsInAny(path, {".c", ".cc", ".cpp", ".cxx", ".hip", ".cu.in"});
}

/// `markers` are the words that begin a kernel. A macro that expands to one joins them.
void outline(const std::string &text, llvm::StringSet<> &markers, Survey::File &file) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.CUDA = language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  StringRef previous;
  StringRef macro;
  bool inDirective = false;
  bool inSignature = false;
  clang::Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine()) {
      inSignature &= macro.empty();
      inDirective = token.is(tok::hash);
      macro = {};
    }
    const StringRef word = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
    if (inDirective && previous == "define") {
      macro = word;
    } else if (markers.contains(word) && (!inDirective || !macro.empty())) {
      inSignature = true;
      if (inDirective)
        markers.insert(macro);
    }
    file.definesKernel |= inSignature && token.is(tok::l_brace);
    inSignature &= !token.isOneOf(tok::l_brace, tok::semi);
    file.launches |= token.is(tok::lesslessless);
    file.hasMain |= previous == "int" && word == "main";
    previous = word;
  }
}

} // namespace

bool isCudaSource(StringRef path) { return endsInAny(path, {".cu", ".cu.cc", ".cu.cpp"}); }

bool isHeader(StringRef path) {
  return endsInAny(path, {".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc", ".ipp", ".tpp"});
}

Survey::Survey(const std::set<std::string> &paths) {
  std::multimap<StringRef, StringRef> byName;
  for (const std::string &path : llvm::make_filter_range(paths, isCpp)) {
    files.try_emplace(path);
    byName.emplace(llvm::sys::path::filename(path), path);
  }
  llvm::StringSet<> markers{"__global__"};
  // A marker may be defined in a later file than it is used in.
  for (size_t known = 0; std::exchange(known, markers.size()) != markers.size();)
    for (auto &[path, file] : files)
      if (auto text = llvm::expectedToOptional(support::readText(path)))
        outline(*text, markers, file);
      else
        file.definesKernel = path.ends_with(".cuh"); // so that its fault is reported
  command::Includes includes;
  for (auto &[path, file] : files) {
    file.guarded = includes.scan(path).guarded;
    for (const command::Includes::Directive &directive : includes.scan(path).directives)
      for (const auto &[name, target] :
           llvm::make_range(byName.equal_range(llvm::sys::path::filename(directive.name))))
        if (target != path && directive.mayName(target))
          files.at(target.str()).includers.insert(path);
  }
  for (const auto &[path, file] : files)
    if (file.definesKernel || file.launches)
      markLeading(path);
}

void Survey::markLeading(const std::string &path) {
  const File &file = files.at(path);
  if (leading.insert(path).second && !file.guarded)
    for (const std::string &includer : file.includers)
      markLeading(includer);
}

} // namespace warpcheck::cli
