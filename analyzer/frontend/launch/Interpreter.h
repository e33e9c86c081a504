#pragma once

#include "analyzer/frontend/launch/CallGraph.h"
#include "analyzer/frontend/launch/HostMemory.h"
#include "analyzer/model/Launch.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <deque>
#include <map>

namespace warpcheck::frontend::launch {

struct SeenLaunch {
  const clang::FunctionDecl *kernel;
  model::Launch launch;
  Term stream;
  llvm::SmallVector<size_t, 1> predecessors; ///< the launches that it may overlap
};

struct SeenCount {
  model::Launch::NarrowCount count;
  std::set<const smt::Node *> sizes; ///< several
};

/// A function to start from, with those of its arguments that are known constants.
struct Entry {
  const clang::FunctionDecl *function;
  std::map<unsigned, int64_t> constants; ///< by position
  bool takesDeadBranches = false;        ///< in this function, where they lead to a launch
};

/// Runs host functions on symbols, forking at branches and joining after them, and records their launches.
///
/// A prvalue of scalar type evaluates to its value; a glvalue, a struct or an array to its address. Floating-
/// point values are not followed. Integers are mathematical: only constants and casts to small types wrap.
class Interpreter {
public:
  Interpreter(clang::ASTContext &context, const CallGraph &graph, smt::Terms &terms, double budget);

  /// Runs `start` with its other parameters coming from `origin`.
  void run(const Entry &start, Origin origin);

  std::vector<SeenLaunch> launches;
  llvm::DenseSet<const clang::Expr *> reached; ///< the sites of those launches
  /// Functions that lead to a launch but whose call was not followed to its end.
  std::vector<Entry> unfinished;
  llvm::DenseSet<const clang::FunctionDecl *> calledThroughPointer;

private:
  using Expr = clang::Expr;
  using Stmt = clang::Stmt;
  using QualType = clang::QualType;
  using FunctionDecl = clang::FunctionDecl;
  using Exits = std::vector<State>;

  struct Frame {
    const FunctionDecl *function = nullptr;
    const Expr *site = nullptr; ///< of the call
    Term self;                  ///< the object, or the closure
    Term initialized;           ///< what `this` means in a default member initializer
    bool inDefaultInitializer = false;
    Term returnSlot; ///< where a struct is returned
    llvm::DenseMap<const void *, Term> bindings{
        0}; ///< addresses of variables, and values of opaque expressions
    std::vector<Term> temporaries;
    Exits returns;
    Exits *breaks = nullptr;
    Exits *continues = nullptr;
    llvm::DenseMap<const Stmt *, Exits> jumps{0}; ///< states on their way to a label or a case
  };
  struct Call {
    const Expr &site;
    Term self;
    llvm::ArrayRef<const Expr *> expressions;
    llvm::SmallVector<Term, 8> arguments;
  };
  struct Loop {
    const Stmt &whole;
    const clang::VarDecl *variable;
    const Expr *condition;
    llvm::SmallVector<const Stmt *, 2> body;
    const Expr *increment;
    bool testsFirst = true;
  };

  // Values.cpp
  std::optional<Scalar> scalarOf(QualType type) const;
  int64_t sizeOf(QualType type) const;
  int64_t offsetOf(const clang::FieldDecl &field) const;
  std::string spell(const Expr &expression) const;
  Term temporary();
  Term unknown(const Expr &expression, Origin origin = Origin::Unknown);
  Term load(const Expr &place, Term address);
  void assign(Term address, QualType type, Term value);
  void initialize(Term address, QualType type, const Expr *initializer);
  void initializeList(Term address, QualType type, llvm::ArrayRef<Expr *> items,
                      const clang::FieldDecl *active);
  Term addressOf(const clang::ValueDecl &declaration);
  Term addressOfStatic(const clang::VarDecl &variable);
  std::optional<Term> captured(const clang::ValueDecl *variable);
  Term member(Term object, const clang::FieldDecl &field);
  Term functionAddress(const FunctionDecl &function);

  // Expressions.cpp
  Term evaluate(const Expr *expression);
  void passError(const Expr &expression);
  Term evaluateNode(const Expr &expression);
  Term evaluateObject(const Expr &expression);
  Term evaluateOther(const Expr &expression);
  Term evaluateCast(const clang::CastExpr &cast);
  Term evaluateUnary(const clang::UnaryOperator &op);
  Term evaluateBinary(const clang::BinaryOperator &op);
  Term evaluateMember(const clang::MemberExpr &access);
  Term evaluateLambda(const clang::LambdaExpr &lambda);
  Term test(const Expr *condition);
  Term branch(Term condition, llvm::function_ref<Term()> then, llvm::function_ref<Term()> otherwise);

  // Arithmetic.cpp
  Term convert(Term value, QualType type);
  Term convertCount(const Expr &site, Term value);
  void noteCutIntoTable(const Expr &target, Term value);
  Term arithmetic(const clang::BinaryOperator &op, Term a, Term b);
  Term pointerArithmetic(const clang::BinaryOperator &op, Term a, Term b);
  Term compare(clang::BinaryOperatorKind kind, Term a, Term b);
  Term orFailure(Term value, Term bound);
  std::optional<Term> compareDoubles(const clang::BinaryOperator &op);
  std::optional<std::pair<Term, Term>> fraction(const Expr *expression);

  // Statements.cpp
  void execute(const Stmt *statement);
  void executeLive(const Stmt &statement);
  void declare(const clang::VarDecl &variable);
  Term reopen(const Expr &condition, Term value);
  void executeIf(const clang::IfStmt &statement);
  void executeReturn(const clang::ReturnStmt &statement);
  void executeSwitch(const clang::SwitchStmt &statement);
  void executeTry(const clang::CXXTryStmt &statement);

  void executeLoop(const Loop &loop);
  void iterate(const Loop &loop, bool tests, Exits &exits);
  void summarize(const Loop &loop, HostMemory::Widened &widened, Exits &exits);
  void leaveTo(Exits *exits);
  void join(Exits exits);

  // Calls.cpp
  llvm::SmallVector<Term, 8> anyArguments(const FunctionDecl &function, Origin origin);
  Term evaluateCall(const clang::CallExpr &expression);
  Term evaluateConstruction(const clang::CXXConstructExpr &construction);
  Term callThrough(Term pointer, const Call &call);
  Term callFunction(const FunctionDecl &function, const Call &call);
  Term nameByCall(Term result, const FunctionDecl &function, const Call &call);
  Term enterEncoder(const FunctionDecl &definition, const Call &call);
  bool shouldInline(const FunctionDecl &definition) const;
  Term enter(const FunctionDecl &definition, const Expr *site, Term self, llvm::ArrayRef<Term> arguments);
  void initializeMembers(const clang::CXXConstructorDecl &constructor);
  Term resultOfUnknown(const Expr &site, Origin origin);
  Term callUnknown(const FunctionDecl *function, const Call &call, Origin origin);
  void callIfItLaunches(const Expr &argument, Term closure);
  bool clobberArguments(const FunctionDecl *function, const Call &call, Origin origin);

  // Runtime.cpp
  std::optional<Term> callBuiltin(const FunctionDecl &function, const Call &call);
  std::optional<Term> storeChecked(const Call &call, Term exact);
  bool queryDevice(llvm::StringRef name, const Call &call);
  std::optional<std::pair<Term, QualType>> field(Term object, QualType type, llvm::StringRef name) const;

  // Recording.cpp
  std::array<Term, 3> loadDim3(Term address);
  void launchByChevrons(const clang::CUDAKernelCallExpr &expression);
  void launchByApi(LaunchApi api, const Call &call);
  void launchByGraphNode(const Call &call);
  Term pointedTo(Term list, unsigned index, const clang::ParmVarDecl &parameter);
  void launchByLauncher(const clang::CXXMethodDecl &method, const Call &call);
  std::optional<Term> forwarded(const Call &call, size_t position, const clang::ParmVarDecl &parameter);
  /// Gives the stream.
  Term readConfig(Term config, QualType type, model::Launch &launch);
  using ArgumentSource = llvm::function_ref<std::optional<Term>(unsigned index, const clang::ParmVarDecl &)>;
  void record(const Expr &site, Term kernel, model::Launch launch, std::optional<Term> stream,
              llvm::ArrayRef<const Expr *> given, ArgumentSource argument);
  void addArguments(model::Launch &launch, const FunctionDecl &kernel, llvm::ArrayRef<const Expr *> given,
                    ArgumentSource argument);
  void findPredecessors(SeenLaunch &seen);
  uint32_t bufferOf(Term pointer);
  void locate(const Expr &site, model::Launch &launch) const;
  void addFields(model::Launch &launch, uint32_t parameter, Term object, int64_t offset, QualType type,
                 const std::string &name, const clang::FieldDecl *owner = nullptr);
  void addArgument(model::Launch &launch, uint32_t parameter, int64_t offset, Scalar type, Term value);

  Frame &frame() { return frames.back(); }

  clang::ASTContext &context;
  const CallGraph &graph;
  smt::Terms &terms;
  HostMemory memory;
  Term lastLaunch; ///< a place that holds its number, from 1; 0 if something else may have come after it
  llvm::DenseMap<Term, uint32_t> buffers;
  std::vector<SeenCount> narrowCounts; ///< since the last entry began
  llvm::DenseSet<std::pair<const Expr *, Term>> countsSeen;
  llvm::DenseMap<Term, Scalar> productTypes; ///< the widest in which each has been computed since then
  /// The fields in tables to which a 64-bit value was assigned since the last entry began, and its origin.
  llvm::DenseMap<const clang::Decl *, Origin> cutTables;
  State state;
  std::deque<Frame> frames;
  llvm::DenseMap<const clang::Decl *, Term> statics; ///< addresses of functions and of static variables
  llvm::DenseMap<const smt::Node *, const FunctionDecl *> functions;
  std::map<std::vector<int64_t>, Term> pureResults;
  llvm::DenseSet<const smt::Node *> ownObjects; ///< that a constructor out of sight has made
  llvm::DenseSet<const smt::Node *> ownSizes;   ///< what their methods return
  double budget;
  uint64_t steps = 0;
  uint64_t inlineLimit =
      0;                  ///< past this step, only calls that lead to a launch are followed; those move it on
  uint64_t stepLimit = 0; ///< past this one, no call is
  uint64_t mapSteps = 0;  ///< spent on the way to tensor maps
  bool isEncoding = false;
  unsigned nesting = 0;
  const FunctionDecl *revived = nullptr;                 ///< see Entry::takesDeadBranches
  std::map<std::pair<std::string, bool>, Term> reopened; ///< tests in `revived`, by their text and value
  llvm::DenseMap<const smt::Node *, Term> failures; ///< for the result of an unknown call, whether it is -1
};

} // namespace warpcheck::frontend::launch
