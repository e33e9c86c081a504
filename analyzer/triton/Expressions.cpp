// Expressions of jitted functions.

#include "analyzer/triton/Aggregates.h"
#include "analyzer/triton/Floats.h"
#include "analyzer/triton/Lowering.h"
#include "analyzer/triton/Numbers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::triton {

using llvm::StringRef;

namespace {

constexpr unsigned kMaxNesting = 400;
constexpr size_t kLongestQuote = 80;
constexpr StringRef kChosen = "<chosen>";

} // namespace

Value Lowering::evaluate(Node expression) {
  if (!expression)
    return {};
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting <= kMaxNesting)
    return build.passOn(evaluateNode(expression),
                        {.node = isGlobal ? Node() : expression, .isObserved = true});
  build.addGap(expression, "the deeply nested expression");
  return {};
}

Value Lowering::evaluateGlobal(Node expression) {
  const llvm::SaveAndRestore global(isGlobal, true);
  const llvm::SaveAndRestore hidden(variables, Variables());
  return evaluate(expression);
}

Value Lowering::evaluateNode(Node expression) {
  if (expression.is("identifier") || expression.is("attribute"))
    return evaluateName(expression);
  if (const auto number = expression.integer())
    return build.literal(*number);
  if (expression.is("float"))
    return floatOf({});
  if (expression.is("binary_operator"))
    return evaluateOperator(expression["operator"], expression["operator"].text(), expression["left"],
                            expression["right"]);
  if (expression.is("call"))
    return evaluateCall(expression);
  if (expression.is("parenthesized_expression"))
    return evaluate(expression.child(0));
  if (expression.is("subscript"))
    return evaluateSubscript(expression);
  if (expression.isSequence()) {
    Value tuple{.kind = Value::Kind::Tuple};
    for (const Node item : expression.children())
      tuple.items.push_back(evaluate(item));
    return tuple;
  }
  if (expression.is("list_comprehension") || expression.is("generator_expression"))
    return evaluateComprehension(expression);
  if (expression.is("comparison_operator"))
    return evaluateComparison(expression);
  if (expression.is("boolean_operator")) {
    const Value left = build.truth(evaluate(expression["left"]));
    const Value right = build.truth(evaluate(expression["right"]));
    return build.binary(expression["operator"].text() == "and" ? "&" : "|", build.resize(left, 1, false),
                        build.resize(right, 1, false));
  }
  if (expression.is("unary_operator") || expression.is("not_operator"))
    return evaluateUnary(expression);
  if (expression.is("conditional_expression")) {
    const auto side = [&](size_t index) {
      return [&, index] {
        const Value value = evaluate(expression.child(index));
        variables[kChosen] = value;
      };
    };
    fork(expression.child(1), side(0), side(2));
    return std::exchange(variables[kChosen], {});
  }
  return {.kind = expression.is("none") ? Value::Kind::None : Value::Kind::Unknown};
}

/// What only constexprs go into, such as a layout, holds none.
bool Lowering::mayHoldOffset(Node expression) const {
  bool may = mentions(expression.text(), "program_id");
  expression.walk([&](Node node) {
    if (const auto local = variables.find(node.text()); node.is("identifier") && local != variables.end())
      may |= local->second.isTuple() || (local->second.isScalar() && !local->second.isConstexpr);
    return !may;
  });
  return may;
}

Value Lowering::evaluateComprehension(Node comprehension) {
  const Node clause = comprehension.child(1);
  const Value source = evaluate(clause["right"]);
  if (comprehension.children().size() != 2 || !source.isTuple()) {
    if (mayHoldOffset(comprehension))
      build.addGap(comprehension, "the comprehension");
    return {};
  }
  const llvm::SaveAndRestore outer(variables);
  Value tuple{.kind = Value::Kind::Tuple};
  for (const Value &item : source.items) {
    assign(clause["left"], item);
    tuple.items.push_back(evaluate(comprehension["body"]));
  }
  return tuple;
}

Value Lowering::evaluateName(Node name) {
  if (const auto local = variables.find(name.text()); local != variables.end())
    return local->second;
  const Meaning meaning = modules.resolve(name);
  if (meaning.value)
    return evaluateGlobal(meaning.value);
  if (meaning.function != nullptr)
    return {.kind = Value::Kind::Function, .function = meaning.function};
  if (const auto element = elementNamed(meaning.external))
    return {.kind = Value::Kind::Type, .element = element};
  if (!name.is("attribute") || !meaning.external.empty())
    return {};
  Value object = evaluate(name["object"]);
  const StringRef attribute = name["attribute"].text();
  if (const Value *field = fieldOf(object, attribute))
    return *field;
  if (attribute == "dtype" && object.isInteger())
    return {.kind = Value::Kind::Type,
            .element = Element{static_cast<uint8_t>(build.widthOf(object)), false, object.isUnsigned}};
  if (isOneOf(attribute, {"dtype", "type", "element_ty"}))
    return {.kind = Value::Kind::Type, .element = object.element};
  if (isOneOf(attribute, {"T", "value"}))
    return object;
  const bool isOfTensor = isOneOf(attribute, {"shape", "numel", "block_shape", "block_type", "layout"});
  return signature.isParameter(object) && !isOfTensor ? signature.itemOf(object, {{}, "." + attribute.str()})
                                                      : Value{};
}

Value Lowering::evaluateSubscript(Node subscript) {
  Value whole = evaluate(subscript["value"]);
  const Node key = subscript["subscript"];
  if (!whole.isTuple() && (!signature.isParameter(whole) || key.is("slice") || key.is("none")))
    return whole; // x[:, None] has the elements of x
  const Value position = evaluate(key);
  const std::optional<int64_t> index = build.constantOf(position);
  if (!whole.isTuple())
    return signature.itemOf(whole, {{}, "[" + (index ? std::to_string(*index) : key.oneLine()) + "]", index});
  const int64_t size = std::ssize(whole.items);
  if (!index || *index < -size || *index >= size)
    return {};
  for (const Value &item : whole.items)
    result.uses.setObserved(item.use, false);
  return whole.items[(*index + size) % size];
}

Value Lowering::evaluateOperator(Node symbol, StringRef spelling, Node left, Node right) {
  const Value a = evaluate(left);
  const Value b = evaluate(right);
  build.moveTo(symbol);
  if (spelling == "*" || spelling == "<<") {
    build.nameFactor(a, left);
    build.nameFactor(b, right);
    if (std::string product = symbol.parent().oneLine(); product.size() <= kLongestQuote)
      result.kernel.sites[build.site].subject = std::move(product);
  }
  if (spelling == "+" && a.isTuple() && b.isTuple()) {
    Value both = a;
    llvm::append_range(both.items, b.items);
    return both;
  }
  Value value = build.binary(spelling, a, b);
  if ((spelling == "/" || a.floated || b.floated) && value.kind == Value::Kind::Unknown)
    value.floated = floatOf({a, b}).floated;
  return value;
}

Value Lowering::evaluateComparison(Node comparison) {
  const auto operands = comparison.children();
  const auto symbols = comparison.tokens();
  Value left = evaluate(operands[0]);
  if (symbols.size() + 1 != operands.size() || !isComparison(symbols[0].text())) {
    // Whether an argument is None is settled when the kernel is compiled.
    if (left.kind == Value::Kind::None && operands.back().is("none"))
      return build.literal(symbols.size() == 1 && symbols[0].text() == "is" ? 1 : 0);
    Value flag = build.opaque(1);
    flag.isConstexpr = true;
    return flag;
  }
  std::optional<Value> all;
  for (const auto [symbol, operand] : llvm::zip(symbols, llvm::drop_begin(operands))) {
    const Value right = evaluate(operand);
    Value test = build.truth(build.binary(symbol.text(), left, right));
    test.isConstexpr |= left.isConstexpr && !right.isScalar();
    all = all ? build.binary("&", *all, test) : test;
    left = right;
  }
  return *all;
}

Value Lowering::evaluateUnary(Node expression) {
  Value operand = evaluate(expression["argument"]);
  const StringRef symbol = expression["operator"].text();
  build.moveTo(expression);
  if (expression.is("not_operator") || (symbol == "~" && operand.isInteger() && build.widthOf(operand) == 1))
    return build.negate(operand);
  return symbol == "+" ? operand : build.binary("-", build.literal(symbol == "-" ? 0 : -1), operand);
}

Call Lowering::evaluateArguments(Node call, Node object) {
  const Arguments arguments(call);
  Call evaluated{call};
  if (object)
    evaluated.arguments.push_back({{}, object, evaluate(object)});
  for (const Node argument : arguments.positional) {
    if (!argument.is("list_splat")) {
      evaluated.arguments.push_back({{}, argument, evaluate(argument)});
      continue;
    }
    const Value tuple = evaluate(argument.child(0));
    if (!tuple.isTuple())
      build.addGap(argument, "the unpacking of '" + argument.text().take_front(40) + "'");
    for (const Value &item : tuple.items)
      evaluated.arguments.push_back({{}, {}, item});
  }
  for (const auto &[keyword, argument] : arguments.keywords)
    evaluated.arguments.push_back({keyword, argument, evaluate(argument)});
  return evaluated;
}

/// Gluon's `warp_specialize` takes pairs of a function and its arguments.
void Lowering::runPartitions(const Call &call) {
  const Value partitions = call.get(0, "functions_and_args");
  const auto isPartition = [](const Value &pair) {
    return pair.items.size() == 2 && pair.items[0].function != nullptr && pair.items[1].isTuple();
  };
  if (partitions.items.empty() || !llvm::all_of(partitions.items, isPartition)) {
    build.addGap(call.node, "this form of 'warp_specialize'");
    return;
  }
  for (const Value &pair : partitions.items) {
    Call inner{call.node};
    for (const Value &argument : pair.items[1].items)
      inner.arguments.push_back({{}, {}, argument});
    inlineCall(*pair.items[0].function, inner);
  }
}

Value Lowering::construct(Node type, Call call) {
  const Function *constructor = methodOf(type, "__init__");
  if (constructor == nullptr)
    return aggregateOf(type, call);
  call.arguments.insert(call.arguments.begin(), {{}, {}, aggregateOf(type, {})});
  return inlineCall(*constructor, call, /*constructs=*/true);
}

Value Lowering::evaluateCall(Node call) {
  const Node callee = call["function"];
  const std::string dotted = callee.dottedName();
  const bool isLocal = dotted.empty() || variables.contains(StringRef(dotted).split('.').first);
  Meaning meaning = isLocal ? Meaning{} : modules.resolve(callee);
  if (isLocal && callee.is("identifier"))
    meaning.function = evaluate(callee).function;
  const bool isMethod = isLocal && callee.is("attribute");
  const Call evaluated = evaluateArguments(call, isMethod ? callee["object"] : Node());
  if (meaning.type)
    return construct(meaning.type, evaluated);
  if (const Node type = isMethod ? evaluated.arguments.front().value.type : Node())
    meaning.function = methodOf(type, callee["attribute"].text());
  if (meaning.function != nullptr && modules.isCallableInKernels(*meaning.function))
    return inlineCall(*meaning.function, evaluated);
  const StringRef path = meaning.external;
  const auto addGap = [&] { build.addGap(call, "the call to '" + callee.text().take_front(40) + "'"); };
  if (isMethod && evaluated.arguments.front().value.type)
    addGap();
  if (isMethod)
    return intrinsics.call(callee["attribute"].text(), evaluated);
  // Python's own min and max take two numbers; Triton's reduce one block.
  if (path == "min" || path == "max")
    return intrinsics.call(path == "min" ? "minimum" : "maximum", evaluated);
  if (path.starts_with("triton.") && path.ends_with(".warp_specialize")) {
    runPartitions(evaluated);
    return {};
  }
  if (path.starts_with("triton.") || (!path.empty() && !path.contains('.')))
    return intrinsics.call(path.substr(path.rfind('.') + 1), evaluated);
  // A function that is not in sight matters if it is given a pointer, or may give an index.
  const Value first = evaluated.get(0);
  const bool matters =
      evaluated.arguments.empty() ||
      (evaluated.arguments.size() == 1 && first.isInteger() && first.isConstexpr) ||
      llvm::any_of(evaluated.arguments, [](const auto &one) { return one.value.isPointer(); });
  if (matters && !isGlobal && !path.starts_with("math.") && !isOneOf(dotted, {"print", "isinstance"}))
    addGap();
  return {};
}

} // namespace warpcheck::triton
