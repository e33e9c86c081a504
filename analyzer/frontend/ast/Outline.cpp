#include "analyzer/frontend/ast/Outline.h"

#include "analyzer/frontend/ast/Places.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Lex/Preprocessor.h>

namespace warpcheck::frontend {
namespace {

using Kind = report::Declaration::Kind;

report::KernelVerdict::Span spanOf(const clang::SourceManager &sources, clang::SourceRange range) {
  const report::Location first = placeOf(sources, range.getBegin());
  return {first.file, first.line, placeOf(sources, sources.getExpansionRange(range.getEnd()).getEnd()).line};
}

class Outliner {
public:
  explicit Outliner(const clang::ASTContext &context)
      : context(context), sources(context.getSourceManager()) {}

  void add(Kind kind, std::vector<std::string> names, clang::SourceRange range) {
    if (isOwn(range.getBegin()))
      all.push_back(
          {kind, std::move(names), spanOf(sources, range),
           clang::Lexer::getSourceText(sources.getExpansionRange(range), sources, context.getLangOpts())});
  }

  void addMembers(const clang::DeclContext &scope) {
    for (const clang::Decl *member : llvm::make_filter_range(
             scope.decls(), [&](const clang::Decl *each) { return isOwn(each->getLocation()); }))
      if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(member))
        addMembers(*llvm::cast<clang::DeclContext>(member));
      else if (const auto *named = llvm::dyn_cast<clang::NamedDecl>(member))
        add(kindOf(*named), namesOf(*named), named->getSourceRange());
  }

  std::vector<report::Declaration> all;

private:
  bool isOwn(clang::SourceLocation place) const {
    return place.isValid() && !sources.isInSystemHeader(place);
  }

  static Kind kindOf(const clang::NamedDecl &declared) {
    const clang::FunctionDecl *function = declared.getAsFunction();
    return function == nullptr                          ? Kind::Other
           : function->hasAttr<clang::CUDAGlobalAttr>() ? Kind::Kernel
                                                        : Kind::Function;
  }

  static std::vector<std::string> namesOf(const clang::NamedDecl &declared) {
    std::vector<std::string> names{declared.getNameAsString()};
    if (const auto *enumeration = llvm::dyn_cast<clang::EnumDecl>(&declared))
      for (const clang::EnumConstantDecl *constant : enumeration->enumerators())
        names.push_back(constant->getNameAsString());
    return names;
  }

  const clang::ASTContext &context;
  const clang::SourceManager &sources;
};

} // namespace

std::vector<report::Declaration> declarationsIn(const clang::ASTContext &context,
                                                const clang::Preprocessor &preprocessor) {
  Outliner outliner(context);
  outliner.addMembers(*context.getTranslationUnitDecl());
  // Reading a macro's history from a precompiled header changes the table.
  for (const clang::IdentifierInfo *name : llvm::to_vector(llvm::make_first_range(preprocessor.macros())))
    for (const clang::MacroDirective *directive = preprocessor.getLocalMacroDirectiveHistory(name);
         directive != nullptr; directive = directive->getPrevious())
      if (const auto *definition = llvm::dyn_cast<clang::DefMacroDirective>(directive))
        outliner.add(
            Kind::Other, {name->getName().str()},
            {definition->getInfo()->getDefinitionLoc(), definition->getInfo()->getDefinitionEndLoc()});
  return std::move(outliner.all);
}

void noteMacroUses(clang::Preprocessor &preprocessor, report::UnitResult &result) {
  const clang::SourceManager &sources = preprocessor.getSourceManager();
  std::set<report::Location> places;
  for (const report::Finding &finding : result.findings) {
    places.insert(finding.location);
    for (const report::Product &product : finding.products)
      places.insert(product.location);
  }
  llvm::StringMap<clang::FileID> files;
  for (const report::Location &place : places) {
    if (!files.contains(place.file))
      files[place.file] = fileAt(sources, place.file);
    const clang::FileID file = files[place.file];
    if (file.isInvalid() || place.line == 0 || place.column == 0)
      continue;
    // The place may be in one of the macro's arguments.
    const clang::SourceLocation at = sources.getExpansionLoc(
        sources.getMacroArgExpandedLocation(sources.translateLineCol(file, place.line, place.column)));
    clang::Token name{};
    if (at.isInvalid() || preprocessor.getRawToken(at, name) || !name.is(clang::tok::raw_identifier))
      continue;
    if (const clang::MacroInfo *macro =
            preprocessor.getMacroDefinitionAtLoc(preprocessor.getIdentifierInfo(name.getRawIdentifier()), at)
                .getMacroInfo();
        macro != nullptr && macro->getDefinitionLoc().isValid() &&
        !sources.isInSystemHeader(macro->getDefinitionLoc()))
      result.macroUses.push_back(
          {place, spanOf(sources, {macro->getDefinitionLoc(), macro->getDefinitionEndLoc()})});
  }
}

} // namespace warpcheck::frontend
