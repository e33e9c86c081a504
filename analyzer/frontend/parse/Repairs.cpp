#include "analyzer/frontend/parse/Repairs.h"

#include "analyzer/command/Toolkit.h"
#include "analyzer/frontend/parse/UndeclaredNames.h"

#include <clang/AST/Decl.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

namespace warpcheck::frontend {
namespace {

namespace tok = clang::tok;

/// `T::get<3>(x)` was read as two comparisons, which shows when the template is instantiated.
std::optional<Repair> templateKeywordBefore(clang::SourceLocation name, const clang::SourceManager &sources) {
  auto [file, offset] = sources.getDecomposedSpellingLoc(name);
  llvm::StringRef text = sources.getBufferData(file);
  llvm::StringRef after =
      text.substr(offset).drop_while([](char byte) { return llvm::isAlnum(byte) || byte == '_'; });
  llvm::StringRef before = text.take_front(offset).rtrim();
  if (!after.ltrim().starts_with("<") ||
      !(before.consume_back("::") || before.consume_back("->") || before.consume_back(".")))
    return std::nullopt;
  return Repair{Repair::Kind::TemplateKeyword, sources.getFilename(sources.getSpellingLoc(name)).str(),
                static_cast<unsigned>(before.size())};
}

/// In `pair = {x, y}` with a `half2`, Clang also sees a way through `__half2_raw`.
std::optional<Repair> typeBeforeList(const clang::Diagnostic &error) {
  const clang::SourceManager &sources = error.getSourceManager();
  const clang::SourceLocation place = sources.getSpellingLoc(error.getLocation());
  llvm::StringRef text = sources.getCharacterData(place);
  if (!text.consume_front("=") || !text.ltrim().starts_with("{") || error.getNumArgs() < 2 ||
      error.getArgKind(1) != clang::DiagnosticsEngine::ak_qualtype)
    return std::nullopt;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how a diagnostic holds a type.
  const auto type = clang::QualType::getFromOpaquePtr(reinterpret_cast<void *>(error.getRawArg(1)));
  const clang::TagDecl *record = type->getAsTagDecl();
  if (!record || !record->getDeclContext()->getRedeclContext()->isTranslationUnit())
    return std::nullopt;
  return Repair{Repair::Kind::TypeOfList, sources.getFilename(place).str(), sources.getFileOffset(place),
                record->getNameAsString()};
}

class Inserter {
public:
  Inserter(clang::Preprocessor &preprocessor, std::vector<Repair> repairs)
      : preprocessor(preprocessor), repairs(std::move(repairs)) {}

  void operator()(const clang::Token &token) {
    if (inserted > 0) {
      --inserted;
    } else if (token.isOneOf(tok::coloncolon, tok::arrow, tok::period)) {
      if (wanted(Repair::Kind::TemplateKeyword, token))
        insert({word("template", token)});
    } else if (token.is(tok::equal)) {
      if (const Repair *repair = wanted(Repair::Kind::TypeOfList, token))
        insert({word(repair->type, token)});
    } else if (token.isOneOf(tok::plus, tok::minus, tok::plusequal, tok::minusequal) &&
               wanted(Repair::Kind::CountBytes, token)) {
      // `p + n` becomes `p + __warpcheck_bytes + n`, and `p += n` becomes `p += __warpcheck_bytes = n`.
      clang::Token second = token;
      if (token.isOneOf(tok::plusequal, tok::minusequal))
        second.setKind(tok::equal);
      insert({word("__warpcheck_bytes", token), second});
    }
  }

private:
  const Repair *wanted(Repair::Kind kind, const clang::Token &token) const {
    const clang::SourceManager &sources = preprocessor.getSourceManager();
    clang::SourceLocation place = sources.getSpellingLoc(token.getLocation());
    unsigned offset = sources.getFileOffset(place);
    const auto found = llvm::find_if(repairs, [&](const Repair &repair) {
      return repair.kind == kind && repair.offset == offset && repair.file == sources.getFilename(place);
    });
    return found == repairs.end() ? nullptr : &*found;
  }

  clang::Token word(llvm::StringRef spelling, clang::Token place) const {
    place.setIdentifierInfo(preprocessor.getIdentifierInfo(spelling));
    place.setKind(place.getIdentifierInfo()->getTokenID());
    return place;
  }

  void insert(llvm::ArrayRef<clang::Token> tokens) {
    inserted = tokens.size();
    preprocessor.EnterTokenStream(tokens.copy(preprocessor.getPreprocessorAllocator()),
                                  /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
  }

  clang::Preprocessor &preprocessor;
  std::vector<Repair> repairs;
  size_t inserted = 0; ///< our own tokens that are yet to come by
};

} // namespace

std::optional<Repair> repairFor(const clang::Diagnostic &error, const clang::Sema *sema) {
  if (auto placeholder = sema ? placeholderFor(error, *sema) : std::nullopt)
    return Repair{.kind = Repair::Kind::Declaration, .placeholder = *std::move(placeholder)};
  if (error.getLocation().isInvalid())
    return std::nullopt;
  const clang::SourceManager &sources = error.getSourceManager();
  switch (error.getID()) {
  case clang::diag::err_typecheck_pointer_arith_void_type: {
    clang::SourceLocation place = sources.getSpellingLoc(error.getLocation());
    return Repair{Repair::Kind::CountBytes, sources.getFilename(place).str(), sources.getFileOffset(place)};
  }
  case clang::diag::err_ovl_unresolvable:
  case clang::diag::err_bound_member_function:
  case clang::diag::err_template_kw_missing:
    return templateKeywordBefore(error.getNumRanges() ? error.getRange(0).getEnd() : error.getLocation(),
                                 sources);
  case clang::diag::err_ovl_ambiguous_oper_binary: return typeBeforeList(error);
  // A kernel launches a kernel, so its real build has -rdc.
  case clang::diag::err_cuda_device_kernel_launch_require_rdc: return Repair{Repair::Kind::RelocatableCode};
  default: return std::nullopt;
  }
}

void applyRepairs(clang::CompilerInstance &compiler, std::vector<Repair> repairs) {
  clang::Preprocessor &preprocessor = compiler.getPreprocessor();
  if (std::erase(repairs, Repair{Repair::Kind::RelocatableCode}) > 0) {
    compiler.getLangOpts().GPURelocatableDeviceCode = true;
    preprocessor.setPredefines("#define __CLANG_RDC__ 1\n" + preprocessor.getPredefines());
  }
  std::vector<Placeholder> placeholders;
  for (const Repair &repair : repairs)
    if (repair.kind == Repair::Kind::Declaration)
      placeholders.push_back(repair.placeholder);
  if (!placeholders.empty())
    preprocessor.setPredefines(preprocessor.getPredefines() + declarationsOf(placeholders));
  if (repairs.size() == placeholders.size())
    return;
  preprocessor.setPredefines(preprocessor.getPredefines() + "\n#include \"" + command::dataFolder() +
                             "/include/warpcheck_void_pointers.h\"\n");
  preprocessor.setTokenWatcher(Inserter(preprocessor, std::move(repairs)));
}

} // namespace warpcheck::frontend
