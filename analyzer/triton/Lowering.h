#pragma once

#include "analyzer/triton/Builder.h"
#include "analyzer/triton/Lower.h"

namespace warpcheck::triton {

/// What one pass over a kernel has to take for granted. A pass that learns more is repeated.
struct Premises {
  std::set<uint32_t> pointers;       ///< parameters
  std::map<std::string, bool> flags; ///< constexpr conditions, by their text
};

/// One pass over a jitted function, inlining its helpers.
class Lowering {
public:
  Lowering(Modules &modules, const llvm::StringMap<Element> &elements, const Premises &premises)
      : modules(modules), elements(elements), premises(premises), build(result.kernel) {}

  void run(const Function &function);

  Lowered result;
  std::set<uint32_t> pointersFound;
  std::string flagFound; ///< a constexpr condition under which a variable has two widths

private:
  using Variables = std::map<llvm::StringRef, Value>;
  struct Path {
    BlockId block;
    Variables variables;
  };
  struct Frame {
    Node function;
    model::SiteId caller = kNone;
    std::vector<Path> returns; ///< each with its value as its only variable
    Node flag;                 ///< the latest constexpr condition
  };

  // Statements.cpp
  Value declareParameter(const Parameter &parameter);
  model::SiteId siteOf(Node node);
  void execute(Node statement);
  void executeAssignment(Node assignment);
  void assign(Node target, const Value &value);
  void executeIf(llvm::ArrayRef<Node> clauses);
  void fork(Node condition, llvm::function_ref<void()> then, llvm::function_ref<void()> otherwise);
  void join(std::vector<Path> paths, Node flag);
  Value merge(llvm::ArrayRef<Path> paths, std::vector<Value> values, BlockId into, Node flag);
  void executeFor(Node loop);
  void executeLoop(Node body, llvm::function_ref<Value()> test, llvm::function_ref<void()> advance);
  void assume(const Value &condition);
  Value inlineCall(const Function &function, Node call);
  void addGap(Node where, const llvm::Twine &what);

  // Expressions.cpp
  Value evaluate(Node expression);
  Value evaluateNode(Node expression);
  Value evaluateName(Node name);
  Value evaluateOperator(Node symbol, llvm::StringRef spelling, Node left, Node right);
  Value evaluateComparison(Node comparison);
  Value evaluateUnary(Node expression);
  Value evaluateCall(Node call);
  std::optional<Value> callIndexing(llvm::StringRef name, Node call, const Arguments &arguments);
  std::optional<Value> callMemory(llvm::StringRef name, Node call, const Arguments &arguments);
  Value callOther(llvm::StringRef name, const Arguments &arguments);
  Value cast(const Value &value, const Value &type, Node call);
  Value access(OpKind kind, Node call, const Value &pointer, Node mask);
  Value blockPointer(const Arguments &arguments);
  Value asPointer(const Value &value);
  void markTile(const Value &size);
  void keepNarrow(const Value &offsets);

  Modules &modules;
  const llvm::StringMap<Element> &elements;
  const Premises &premises;
  Builder build;
  Variables variables;
  std::vector<Frame> frames;
  unsigned nesting = 0;
};

} // namespace warpcheck::triton
