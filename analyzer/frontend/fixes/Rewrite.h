#pragma once

#include "analyzer/frontend/fixes/ValueFlow.h"
#include "analyzer/report/Finding.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <map>

namespace warpcheck::frontend {

/// Collects the casts and the new types of one fix, and turns them into edits. Asking twice for the same, as
/// each instantiation does, gives one edit.
class Rewrite {
public:
  Rewrite(const ValueFlow &flow, OwnFiles &files);

  /// Whether the expression is written in one piece, outside a macro's body.
  bool canCast(const clang::Expr &expression) const { return textOf(expression).has_value(); }
  void cast(const clang::Expr &expression, llvm::StringRef type);
  /// Replaces the integer type within `written`, and keeps its qualifiers.
  void retype(clang::TypeLoc written, llvm::StringRef type);
  /// In each of its declarations. A line that declares others too is split, unless all get this type.
  void retype(Holder holder, llvm::StringRef type);

  /// All that is declared with the same written type as `holder`, itself included.
  std::vector<const clang::DeclaratorDecl *> declaredWith(Holder holder) const;
  bool canSplit(Holder holder) const;

  void doubt(const llvm::Twine &reason);
  void refuse(const llvm::Twine &reason);
  std::vector<report::Edit> finish();

  std::string whyUnsafe;
  std::string obstacle; ///< why there can be no fix

private:
  using Offset = std::pair<clang::FileID, unsigned>;
  struct Span {
    clang::FileID file;
    unsigned begin = 0;
    unsigned end = 0;

    bool operator<(const Span &other) const {
      return std::tie(file, begin, other.end) < std::tie(other.file, other.begin, end); // outer ones first
    }
  };

  std::optional<Span> spanOf(clang::SourceRange range) const;
  std::optional<Span> textOf(const clang::Expr &expression) const;
  std::optional<Span> require(std::optional<Span> span, clang::SourceLocation place);
  void put(std::map<Span, std::string> &texts, Span span, llvm::StringRef text);
  void retypeDeclarators(llvm::ArrayRef<const clang::DeclaratorDecl *> line);
  void splitAfter(const clang::DeclaratorDecl &previous, llvm::StringRef gap, llvm::StringRef specifiers);

  const ValueFlow &flow;
  OwnFiles &files;
  const clang::SourceManager &sources;
  std::map<Span, std::string> casts;
  std::map<Span, std::string> replacements;
  llvm::MapVector<Holder, std::string> declarators;
};

/// The part of a written type that names the integer.
clang::TypeLoc integerIn(clang::TypeLoc written);

/// Null for a lambda that leaves out its result.
clang::TypeLoc writtenTypeOf(Holder holder);

} // namespace warpcheck::frontend
