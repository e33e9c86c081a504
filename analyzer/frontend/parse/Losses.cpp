#include "analyzer/frontend/parse/Losses.h"

#include "analyzer/frontend/ast/Places.h"
#include "analyzer/model/Reasons.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>

#include <set>

namespace warpcheck::frontend {
namespace {

using namespace clang;

class KernelMarks : public PPCallbacks {
public:
  explicit KernelMarks(std::vector<SourceLocation> &marks) : marks(marks) {}

  void MacroExpands(const Token &name, const MacroDefinition &, SourceRange, const MacroArgs *) override {
    if (name.getIdentifierInfo()->getName() == "__global__")
      marks.push_back(name.getLocation());
  }

private:
  std::vector<SourceLocation> &marks;
};

void collectKernels(const Decl &decl, const SourceManager &sources, std::set<SourceLocation> &marks) {
  if (const auto *mark = decl.getAttr<CUDAGlobalAttr>())
    marks.insert(sources.getExpansionLoc(mark->getLocation()));
  if (const auto *pattern = dyn_cast<TemplateDecl>(&decl); pattern && pattern->getTemplatedDecl())
    collectKernels(*pattern->getTemplatedDecl(), sources, marks);
  else if (const auto *befriended = dyn_cast<FriendDecl>(&decl); befriended && befriended->getFriendDecl())
    collectKernels(*befriended->getFriendDecl(), sources, marks);
  else if (const auto *scope = dyn_cast<DeclContext>(&decl); scope && !isa<FunctionDecl>(decl))
    for (const Decl *member : scope->noload_decls())
      collectKernels(*member, sources, marks);
}

/// A declaration or an explicit instantiation has no body to lose.
bool precedesBody(SourceLocation mark, const SourceManager &sources) {
  const StringRef text = sources.getCharacterData(sources.getSpellingLoc(mark));
  return text.substr(text.find_first_of(";{")).starts_with("{");
}

/// The rest of the line, with those that continue it.
StringRef restOfMacro(SourceLocation place, const SourceManager &sources) {
  const auto [file, offset] = sources.getDecomposedSpellingLoc(place);
  const StringRef text = sources.getBufferData(file);
  const auto continues = [&](size_t end) { return text.take_front(end).rtrim('\r').ends_with("\\"); };
  size_t start = text.rfind('\n', offset);
  while (start != StringRef::npos && continues(start))
    start = text.rfind('\n', start);
  size_t end = text.find('\n', offset);
  while (end != StringRef::npos && continues(end))
    end = text.find('\n', end + 1);
  return text.slice(start + 1, end);
}

/// Comments and strings name kernels too, so this counts tokens.
size_t countMentions(const std::string &text, StringRef name) {
  const LangOptions language;
  Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  size_t count = 0;
  for (Token token{}; token.isNot(tok::eof);) {
    lexer.LexFromRawLexer(token);
    count += token.is(tok::raw_identifier) && token.getRawIdentifier() == name ? 1 : 0;
  }
  return count;
}

} // namespace

void Losses::watch(Preprocessor &preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<KernelMarks>(kernelMarks));
}

void Losses::noteError(const FunctionDecl *function, SourceLocation place) {
  hasErrors = true;
  if (function == nullptr || function->hasAttr<CUDAGlobalAttr>())
    return;
  function = &writtenAs(*function);
  auto known = std::ranges::find(erring, function, &Erring::function);
  (known != erring.end() ? *known : erring.emplace_back(function)).errors.push_back(place);
}

void Losses::read(const ASTContext &context) {
  const SourceManager &sources = context.getSourceManager();
  for (Erring &each : erring) {
    const CharSourceRange range = sources.getExpansionRange(each.function->getSourceRange());
    const report::Location first = placeOf(sources, range.getBegin());
    each.span = {first.file, first.line, placeOf(sources, range.getEnd()).line};
    each.text = Lexer::getSourceText(range, sources, context.getLangOpts());
    std::set<StringRef> macros;
    for (SourceLocation place : each.errors)
      for (; place.isMacroID(); place = sources.getImmediateMacroCallerLoc(place))
        if (sources.isMacroBodyExpansion(place))
          macros.insert(restOfMacro(place, sources));
    for (const StringRef macro : macros)
      each.text += "\n" + macro.str();
  }
  if (!hasErrors)
    return;
  std::set<SourceLocation> found;
  collectKernels(*context.getTranslationUnitDecl(), sources, found);
  for (const SourceLocation mark : kernelMarks)
    if (!found.contains(sources.getExpansionLoc(mark)) && precedesBody(mark, sources))
      lost.push_back(placeOf(sources, mark));
}

bool Losses::recordLostLaunches(llvm::MutableArrayRef<report::KernelVerdict> kernels) const {
  bool hidesKernel = false;
  for (report::KernelVerdict &kernel : kernels) {
    const StringRef name = StringRef(kernel.name).substr(kernel.name.rfind(':') + 1);
    for (const Erring &each : erring) {
      const auto isWithin = [&](const report::Location &launch) {
        return launch.file == each.span.file && launch.line >= each.span.firstLine &&
               launch.line <= each.span.lastLine;
      };
      // Overloads share their mentions.
      size_t launches = 0;
      for (const report::KernelVerdict &other : kernels)
        launches += other.name == kernel.name ? llvm::count_if(other.launches, isWithin) : 0;
      if (!StringRef(each.text).contains(name) || countMentions(each.text, name) <= launches)
        continue;
      hidesKernel |= kernel.instantiations == 0;
      kernel.coverage.record(model::Reason::LostLaunch, {each.span.file, each.span.firstLine, 1});
    }
  }
  return hidesKernel;
}

} // namespace warpcheck::frontend
