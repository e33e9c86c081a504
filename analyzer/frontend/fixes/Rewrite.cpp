#include "analyzer/frontend/fixes/Rewrite.h"

#include "analyzer/frontend/ast/Places.h"
#include "analyzer/frontend/fixes/OwnFiles.h"

#include <clang/AST/TypeLoc.h>
#include <clang/Lex/Lexer.h>

namespace warpcheck::frontend {

using namespace clang;

namespace {

constexpr llvm::StringLiteral kInMacro = "it would have to change a macro";

/// Whether the text is one pair of parentheses with their contents.
bool isEnclosed(StringRef text) {
  int depth = 0;
  const auto *close =
      llvm::find_if(text, [&](char byte) { return (depth += (byte == '(') - (byte == ')')) == 0; });
  return text.starts_with("(") && close == text.end() - 1;
}

} // namespace

Rewrite::Rewrite(const ValueFlow &flow, OwnFiles &files)
    : flow(flow), files(files), sources(flow.context.getSourceManager()) {}

void Rewrite::doubt(const llvm::Twine &reason) {
  if (whyUnsafe.empty())
    whyUnsafe = reason.str();
}

void Rewrite::refuse(const llvm::Twine &reason) {
  if (obstacle.empty())
    obstacle = reason.str();
}

std::optional<Rewrite::Span> Rewrite::spanOf(SourceRange range) const {
  const CharSourceRange written =
      Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), sources, flow.context.getLangOpts());
  if (written.isInvalid() || !files.contain(written.getBegin()))
    return std::nullopt;
  const auto [file, begin] = sources.getDecomposedLoc(written.getBegin());
  return Span{file, begin, sources.getFileOffset(written.getEnd())};
}

std::optional<Rewrite::Span> Rewrite::textOf(const Expr &expression) const {
  // The parentheses around it can serve as those of the cast, unless they belong to `sizeof` or a macro.
  const Use &use = flow.useOf(expression);
  const auto *enclosed = dyn_cast<ParenExpr>(use.slot->IgnoreImplicit());
  const bool shares = enclosed != nullptr && use.user != nullptr && enclosed->getLParen().isFileID();
  if (const auto span = spanOf(shares ? enclosed->getSourceRange() : rangeOf(expression)))
    return span;
  return spanOf(use.slot->getSourceRange());
}

std::optional<Rewrite::Span> Rewrite::require(std::optional<Span> span, SourceLocation place) {
  if (!span)
    refuse(files.contain(place) ? kInMacro : "it would have to change a library's header");
  return span;
}

void Rewrite::put(std::map<Span, std::string> &texts, Span span, StringRef text) {
  if (texts.try_emplace(span, text).first->second != text)
    refuse("the instantiations or expansions of this code would need different types");
}

void Rewrite::cast(const Expr &expression, StringRef type) {
  if (const auto span = require(textOf(expression), expression.getExprLoc()))
    put(casts, *span, type);
}

void Rewrite::retype(TypeLoc written, StringRef type) {
  if (const auto span = require(spanOf(integerIn(written).getSourceRange()), written.getBeginLoc()))
    put(replacements, *span, type);
}

void Rewrite::retype(Holder holder, StringRef type) {
  const auto *parameter = dyn_cast<ParmVarDecl>(holder);
  const auto *function =
      dyn_cast<FunctionDecl>(parameter ? Decl::castFromDeclContext(holder->getDeclContext()) : holder);
  if (function == nullptr) {
    declarators.try_emplace(holder, type);
    return;
  }
  for (const FunctionDecl *other : writtenAs(*function).redecls()) {
    const unsigned position = parameter != nullptr ? parameter->getFunctionScopeIndex() : 0;
    if (parameter != nullptr && other->getNumParams() != function->getNumParams())
      refuse("it would have to change a pack of parameters");
    else if (const TypeLoc written = writtenTypeOf(parameter ? Holder{other->getParamDecl(position)} : other))
      retype(written, type);
  }
}

std::vector<const DeclaratorDecl *> Rewrite::declaredWith(Holder holder) const {
  std::vector<const DeclaratorDecl *> line;
  if (const auto *field = dyn_cast<FieldDecl>(holder)) {
    llvm::copy_if(field->getParent()->fields(), std::back_inserter(line),
                  [&](const FieldDecl *other) { return other->getBeginLoc() == field->getBeginLoc(); });
  } else if (const DeclStmt *statement = flow.declarations.lookup(holder).statement) {
    for (const Decl *decl : statement->decls())
      if (const auto *declarator = dyn_cast<DeclaratorDecl>(decl))
        line.push_back(declarator);
  } else {
    line.push_back(holder);
  }
  return line;
}

bool Rewrite::canSplit(Holder holder) const {
  return isa<FieldDecl>(holder) || isa_and_nonnull<CompoundStmt>(flow.declarations.lookup(holder).scope);
}

void Rewrite::retypeDeclarators(llvm::ArrayRef<const DeclaratorDecl *> line) {
  const DeclaratorDecl &first = *line.front();
  const TypeLoc written = writtenTypeOf(&first);
  const auto newTypeOf = [&](const DeclaratorDecl *decl) {
    return declarators.lookup(flow.holders.lookup({decl->getLocation(), 32}));
  };
  if (!newTypeOf(&first).empty())
    retype(written, newTypeOf(&first));
  if (llvm::all_equal(llvm::map_range(line, newTypeOf)))
    return;
  const auto type = require(spanOf(integerIn(written).getSourceRange()), first.getLocation());
  const auto head = require(spanOf({first.getBeginLoc(), first.getLocation()}), first.getLocation());
  if (!type || !head)
    return;
  const StringRef text = sources.getBufferData(head->file);
  const StringRef before = text.slice(head->begin, type->begin);
  const StringRef after = text.slice(type->end, head->end - first.getName().size())
                              .take_until([](char byte) { return StringRef("*&(").contains(byte); })
                              .rtrim();
  const StringRef indent = text.slice(text.rfind('\n', head->begin) + 1, head->begin);
  const std::string gap = indent.ltrim().empty() ? "\n" + indent.str() : " ";
  for (const auto [previous, next] : llvm::zip(line, line.drop_front())) {
    const std::string nextType = newTypeOf(next);
    if (nextType != newTypeOf(previous))
      splitAfter(
          *previous, gap,
          (before + (nextType.empty() ? text.slice(type->begin, type->end) : nextType) + after + " ").str());
  }
}

void Rewrite::splitAfter(const DeclaratorDecl &previous, StringRef gap, StringRef specifiers) {
  const auto tokenAfter = [&](SourceLocation place) {
    return Lexer::findNextToken(place, sources, flow.context.getLangOpts());
  };
  const std::optional<Token> comma = tokenAfter(previous.getEndLoc());
  const std::optional<Token> next =
      comma && comma->is(tok::comma) ? tokenAfter(comma->getLocation()) : std::nullopt;
  if (!comma || !next || next->is(tok::hash)) {
    refuse(kInMacro);
    return;
  }
  const auto [file, begin] = sources.getDecomposedLoc(comma->getLocation());
  const unsigned end = sources.getFileOffset(next->getLocation());
  const StringRef between = sources.getBufferData(file).slice(begin + 1, end);
  const StringRef comment = between.rtrim();
  put(replacements, {file, begin, end},
      (";" + comment + (comment.empty() ? gap : between.substr(comment.size())) + specifiers).str());
}

std::vector<report::Edit> Rewrite::finish() {
  for (const Holder holder : llvm::make_first_range(declarators))
    retypeDeclarators(declaredWith(holder));
  // Whatever starts at one place is one edit, so that nothing depends on the order of edits.
  std::map<Offset, report::Edit> edits;
  for (const auto &[span, type] : casts)
    if (!isEnclosed(sources.getBufferData(span.file).slice(span.begin, span.end)))
      edits[{span.file, span.end}].text += ")";
  for (const auto &[span, type] : casts)
    edits[{span.file, span.begin}].text +=
        "static_cast<" + type +
        (isEnclosed(sources.getBufferData(span.file).slice(span.begin, span.end)) ? ">" : ">(");
  for (const auto &[span, text] : replacements) {
    report::Edit &edit = edits[{span.file, span.begin}];
    edit.text += text;
    edit.length = span.end - span.begin;
  }
  std::vector<report::Edit> placed;
  for (auto &[offset, edit] : edits) {
    const PresumedLoc place = sources.getPresumedLoc(sources.getComposedLoc(offset.first, offset.second),
                                                     /*UseLineDirectives=*/false);
    edit.location = {place.getFilename(), place.getLine(), place.getColumn()};
    placed.push_back(std::move(edit));
  }
  return placed;
}

TypeLoc integerIn(TypeLoc written) {
  while (written.getAs<QualifiedTypeLoc>() || written.getAs<ReferenceTypeLoc>() ||
         written.getAs<PointerTypeLoc>() || written.getAs<ArrayTypeLoc>() || written.getAs<ParenTypeLoc>() ||
         written.getAs<AttributedTypeLoc>())
    written = written.getNextTypeLoc();
  return written;
}

TypeLoc writtenTypeOf(Holder holder) {
  if (const auto *function = dyn_cast<FunctionDecl>(holder)) {
    const FunctionTypeLoc whole = function->getFunctionTypeLoc();
    return whole && whole.getReturnLoc().getBeginLoc().isValid() ? whole.getReturnLoc() : TypeLoc();
  }
  return holder->getTypeSourceInfo() != nullptr ? holder->getTypeSourceInfo()->getTypeLoc() : TypeLoc();
}

} // namespace warpcheck::frontend
