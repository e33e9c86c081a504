// Expressions of the Python functions that launch kernels, and what they ask of PyTorch.

#include "analyzer/triton/Host.h"
#include "analyzer/triton/Numbers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::triton {

using llvm::StringRef;
using smt::Term;

namespace {

constexpr unsigned kMaxNesting = 300;
constexpr unsigned kMaxCallDepth = 3;
constexpr unsigned kMaxSteps = 20'000; // after which no call is followed
constexpr Element kIndex{64};
constexpr Element kFloat{32, true};

bool isOneOf(StringRef name, std::initializer_list<StringRef> names) {
  return llvm::is_contained(names, name);
}

bool isTensor(const Object *object) {
  return object->rank || object->element || object->sameShape != nullptr || object->items;
}

std::optional<int64_t> constantOf(const Object *object) {
  return object->number && object->number->isConstant() ? std::optional(object->number->offset)
                                                        : std::nullopt;
}

} // namespace

Object *Host::evaluate(Node expression) {
  ++steps;
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  Object *value = expression && nesting <= kMaxNesting ? evaluateNode(expression) : nullptr;
  return value != nullptr ? value : objects.unknown(expression.text());
}

std::vector<Object *> Host::evaluateAll(llvm::ArrayRef<Node> expressions) {
  std::vector<Object *> values;
  for (const Node expression : expressions) {
    const auto items = expression.is("list_splat") ? objects.itemsOf(evaluate(expression.child(0)))
                                                   : std::vector{evaluate(expression)};
    if (!items)
      return {objects.unknown(expression.text())};
    llvm::append_range(values, *items);
  }
  return values;
}

Term Host::test(Node condition) { return terms.ne(objects.numberOf(evaluate(condition)), smt::kFalse); }

/// Null stands for a value that is not known.
Object *Host::evaluateNode(Node expression) {
  if (expression.is("identifier") || expression.is("attribute"))
    return evaluateName(expression);
  if (const auto number = expression.integer())
    return objects.number(Term::constant(*number));
  if (expression.is("call"))
    return evaluateCall(expression);
  if (expression.is("subscript"))
    return evaluateSubscript(expression);
  if (expression.is("parenthesized_expression"))
    return evaluate(expression.child(0));
  if (expression.isSequence()) {
    const auto items = expression.children();
    const auto values = evaluateAll(items);
    return values.size() == 1 && llvm::any_of(items, [](Node item) { return item.is("list_splat"); })
               ? nullptr
               : objects.tuple(values);
  }
  if (expression.is("binary_operator") ||
      (expression.is("comparison_operator") && expression.children().size() == 2)) {
    Object *left = evaluate(expression.child(0));
    return apply(expression, expression.tokens()[0].text(), left, evaluate(expression.child(1)));
  }
  if (expression.is("unary_operator") && expression["operator"].text() == "-")
    return apply(expression, "-", objects.number(Term{}), evaluate(expression["argument"]));
  if (expression.is("not_operator"))
    return objects.number(terms.negate(test(expression["argument"])));
  if (expression.is("boolean_operator")) {
    Object *left = evaluate(expression["left"]);
    Object *right = evaluate(expression["right"]);
    const Term holds = terms.ne(objects.numberOf(left), smt::kFalse);
    return expression["operator"].text() == "and" ? merge(holds, right, objects.number(smt::kFalse))
                                                  : merge(holds, left, right);
  }
  if (expression.is("conditional_expression")) {
    const Term condition = test(expression.child(1));
    Object *then = evaluate(expression.child(0));
    return merge(condition, then, evaluate(expression.child(2)));
  }
  if (!expression.is("lambda"))
    return nullptr;
  Object *closure = objects.unknown("lambda");
  closure->lambda = expression;
  return closure;
}

Object *Host::apply(Node whole, StringRef symbol, Object *a, Object *b) {
  const bool onNumbers = !isTensor(a) && !isTensor(b) && a->shapeOf == nullptr && b->shapeOf == nullptr;
  if (onNumbers && !symbol.starts_with("i") && !symbol.starts_with("not")) {
    const Term left = objects.numberOf(a);
    if (const auto value = applyOperator(terms, symbol, left, objects.numberOf(b)))
      return objects.number(*value);
  }
  if (symbol == "==" && a->shapeOf != nullptr && b->items)
    objects.setRank(a->shapeOf, static_cast<int64_t>(b->items->size()));
  Object *result = objects.unknown(whole.text(), false);
  if (!isComparison(symbol) && symbol != "/")
    result->element = a->element ? a->element : b->element;
  return result;
}

Object *Host::member(Object *object, StringRef name) {
  Object *&entry = object->members[name.str()];
  if (entry == nullptr)
    entry = objects.unknown(object->name + "." + name.str(), object->isInput);
  return entry;
}

Object *Host::evaluateName(Node name) {
  if (const auto local = state.variables.find(name.text()); local != state.variables.end())
    return local->second;
  const std::string dotted = name.dottedName();
  const bool isLocal = dotted.empty() || state.variables.contains(StringRef(dotted).split('.').first);
  const Meaning meaning = isLocal ? Meaning{} : modules.resolve(name);
  if (meaning.value) {
    const llvm::SaveAndRestore global(state.variables, Variables());
    return evaluate(meaning.value);
  }
  if (!meaning.external.empty()) {
    Object *type = objects.unknown(name.text());
    type->element = elementNamed(meaning.external);
    return type;
  }
  if (!name.is("attribute"))
    return state.variables[name.text()] = objects.unknown(name.text(), false);
  Object *object = evaluate(name["object"]);
  const StringRef attribute = name["attribute"].text();
  Object *value = member(object, attribute);
  if (attribute == "shape")
    value->shapeOf = object;
  else if (attribute == "dtype")
    value->element = object->element;
  return value;
}

Object *Host::evaluateSubscript(Node subscript) {
  Object *whole = evaluate(subscript["value"]);
  const Node key = subscript["subscript"];
  if (key.is("string"))
    return member(whole, key.text().trim("'\""));
  const auto index = constantOf(evaluate(key));
  if (index && whole->shapeOf != nullptr)
    return objects.number(objects.size(whole->shapeOf, *index));
  if (index && whole->stridesOf != nullptr)
    return objects.number(objects.stride(whole->stridesOf, *index));
  if (index && whole->items) {
    const int64_t position = *index < 0 ? *index + std::ssize(*whole->items) : *index;
    return position >= 0 && position < std::ssize(*whole->items) ? (*whole->items)[position] : nullptr;
  }
  Object *part = objects.unknown(subscript.text());
  part->element = whole->element;
  return part;
}

Object *Host::evaluateCall(Node call) {
  const Node callee = call["function"];
  if (callee.is("subscript")) {
    if (callDepth == 0 && modules.resolve(callee["value"]).function == &kernel)
      launch(call);
    return nullptr;
  }
  const std::string dotted = callee.dottedName();
  const bool isLocal = dotted.empty() || state.variables.contains(StringRef(dotted).split('.').first);
  if (isLocal && callee.is("attribute"))
    return callMethod(evaluate(callee["object"]), callee["attribute"].text(), call);
  const Meaning meaning = isLocal ? Meaning{} : modules.resolve(callee);
  if (meaning.function == nullptr)
    return callLibrary(meaning.external, call);
  const std::vector<Object *> values = evaluateAll(Arguments(call).positional);
  return callFunction(meaning.function->definition, values, call);
}

/// A lambda or an inner function, for which there is no `call`, sees the variables of its caller.
Object *Host::callFunction(Node function, llvm::ArrayRef<Object *> positional, Node call) {
  if (callDepth >= kMaxCallDepth || (call && steps > kMaxSteps))
    return objects.unknown(call.text(), false);
  Variables inner = call ? Variables() : state.variables;
  for (const auto [index, parameter] : llvm::enumerate(parametersOf(function))) {
    const Node given = Arguments(call).get(SIZE_MAX, parameter.name);
    inner[parameter.name] =
        index < positional.size() ? positional[index] : evaluate(given ? given : parameter.fallback);
  }
  const llvm::SaveAndRestore deeper(callDepth, callDepth + 1);
  const llvm::SaveAndRestore outerReturns(returns, {});
  State outer = std::exchange(state, {std::move(inner)});
  Object *result = function.is("lambda") ? evaluate(function["body"]) : nullptr;
  if (result == nullptr)
    execute(function["body"]);
  Term returning = state.alive ? terms.all(state.path) : smt::kFalse;
  for (const auto &[condition, value] : llvm::reverse(returns)) {
    result = result != nullptr ? merge(condition, value, result) : value;
    returning = terms.either(condition, returning);
  }
  state = std::move(outer);
  if (!returning.isFalse())
    state.path.push_back(returning);
  return result != nullptr ? result : objects.unknown(call.text());
}

std::optional<Element> Host::elementGiven(Node call, std::optional<Element> otherwise) {
  const Node type = Arguments(call).get(SIZE_MAX, "dtype");
  return type ? evaluate(type)->element : otherwise;
}

Object *Host::callMethod(Object *tensor, StringRef name, Node call) {
  const std::vector<Object *> values = evaluateAll(Arguments(call).positional);
  if (name == "size" || name == "stride") {
    if (const auto axis = values.empty() ? std::nullopt : constantOf(values[0]))
      return objects.number(name == "size" ? objects.size(tensor, *axis) : objects.stride(tensor, *axis));
    Object *all = objects.unknown(call.text());
    if (values.empty())
      (name == "size" ? all->shapeOf : all->stridesOf) = tensor;
    return all;
  }
  if (name == "numel" || name == "nelement")
    return objects.number(objects.count(tensor));
  if (isOneOf(name, {"contiguous", "clone", "detach", "cuda", "zero_", "fill_"}))
    return objects.like(tensor, tensor->element);
  if (name == "to" || name == "type")
    return objects.like(tensor,
                        elementGiven(call, !values.empty() && values.back()->element ? values.back()->element
                                                                                     : tensor->element));
  if (const auto element = elementNamed(name))
    return objects.like(tensor, element);
  if (name == "view" || name == "reshape")
    return objects.tensor(tensor->name, values, tensor, tensor->element);
  if ((name == "flatten" || name == "ravel") && values.empty())
    return objects.tensor(tensor->name, objects.number(Term::constant(-1)), tensor, tensor->element);
  if (isOneOf(name, {"new_empty", "new_zeros", "new_ones"}))
    return objects.tensor(call.text(), values, nullptr, elementGiven(call, tensor->element));
  Object *result = objects.unknown(call.text());
  if (isOneOf(name, {"argsort", "argmax", "argmin", "nonzero"}))
    result->element = kIndex;
  else if (isOneOf(name, {"transpose", "permute", "t", "squeeze", "unsqueeze", "flatten", "expand"}))
    result->element = tensor->element;
  return result;
}

Object *Host::callLibrary(StringRef name, Node call) {
  const std::vector<Object *> values = evaluateAll(Arguments(call).positional);
  if (values.empty())
    return objects.unknown(call.text(), false);
  if (values.size() == 2 && isOneOf(name, {"min", "max", "triton.cdiv"}))
    return apply(call, name.substr(name.rfind('.') + 1), values[0], values[1]);
  if (name == "int")
    return values[0];
  if (name == "len" && !values[0]->items && values[0]->shapeOf == nullptr)
    return objects.number(objects.size(values[0], 0));
  if (name == "triton.next_power_of_2") {
    if (const auto constant = constantOf(values[0]); constant && *constant > 0 && llvm::isInt<48>(*constant))
      return objects.number(Term::constant(static_cast<int64_t>(llvm::PowerOf2Ceil(*constant))));
    // The number itself, which is right for the sizes that are powers of two.
    return values[0];
  }
  if (name == "torch.iinfo" && values[0]->element && values[0]->element->bits < 64) {
    Object *limits = objects.unknown(name);
    const Element element = *values[0]->element;
    limits->members["max"] = objects.number(
        Term::constant(smt::Range::ofUnsigned(element.bits - (element.isUnsigned ? 0 : 1)).hi));
    return limits;
  }
  if (!name.consume_front("torch."))
    return nullptr;
  if (name.ends_with("_like"))
    return objects.like(values[0], elementGiven(call, values[0]->element));
  if (isOneOf(name, {"empty", "zeros", "ones", "rand", "randn"}))
    return objects.tensor(call.text(), values, nullptr, elementGiven(call, kFloat));
  if (name == "full")
    return objects.tensor(call.text(), values[0], nullptr, elementGiven(call, std::nullopt));
  if (name == "numel")
    return objects.number(objects.count(values[0]));
  Object *result = objects.unknown(call.text());
  const bool givesIndices = isOneOf(
      name, {"arange", "argsort", "argmax", "argmin", "randperm", "randint", "nonzero", "searchsorted"});
  result->element = elementGiven(call, givesIndices ? std::optional(kIndex) : std::nullopt);
  return result;
}

} // namespace warpcheck::triton
