#pragma once

#include "analyzer/frontend/launch/Launches.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace clang {
class ASTContext;
class CallExpr;
class CUDAKernelCallExpr;
class CXXMethodDecl;
class Decl;
class DeclContext;
class Expr;
class FieldDecl;
class FunctionDecl;
class Stmt;
class VarDecl;
} // namespace clang

namespace warpcheck::frontend::launch {

/// The runtime's functions that start a kernel.
enum class LaunchApi : uint8_t { None, Plain, Config, ConfigVariadic, GraphNode };
LaunchApi launchApiOf(const clang::FunctionDecl &function);
/// Whether this calls cuTensorMapEncodeTiled, by name or through a pointer of its type.
bool encodesTensorMap(const clang::CallExpr &call);

/// The call operator of a lambda that is no template, if `value` is one.
const clang::FunctionDecl *lambdaIn(const clang::Expr &value);
/// The dim3 fields of the method's class, in order.
llvm::SmallVector<const clang::FieldDecl *, 2> shapeFieldsOf(const clang::CXXMethodDecl &method);

/// The user's host functions and all that they name. Functions are given by their definitions.
class CallGraph {
public:
  CallGraph(const clang::ASTContext &context, LibraryTest isLibrary);

  bool leadsToLaunch(const clang::FunctionDecl *function) const { return launching.contains(function); }
  bool leadsToLaunch(const clang::Stmt *statement) const;
  /// The conditions of the function's `if` statements that have an arm which leads to a launch.
  std::vector<const clang::Expr *> guardsOfLaunches(const clang::FunctionDecl &function) const;
  bool leadsToTensorMap(const clang::FunctionDecl *function) const { return encoding.contains(function); }
  /// Whether this is a launcher's method that takes a kernel and its arguments, and launches it only in the
  /// host pass. The unit is parsed for the device, so that part of the body is missing.
  bool hidesLaunch(const clang::FunctionDecl *function) const { return hiding.contains(function); }
  bool isNamed(const clang::FunctionDecl *function) const { return !nodes.lookup(function).users.empty(); }
  /// The number of syntax nodes in the body.
  unsigned sizeOf(const clang::FunctionDecl *function) const;
  /// Whether a variable of static storage keeps its initial value, as far as any unit can see.
  bool isNeverWritten(const clang::VarDecl &variable) const;

  /// Whether some function fills this member or static variable with a count of processors or of resident
  /// blocks.
  bool holdsMachineCount(const clang::Expr &place) const;

  /// Whether a `goto` further down leads here.
  bool isJumpedBackTo(const clang::Stmt *label) const { return loopLabels.contains(label); }

  /// Functions that lead to a launch and that nothing in the unit names.
  std::vector<const clang::FunctionDecl *> entries() const;
  /// Functions that lead to a launch and may be called through a pointer.
  std::vector<const clang::FunctionDecl *> indirectEntries() const;

  /// Functions that lead to a launch, and that other units can call with arguments of their own.
  std::vector<const clang::FunctionDecl *> exported() const;
  bool isProgram() const { return hasMain; }

  /// Every `<<<>>>` in these functions, with the function.
  using Chevrons = std::vector<std::pair<const clang::CUDAKernelCallExpr *, const clang::FunctionDecl *>>;
  const Chevrons &chevrons() const { return chevronSites; }

private:
  struct Node {
    llvm::SmallVector<const clang::FunctionDecl *, 2> users;
    unsigned size = 0;
    bool escapes = false;
  };

  void collect(const clang::DeclContext &scope);
  void collect(const clang::Decl &declaration);
  void add(const clang::FunctionDecl *function);
  void scan(const clang::FunctionDecl *user, const clang::Stmt *body);
  void link(const clang::FunctionDecl *user, const clang::FunctionDecl *named, bool called);
  void linkCallbacks(const clang::CallExpr &call);
  void linkLambdas(const clang::FunctionDecl *user, const clang::Stmt &statement);
  void addCallers(llvm::DenseSet<const clang::FunctionDecl *> &functions);

  const clang::ASTContext &context;
  llvm::DenseMap<const clang::FunctionDecl *, Node> nodes;
  std::vector<const clang::FunctionDecl *> order;
  llvm::DenseSet<const clang::FunctionDecl *> launching;
  llvm::DenseSet<const clang::FunctionDecl *> hiding;
  llvm::DenseSet<const clang::FunctionDecl *> encoding;
  llvm::DenseMap<const clang::VarDecl *, int> writes; ///< uses other than plain reads
  llvm::DenseSet<const clang::Decl *> machineCounts;
  Chevrons chevronSites;
  llvm::DenseSet<const clang::Stmt *> loopLabels;
  bool hasMain = false;
};

} // namespace warpcheck::frontend::launch
