#include "analyzer/frontend/fixes/Names.h"

#include "analyzer/frontend/fixes/OwnFiles.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Regex.h>

namespace warpcheck::frontend {

using namespace clang;

const TypedefNameDecl *indexAliasOf(const ValueFlow &flow, OwnFiles &files, QualType type) {
  static const llvm::Regex spellsItsWidth("32|^_*.?_?(int|long|word)(eger)?(_t)?$", llvm::Regex::IgnoreCase);
  const TypedefNameDecl *innermost = nullptr;
  for (const auto *alias = type->getAs<TypedefType>(); alias != nullptr;
       alias = alias->desugar()->getAs<TypedefType>()) {
    const TypedefNameDecl *decl = alias->getDecl();
    if (!files.contain(decl->getLocation()) || spellsItsWidth.match(decl->getName()))
      break;
    innermost = decl;
  }
  if (innermost == nullptr || !flow.isNarrow(type) || flow.elementAliases.contains(innermost->getLocation()))
    return nullptr;
  // One that a template's arguments decide has no type of its own to change.
  const QualType underlying = innermost->getUnderlyingType();
  const auto *named = dyn_cast<TypedefType>(underlying);
  const bool isFixed =
      isa<BuiltinType, UsingType>(underlying) ||
      (named != nullptr && named->getDecl()->getDeclContext()->getRedeclContext()->isFileContext() &&
       underlying->getAs<SubstTemplateTypeParmType>() == nullptr);
  return isFixed ? innermost : nullptr;
}

std::vector<SourceLocation> spellingsOf(const ASTContext &context, StringRef name, SourceRange range) {
  const SourceManager &sources = context.getSourceManager();
  const auto [file, begin] = sources.getDecomposedExpansionLoc(range.getBegin());
  const unsigned end = sources.getDecomposedExpansionLoc(range.getEnd()).second;
  const StringRef text = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), context.getLangOpts(), text.begin(), text.begin() + begin,
              text.end());
  std::vector<SourceLocation> places;
  bool afterObject = false;
  for (Token token; !lexer.LexFromRawLexer(token) && sources.getFileOffset(token.getLocation()) <= end;
       afterObject = token.isOneOf(tok::period, tok::arrow))
    if (!afterObject && token.is(tok::raw_identifier) && token.getRawIdentifier() == name)
      places.push_back(token.getLocation());
  return places;
}

} // namespace warpcheck::frontend
