#pragma once

#include "analyzer/triton/HostObject.h"
#include "analyzer/triton/Launcher.h"

namespace warpcheck::triton {

/// Runs one Python function on symbols, and records its launches of one kernel.
class Host {
public:
  Host(const Function &kernel, llvm::ArrayRef<ParameterItem> items, Modules &modules, smt::Terms &terms,
       LaunchFacts &found)
      : kernel(kernel), tupleItems(items), modules(modules), terms(terms), objects(terms), found(found) {}

  /// `function` is a definition, or a whole module.
  void run(Node function);

private:
  using Variables = std::map<llvm::StringRef, Object *>;
  struct State {
    Variables variables;
    std::vector<smt::Term> path;
    bool alive = true;
    std::map<llvm::StringRef, Node> definitions; ///< of variables, while all names in them mean the same
  };

  // Launcher.cpp
  void execute(Node statement);
  void executeAssignment(Node target, Node value);
  void executeIf(llvm::ArrayRef<Node> clauses);
  void executeLoop(Node loop);
  void assign(Node target, Object *value);
  void forgetDefinitionsWith(llvm::StringRef name);
  void learn(Node condition, bool holds);
  Object *merge(smt::Term condition, Object *a, Object *b);
  Object *mergeKernels(smt::Term condition, Object *a, Object *b);
  Object *bindArguments(Node call);
  void launch(Node call, const Object &launcher);
  void applyDecorators(Object &meta);

  // HostExpressions.cpp
  Object *evaluate(Node expression);
  Object *evaluateNode(Node expression);
  Object *evaluateComparison(Node comparison);
  Object *evaluateComprehension(Node comprehension);
  Object *evaluateName(Node name);
  Object *evaluateSubscript(Node subscript);
  Object *evaluateCall(Node call);
  Object *callMethod(Node call);
  Object *callLibrary(llvm::StringRef name, Node call);
  Object *callFunction(Node function, Variables inner, llvm::ArrayRef<Object *> positional, Node call);
  void bindParameters(Node function, llvm::ArrayRef<Object *> positional, Node call, Variables &inner);
  Object *callClosure(const Object &closure, Object *argument);
  Object *closureOf(Node function);
  /// The keyword arguments of a call, with the entries of the dictionaries that it unpacks.
  Object *evaluateKeywords(Node call);
  Object *apply(Node whole, llvm::StringRef symbol, Object *a, Object *b);
  Object *member(Object *object, llvm::StringRef name);
  std::optional<Element> elementOfAttribute(Node attribute);
  std::vector<Object *> evaluateAll(llvm::ArrayRef<Node> expressions);
  const Object *typeGivenIn(Node call);
  smt::Term truthOf(Object *value) { return terms.ne(objects.numberOf(value), smt::kFalse); }
  smt::Term test(Node condition) { return truthOf(evaluate(condition)); }

  const Function &kernel;
  llvm::ArrayRef<ParameterItem> tupleItems;
  Modules &modules;
  smt::Terms &terms;
  Objects objects;
  LaunchFacts &found;
  State state;
  std::vector<std::pair<smt::Term, Object *>> returns; ///< of the current call, with their conditions
  std::vector<State> callers;
  unsigned nesting = 0;
  unsigned steps = 0;
};

} // namespace warpcheck::triton
