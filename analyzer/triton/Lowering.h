#pragma once

#include "analyzer/triton/Intrinsics.h"
#include "analyzer/triton/Lower.h"
#include "analyzer/triton/Paths.h"

namespace warpcheck::triton {

/// What one pass over a kernel has to take for granted. A pass that learns more is repeated.
struct Premises {
  std::set<std::string> pointers;    ///< parameters
  std::map<std::string, bool> flags; ///< constexpr conditions, by their text
};

/// One pass over a jitted function, inlining its helpers.
class Lowering {
public:
  Lowering(Modules &modules, const HostFacts &host, const Premises &premises)
      : build(result), signature(build, modules, premises.pointers, host),
        joiner(build, signature, host.sizeSwitches), modules(modules), premises(premises),
        intrinsics(build, signature) {}

  void run(const Function &function);

  Lowered result;
  Builder build;
  Signature signature;
  Joiner joiner;

private:
  struct Frame {
    std::vector<Path> returns; ///< each with its value as its only variable
    Node flag;                 ///< the latest constexpr condition
  };

  // Statements.cpp
  void execute(Node statement);
  void executeAssignment(Node assignment);
  void assign(Node target, const Value &value);
  void enter(Node statement);
  void executeIf(llvm::ArrayRef<Node> clauses);
  void fork(Node condition, llvm::function_ref<void()> then, llvm::function_ref<void()> otherwise);
  void executeFor(Node loop);
  void executeLoop(Node body, llvm::function_ref<Value()> test, llvm::function_ref<void()> advance);
  /// Gives what the function returns, or with `constructs` its first parameter in the end.
  Value inlineCall(const Function &function, const Call &call, bool constructs = false);

  // Expressions.cpp
  Value evaluate(Node expression);
  Value evaluateNode(Node expression);
  Value evaluateGlobal(Node expression);
  bool mayHoldOffset(Node expression) const;
  Value evaluateComprehension(Node comprehension);
  Value evaluateName(Node name);
  Value evaluateSubscript(Node subscript);
  Value evaluateOperator(Node symbol, llvm::StringRef spelling, Node left, Node right);
  Value evaluateComparison(Node comparison);
  Value evaluateUnary(Node expression);
  Value evaluateCall(Node call);
  Call evaluateArguments(Node call, Node object);
  Value construct(Node type, Call call);
  void runPartitions(const Call &call);

  Modules &modules;
  const Premises &premises;
  Intrinsics intrinsics;
  Variables variables;
  std::vector<Frame> frames;
  unsigned nesting = 0;
  bool isGlobal = false; ///< the expression stands outside any jitted function
};

} // namespace warpcheck::triton
