#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/PointerUnion.h>

namespace warpcheck::frontend {

class OwnFiles;
enum class Negative : uint8_t;

/// What keeps an integer under a written type: a local variable or array, a parameter, a field, or a function
/// for its result. One holder stands for its declaration in all instantiations.
using Holder = const clang::DeclaratorDecl *;

/// An integer expression, less its parentheses and implicit conversions, or a holder.
using Value = llvm::PointerUnion<const clang::Expr *, Holder>;

/// What becomes of an integer expression.
struct Use {
  enum class Role : uint8_t {
    // An offset that is used in one of these ways is still an offset.
    Copied, ///< by a cast, `?:` or a shuffle; also the target of an assignment, whose value that has
    Summed,
    Scaled,
    Aligned, ///< by a mask that clears low bits
    Divided,
    Clamped,
    Stored,
    Bound, ///< to a reference
    // These may continue an offset as well as make something else of it.
    HighBits, ///< shifted right by so much, or by an unknown count, that it may be a hash
    Deduced,  ///< the argument for a library's parameter of a deduced type
    // These end it.
    Address,
    Compared,
    Reduced, ///< an operand of `%`, or a divisor
    Floated,
    Ignored, ///< the type makes no difference
    Pinned,  ///< its address escapes
    Other,
  };

  Role role = Role::Other;
  const clang::Expr *slot = nullptr; ///< the expression with its parentheses and conversions
  const clang::Expr *user = nullptr; ///< the operator, cast or call; none for an initializer or a result
  Holder holder = nullptr;           ///< for Stored and Bound
  clang::QualType type;              ///< that it is converted to
  bool typeMatters = false;          ///< it picks an overload, is deduced, or stands in braces

  bool continuesOffset() const { return role <= Role::Bound; }
  Value target() const { return holder != nullptr ? Value(holder) : Value(user); }
};

/// How integers move through the functions of a unit that a fix may edit, host code and every instantiation
/// included. It pays no heed to the order of statements, so a holder has all its values at once.
struct ValueFlow {
  template <class Key, class Item>
  struct Lists : llvm::DenseMap<Key, llvm::SmallVector<Item, 2>> {
    llvm::ArrayRef<Item> of(Key key) const {
      const auto found = this->find(key);
      return found == this->end() ? llvm::ArrayRef<Item>() : found->second;
    }
  };
  /// The statement that declares a local variable.
  struct Declaration {
    const clang::DeclStmt *statement = nullptr;
    const clang::Stmt *scope = nullptr; ///< the statement around it
  };

  ValueFlow(const clang::ASTContext &context, OwnFiles &files);

  const Use &useOf(const clang::Expr &expression) const { return uses.at(&expression); }
  /// The integer expressions that `user` takes.
  llvm::ArrayRef<const clang::Expr *> operandsOf(const clang::Expr &user) const { return operands.of(&user); }
  /// What `+=`, `++` or the like changes in place. Null for memory, and for other expressions.
  Holder holderUpdated(const clang::Expr &update) const;
  /// The same text in all instantiations, and in all places to which a macro copies its argument.
  llvm::SmallVector<const clang::Expr *> twinsOf(const clang::Expr &expression) const;
  /// For a parameter whose type is a template's, the parameters and the result that have that type too.
  llvm::SmallVector<Holder> deducedWith(Holder holder) const;
  /// Adds `start` and whatever it continues.
  void addWithSources(Value start, llvm::DenseSet<Value> &values) const;

  bool isNarrow(clang::QualType type) const { return widthOf(type) == 32; }
  bool isWide(clang::QualType type) const { return widthOf(type) == 64; }
  /// Zero for what is no built-in integer.
  unsigned widthOf(clang::QualType type) const;
  std::optional<int64_t> constantOf(const clang::Expr &expression) const;

  const clang::ASTContext &context;
  llvm::DenseMap<const clang::Expr *, Use> uses;
  llvm::DenseMap<const clang::Expr *, Holder> holderRead;
  Lists<Holder, const clang::Expr *> reads;
  Lists<Holder, const clang::Expr *> stores;
  Lists<const clang::Expr *, const clang::Expr *> operands;
  Lists<unsigned, const clang::Expr *> byLine; ///< as debug information numbers lines
  /// Expressions that begin with the same written token, in other instantiations or expansions.
  Lists<clang::SourceLocation, const clang::Expr *> bySpelling;
  llvm::DenseMap<std::pair<clang::SourceLocation, unsigned>, Holder> holders; ///< by place and width
  llvm::DenseMap<Holder, Declaration> declarations;
  /// Where floating-point expressions begin and end. Another instantiation may have an integer there.
  llvm::DenseSet<std::pair<clang::SourceLocation, clang::SourceLocation>> floats;
  llvm::DenseSet<const clang::Expr *> takeFullEnums; ///< operators on an enumeration that uses all 32 bits
  llvm::DenseSet<Holder> escapingArrays;
  llvm::DenseSet<const clang::Decl *> launchedUnchecked; ///< kernels that get an array of addresses
  llvm::DenseSet<clang::SourceLocation> namesSeen;       ///< of variables, where they are spelled
  llvm::DenseSet<clang::SourceLocation> elementAliases;  ///< typedefs that some pointer points to
  llvm::DenseSet<Value> addresses;                       ///< all that is on its way to an address
  std::vector<const clang::FunctionDecl *> kernels;
  /// What `howNegative` has found, by holder and by whether that is a factor. Each has stores and reads from
  /// all instantiations, so searching it anew for each of them would take quadratic time.
  mutable llvm::DenseMap<std::pair<Holder, unsigned>, Negative> signs;

private:
  mutable llvm::DenseMap<const clang::Expr *, std::optional<int64_t>> constants;
};

/// Without the parentheses that Clang counts as a part of `(threadIdx.x)`.
clang::SourceRange rangeOf(const clang::Expr &expression);

bool updatesInPlace(const clang::Expr &expression);

/// The type of the integers in `holder`.
clang::QualType typeHeld(Holder holder);

} // namespace warpcheck::frontend
