#include "analyzer/frontend/parse/UndeclaredNames.h"

#include "analyzer/frontend/parse/MissingHeaders.h"
#include "analyzer/frontend/parse/Spot.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

namespace warpcheck::frontend {
namespace {

namespace diag = clang::diag;
using llvm::StringRef;
using Kind = Placeholder::Kind;

bool isWordByte(char byte) { return llvm::isAlnum(byte) || byte == '_'; }
StringRef firstWord(StringRef text) { return text.ltrim().take_while(isWordByte); }
StringRef afterWord(StringRef text) { return text.ltrim().drop_while(isWordByte).ltrim(); }

/// A name with the text on both sides of it.
struct Use {
  StringRef before; ///< of its qualifiers too, without white space at its end
  StringRef name;
  StringRef after; ///< of its template arguments too
  std::string parameters;
};

/// Takes the template arguments off the start of `use.after`, unless the `<` compares.
void readArguments(Use &use) {
  if (!use.after.starts_with("<") || use.after.starts_with("<<"))
    return;
  llvm::SmallVector<StringRef> kinds;
  StringRef rest = use.after;
  for (int depth = 0; !rest.empty() && !StringRef(";{|?").contains(rest.front()) && !rest.starts_with("&& ");
       rest = rest.drop_front()) {
    depth += StringRef("<(").contains(rest.front()) ? 1 : StringRef(">)").contains(rest.front()) ? -1 : 0;
    const StringRef word = firstWord(rest.drop_front());
    if (depth == 1 && StringRef("<,").contains(rest.front()))
      kinds.push_back(
          word == "true" || word == "false" || (!word.empty() && llvm::isDigit(word[0])) ? "auto" : "class");
    if (depth == 0 && rest.front() == '>') {
      use.parameters = llvm::join(kinds, ", ") + "...";
      use.after = rest.drop_front().ltrim();
    }
    if (depth == 0)
      return;
  }
}

bool startsADeclaration(StringRef text, const clang::Preprocessor &preprocessor) {
  const StringRef word = firstWord(text);
  if (word.empty() || word == "const" || word == "volatile" || word == "operator")
    return false;
  const StringRef rest = afterWord(text);
  const clang::IdentifierInfo *identifier = preprocessor.getIdentifierInfo(word);
  return identifier->isKeyword(preprocessor.getLangOpts()) || !firstWord(rest).empty() ||
         rest.starts_with("*") || rest.starts_with("&") ||
         (rest.starts_with("::") && !firstWord(afterWord(rest.drop_front(2))).empty());
}

/// Whether a function's definition follows, and launches nothing; such a one may be meant for the device.
bool precedesDeviceFunction(StringRef text) {
  const size_t start = text.find_first_of(";{=");
  if (start == StringRef::npos || !text.take_front(start).contains('(') ||
      text.take_front(start).contains("__global__"))
    return false;
  size_t end = start + 1;
  for (int depth = text[start] == '{' ? 1 : 0; depth > 0 && end < text.size(); ++end)
    depth += text[end] == '{' ? 1 : text[end] == '}' ? -1 : 0;
  return !text.take_front(end).contains("<<<");
}

bool endsWithWord(StringRef text, std::initializer_list<StringRef> words) {
  return llvm::any_of(words, [&](StringRef word) {
    StringRef rest = text;
    return rest.consume_back(word) && (rest.empty() || !isWordByte(rest.back()));
  });
}

/// Behind the name, a `*` or a `>` that has no operand shows a list of parameters or of template arguments.
bool endsAnArgument(const Use &use) {
  StringRef rest = use.after.ltrim("*& ");
  if (rest != use.after)
    return rest.find_first_of(">,)") == 0;
  return use.name.upper() != use.name && llvm::isUpper(use.name[0]) && rest.consume_front(">") &&
         rest.ltrim().find_first_of("|&);,:") == 0;
}

bool looksLikeType(const Use &use) {
  const StringRef declared = use.after.ltrim("*& ");
  const bool startsStatement = use.before.empty() || StringRef(";{}").contains(use.before.back());
  return !firstWord(use.after).empty() || use.after.starts_with("{") || use.after.starts_with("::") ||
         (use.before.ends_with("<") && (declared.starts_with(">") || declared.starts_with(","))) ||
         (declared != use.after && startsStatement) || endsAnArgument(use) ||
         (declared.starts_with(">") && afterWord(declared.drop_front()).find_first_of("(<") == 0) ||
         endsWithWord(use.before, {"const", "new", "typename"});
}

Kind kindOf(const Use &use, unsigned error, const clang::Sema &sema) {
  const bool isCalled = use.after.starts_with("(");
  const bool wantsType = llvm::is_contained<std::initializer_list<unsigned>>(
      {diag::err_unknown_typename, diag::err_typename_nested_not_found, diag::err_expected_class_name},
      error);
  if (error == diag::err_expected_namespace_name || endsWithWord(use.before, {"namespace"}))
    return Kind::Namespace;
  // A using-declaration shows only how the name is written.
  if (endsWithWord(use.before, {"using"}) && use.after.starts_with(";"))
    return llvm::isUpper(use.name[0]) ? Kind::Type : Kind::Function;
  if (use.name.upper() == use.name && isCalled && !sema.CurContext->isFunctionOrMethod() &&
      !use.before.ends_with("="))
    return Kind::NothingCalled;
  if (use.name.upper() == use.name && use.after.starts_with("}"))
    return sema.CurContext->isFunctionOrMethod() ? Kind::Variable : Kind::Nothing;
  if (use.name.upper() == use.name && startsADeclaration(use.after, sema.getPreprocessor()))
    return !sema.CurContext->isFunctionOrMethod() && precedesDeviceFunction(use.after) ? Kind::Specifier
                                                                                       : Kind::Nothing;
  if (wantsType || looksLikeType(use)) {
    // A dispatch macro declares the type that its launch is instantiated with.
    const StringRef statement = use.after.take_until([](char byte) { return byte == ';'; });
    return statement.contains("<<<") && use.parameters.empty() ? Kind::ElementType : Kind::Type;
  }
  if (!isCalled)
    return Kind::Variable;
  return use.before.empty() || StringRef(";{})").contains(use.before.back()) ||
                 endsWithWord(use.before, {"else"})
             ? Kind::Procedure
             : Kind::Function;
}

/// Where the name was sought, if the error says.
const clang::DeclContext *scopeOf(const clang::Diagnostic &error) {
  for (unsigned index = 0; index < error.getNumArgs(); ++index)
    if (error.getArgKind(index) == clang::DiagnosticsEngine::ak_declcontext)
      // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how a diagnostic holds it.
      return reinterpret_cast<const clang::DeclContext *>(error.getRawArg(index));
  return nullptr;
}

bool isOpen(const clang::RecordDecl &record) {
  return llvm::any_of(record.specific_attrs<clang::AnnotateAttr>(), [](const clang::AnnotateAttr *note) {
    return note->getAnnotation() == "warpcheck_open";
  });
}

StringRef withoutQualifiers(StringRef before) {
  for (before = before.rtrim(); before.consume_back("::"); before = before.rtrim())
    while (!before.empty() && isWordByte(before.back()))
      before = before.drop_back();
  return before;
}

} // namespace

std::optional<Placeholder> placeholderFor(const clang::Diagnostic &error, const clang::Sema &sema) {
  static constexpr std::array<unsigned, 10> kErrors{
      diag::err_undeclared_var_use,        diag::err_unknown_typename,
      diag::err_typename_nested_not_found, diag::err_no_member,
      diag::err_no_member_template,        diag::err_no_template,
      diag::err_expected_class_name,       diag::err_missing_type_specifier,
      diag::err_expected_namespace_name,   diag::err_template_kw_refers_to_non_template};
  if (!llvm::is_contained(kErrors, error.getID()) || error.getLocation().isInvalid() ||
      missingHeadersOf(sema.getPreprocessor()).empty())
    return std::nullopt;
  const Spot spot(error.getLocation(), sema.getSourceManager());
  Use use{withoutQualifiers(spot.before), firstWord(spot.from), afterWord(spot.from)};
  if (use.name.empty() || sema.getPreprocessor().getIdentifierInfo(use.name)->isKeyword(sema.getLangOpts()))
    return std::nullopt;
  Placeholder placeholder;
  if (const auto *record = llvm::dyn_cast_or_null<clang::RecordDecl>(scopeOf(error))) {
    if (!isOpen(*record))
      return std::nullopt;
    const bool isOwn = record->getQualifiedNameAsString() == "__warpcheck::Value" ||
                       sema.getSourceManager().isWrittenInBuiltinFile(record->getLocation());
    placeholder = {.scope = record->getNameAsString(),
                   .isMember = true,
                   .standIn =
                       isOwn ? "" : TokenPlace::of(record->getLocation(), sema.getSourceManager()).file};
  } else if (const auto *space = llvm::dyn_cast_or_null<clang::NamespaceDecl>(scopeOf(error))) {
    placeholder.scope = space->getQualifiedNameAsString();
  } else if (const StringRef written = spot.before.substr(use.before.size()).trim(" \t\r\n:");
             error.getID() == diag::err_expected_class_name && written.lower() == written) {
    // This error does not say where the base was sought. A capital would show a class, and no namespace.
    placeholder.scope = written;
  }
  // Namespaces are mostly written in lower case, and classes not.
  while (!placeholder.isMember && use.after.starts_with("::") && llvm::isLower(use.name[0]) &&
         !firstWord(use.after.drop_front(2)).empty()) {
    placeholder.scope += (placeholder.scope.empty() ? "" : "::") + use.name.str();
    use.name = firstWord(use.after.drop_front(2));
    use.after = afterWord(use.after.drop_front(2));
  }
  readArguments(use);
  placeholder.name = use.name;
  placeholder.parameters = use.parameters;
  const bool isOfObject = use.before.ends_with(".") || use.before.ends_with("->");
  placeholder.isStatic = placeholder.isMember && !isOfObject;
  placeholder.kind = isOfObject ? (use.after.starts_with("(") ? Kind::Function : Kind::Variable)
                                : kindOf(use, error.getID(), sema);
  if (placeholder.kind >= Kind::Nothing && !placeholder.scope.empty())
    placeholder.kind = Kind::Variable;
  return placeholder;
}

} // namespace warpcheck::frontend
