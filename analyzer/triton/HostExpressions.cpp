// Expressions of the Python functions that launch kernels.

#include "analyzer/triton/Builtins.h"
#include "analyzer/triton/Host.h"
#include "analyzer/triton/Numbers.h"
#include "analyzer/triton/Torch.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::triton {

using llvm::StringRef;
using smt::Term;

namespace {

constexpr unsigned kMaxNesting = 300;
constexpr unsigned kMaxCallDepth = 3;
constexpr unsigned kMaxSteps = 20'000; // after which no call is followed
/// Among the properties of a device, as PyTorch and Triton's driver give them.
constexpr auto kProcessorCounts = std::to_array<StringRef>({"multi_processor_count", "multiprocessor_count"});
constexpr int64_t kMostProcessors = 512; // AMD's devices have over 300

bool isTensor(const Object *object) {
  return object->rank || object->element || object->sameShape != nullptr || object->items;
}

/// For `self.name`, the method of the class that this stands in, unless another class of its file has one
/// too.
const Function *ownMethodOf(Node callee) {
  const Node type = callee.enclosing("class_definition");
  const StringRef name = callee["attribute"].text();
  const auto defines = [&](const auto &other) {
    return other.second != type && methodOf(other.second, name);
  };
  return type && callee["object"].text() == "self" && llvm::none_of(callee.module().classes, defines)
             ? methodOf(type, name)
             : nullptr;
}

/// Any object is taken to be of the kernel's class, if nothing else in its file has the kernel's name.
bool isMember(const Function &kernel, Node name) {
  const Module &home = kernel.definition.module();
  return name.is("attribute") && name["attribute"].text() == kernel.name() && &name.module() == &home &&
         kernel.definition.enclosing("class_definition") && home.namesakes.lookup(kernel.name()).size() == 1;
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

/// Null stands for a value that is not known.
Object *Host::evaluateNode(Node expression) {
  if (expression.is("identifier") || expression.is("attribute"))
    return evaluateName(expression);
  if (const auto number = expression.integer()) {
    Object *literal = objects.number(Term::constant(*number));
    literal->isLiteral = true;
    return literal;
  }
  if (expression.is("float"))
    return objects.floating(expression.text());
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
  if (expression.is("comparison_operator"))
    return evaluateComparison(expression);
  if (expression.is("list_comprehension") || expression.is("generator_expression"))
    return evaluateComprehension(expression);
  if (expression.is("binary_operator")) {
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
  if (expression.is("dictionary")) {
    Object *dictionary = objects.unknown("dictionary");
    dictionary->isWhole = true;
    for (const Node entry : expression.children()) {
      if (entry["key"].is("string"))
        dictionary->members[unquoted(entry["key"]).str()] = evaluate(entry["value"]);
      else
        dictionary->forgetContents(); // any of them may be replaced
    }
    return dictionary;
  }
  return expression.is("lambda") ? closureOf(expression) : nullptr;
}

Object *Host::evaluateComparison(Node comparison) {
  const std::vector<Object *> sides = evaluateAll(comparison.children());
  const auto symbols = comparison.tokens();
  if (symbols.size() + 1 != sides.size())
    return objects.unknown(comparison.text(), false);
  std::vector<Term> parts;
  for (const auto [index, symbol] : llvm::enumerate(symbols)) {
    const bool isMembership = isOneOf(symbol.text(), {"in", "not in"}) && sides[index + 1]->items;
    if (!isMembership) {
      parts.push_back(truthOf(apply(comparison, symbol.text(), sides[index], sides[index + 1])));
      continue;
    }
    Term found = smt::kFalse;
    for (Object *item : *sides[index + 1]->items)
      found = terms.either(found, truthOf(apply(comparison, "==", sides[index], item)));
    parts.push_back(symbol.text() == "in" ? found : terms.negate(found));
  }
  return objects.number(terms.all(parts));
}

Object *Host::evaluateComprehension(Node comprehension) {
  const Node clause = comprehension.child(1);
  const Object *source = evaluate(clause["right"]);
  if (comprehension.children().size() != 2 || !source->items || steps > kMaxSteps)
    return nullptr;
  const llvm::SaveAndRestore outer(state.variables);
  std::vector<Object *> values;
  for (Object *item : *source->items) {
    assign(clause["left"], item);
    values.push_back(evaluate(comprehension["body"]));
  }
  return objects.tuple(std::move(values));
}

Object *Host::closureOf(Node function) {
  Object *closure = objects.unknown("lambda");
  closure->lambda = function;
  closure->depth = callers.size();
  return closure;
}

Object *Host::evaluateKeywords(Node call) {
  Object *keywords = objects.unknown("meta");
  keywords->isWhole = llvm::none_of(call["arguments"].children(),
                                    [](Node argument) { return argument.is("dictionary_splat"); });
  for (const Node argument : call["arguments"].children()) {
    if (argument.is("keyword_argument"))
      keywords->members[argument["name"].text().str()] = evaluate(argument["value"]);
    else if (argument.is("dictionary_splat"))
      for (const auto &entry : evaluate(argument.child(0))->members)
        keywords->members.insert(entry);
  }
  return keywords;
}

Object *Host::apply(Node whole, StringRef symbol, Object *a, Object *b) {
  if (const auto limit = constantOf(b); limit && a->bitsOf)
    if (const std::optional<Term> holds = compareBitLength(terms, *a->bitsOf, symbol, *limit))
      return objects.number(*holds);
  const bool onNumbers = !isTensor(a) && !isTensor(b) && a->shapeOf == nullptr && b->shapeOf == nullptr;
  if (onNumbers && (a->isFloat || b->isFloat) && isOneOf(symbol, {"+", "-", "*", "/", "**"}))
    return objects.floating(whole.text());
  if (onNumbers && symbol == "/") {
    Object *quotient = objects.floating(whole.text());
    if (b->number)
      quotient->fraction = {a, *b->number};
    return quotient;
  }
  if (onNumbers && !symbol.starts_with("i") && !symbol.starts_with("not")) {
    const Term left = objects.numberOf(a);
    if (const auto value = applyOperator(terms, symbol, left, objects.numberOf(b)))
      return objects.number(*value);
  }
  if (symbol == "==" && a->shapeOf != nullptr && b->items) {
    objects.setRank(a->shapeOf, static_cast<int64_t>(b->items->size()));
    // Equations between open sizes would cost the solver more witnesses than they rule out.
    Term same = truthOf(objects.unknown(whole.text(), false));
    for (const auto [axis, size] : llvm::enumerate(*b->items))
      if (constantOf(size))
        same =
            terms.both(same, terms.eq(objects.size(a->shapeOf, static_cast<int64_t>(axis)), *size->number));
    return objects.number(same);
  }
  Object *result = objects.unknown(whole.text(), false);
  if (!isComparison(symbol) && symbol != "/")
    result->element = a->element ? a->element : b->element;
  return result;
}

Object *Host::member(Object *object, StringRef name) {
  Object *&entry = object->members[name.str()];
  if (entry == nullptr && llvm::is_contained(kProcessorCounts, name))
    entry = objects.number(terms.symbol(name, {1, kMostProcessors}, smt::kArgument));
  else if (entry == nullptr)
    entry = objects.unknown(object->name + "." + name.str(), object->isInput);
  return entry;
}

/// Its values stand in other functions, whose variables are not known here.
std::optional<Element> Host::elementOfAttribute(Node attribute) {
  const auto elementOf = [&](Node value) {
    const llvm::SaveAndRestore elsewhere(state, State());
    for (Node scope = value; (scope = scope.enclosing("function_definition"));) {
      for (const Parameter &parameter : parametersOf(scope))
        state.variables[parameter.name] = objects.unknown(parameter.name);
      for (const StringRef name : assignedNames(scope["body"]))
        state.variables[name] = objects.unknown(name);
    }
    return evaluate(value)->element;
  };
  return modules.attributesOf(attribute.module())
      .elementOf(attribute.enclosing("class_definition"), attribute["attribute"].text(), elementOf);
}

Object *Host::evaluateName(Node name) {
  if (const auto local = state.variables.find(name.text()); local != state.variables.end())
    return local->second;
  const std::string dotted = name.dottedName();
  const bool isLocal = dotted.empty() || state.variables.contains(StringRef(dotted).split('.').first);
  const Meaning meaning = isLocal ? Meaning{} : modules.resolve(name);
  if (meaning.function == &kernel || (meaning.function == nullptr && isMember(kernel, name))) {
    Object *named = objects.unknown(name.text());
    named->isKernel = smt::kTrue;
    named->depth = callers.size();
    return named;
  }
  if (meaning.function != nullptr) {
    Object *function = closureOf(meaning.function->definition);
    function->depth = SIZE_MAX; // it sees no caller's variables
    return function;
  }
  if (meaning.value) {
    const llvm::SaveAndRestore global(state.variables, Variables());
    return evaluate(meaning.value);
  }
  if (!meaning.external.empty()) {
    Object *type = objects.unknown(name.text());
    type->element = elementNamed(meaning.external);
    return type;
  }
  // The name of a module must not become a variable, which would hide what is in it.
  if (name.is("identifier") && name.module().imports.contains(name.text()) && name.parent().is("attribute"))
    return nullptr;
  if (!name.is("attribute"))
    return state.variables[name.text()] = objects.unknown(name.text(), false);
  Object *object = evaluate(name["object"]);
  const StringRef attribute = name["attribute"].text();
  if (object->isKernel && (attribute == "fn" || attribute == "run"))
    return object;
  if (Object *view = permute(objects, object, attribute, {}))
    return view;
  const bool isFirstUse = !object->members.contains(attribute.str());
  Object *value = member(object, attribute);
  if (isFirstUse && name["object"].text() == "self")
    value->element = elementOfAttribute(name);
  if (attribute == "shape")
    value->shapeOf = object;
  else if (attribute == "dtype")
    value->element = object->element;
  return value;
}

Object *Host::evaluateSubscript(Node subscript) {
  Object *whole = evaluate(subscript["value"]);
  const Node key = subscript["subscript"];
  if (whole->isKernel) {
    Object *launcher = objects.unknown(subscript.text());
    *launcher = *whole;
    auto extents = subscript.children();
    extents.erase(extents.begin());
    // `kernel[a, b]` and `kernel[a,]` take a tuple.
    launcher->grid = subscript.tokens().size() > 2 ? objects.tuple(evaluateAll(extents)) : evaluate(key);
    return launcher;
  }
  if (key.is("string"))
    return member(whole, unquoted(key));
  for (Object *entry : llvm::make_second_range(whole->members))
    if (entry->isKernel)
      return mergeKernels(truthOf(objects.unknown(subscript.text())), entry,
                          objects.unknown(subscript.text()));
  if (const auto index = constantOf(evaluate(key));
      index && (whole->shapeOf != nullptr || whole->stridesOf != nullptr || whole->items))
    return objects.itemAt(whole, *index);
  // `x[a:b]`, as in a launch for each chunk. A negative end counts from the other side.
  if (key.is("slice") && key.children().size() == 2 && key.tokens().size() == 1 &&
      subscript.children().size() == 2) {
    const Term start = objects.numberOf(evaluate(key.child(0)));
    const Term end = objects.numberOf(evaluate(key.child(1)));
    if (Object *rows = end.range().lo >= 0 ? objects.rowsOf(whole, terms.sub(end, start)) : nullptr)
      return rows;
  }
  Object *part = objects.unknown(subscript.text());
  part->element = whole->element;
  const auto takesAll = [](Node item) { return isOneOf(item.text(), {":", "...", "None"}); };
  if (const auto items = subscript.children(); !llvm::all_of(llvm::drop_begin(items, 2), takesAll))
    part->openStrides.emplace();
  return part;
}

Object *Host::evaluateCall(Node call) {
  const Node callee = call["function"];
  const std::string dotted = callee.dottedName();
  const bool isLocal = dotted.empty() || state.variables.contains(StringRef(dotted).split('.').first);
  const bool isRun = callee["attribute"].text() == "run";
  if (callee.is("subscript") || isRun || (isLocal && callee.is("identifier"))) {
    const Object *launcher = evaluate(callee);
    if (launcher->grid != nullptr || isRun)
      launch(call, *launcher);
    if (launcher->isKernel || callee.is("subscript"))
      return nullptr;
  }
  if (isLocal && callee.is("attribute"))
    return callMethod(call);
  if (dotted == "dict" && Arguments(call).positional.empty())
    return evaluateKeywords(call);
  const Meaning meaning = isLocal ? Meaning{} : modules.resolve(callee);
  if (meaning.function == nullptr)
    return callLibrary(meaning.external, call);
  const std::vector<Object *> values = evaluateAll(Arguments(call).positional);
  return callFunction(meaning.function->definition, {}, values, call);
}

Object *Host::callMethod(Node call) {
  const Node callee = call["function"];
  const StringRef name = callee["attribute"].text();
  Object *object = evaluate(callee["object"]);
  std::vector<Object *> values = evaluateAll(Arguments(call).positional);
  if (const Function *own = ownMethodOf(callee)) {
    if (llvm::none_of(own->decorators, [](Node decorator) { return decorator.text() == "staticmethod"; }))
      values.insert(values.begin(), objects.unknown(object->name));
    // Only its checks count, since a subclass elsewhere is likely to give another result.
    callFunction(own->definition, {}, values, call);
    return nullptr;
  }
  if (Object *result = BuiltinCall(objects, terms, call, values).ofMethod(object, name))
    return result;
  return TorchCall(objects, terms, call, values, typeGivenIn(call)).ofMethod(object, name);
}

/// A lambda or an inner function sees the variables of the call that made it, while that lasts.
Object *Host::callClosure(const Object &closure, Object *argument) {
  const Variables scope = closure.depth == callers.size()  ? state.variables
                          : closure.depth < callers.size() ? callers[closure.depth].variables
                                                           : Variables();
  return callFunction(closure.lambda, scope, argument, {});
}

void Host::bindParameters(Node function, llvm::ArrayRef<Object *> positional, Node call, Variables &inner) {
  Object *keywords = evaluateKeywords(call);
  const auto parameters = parametersOf(function);
  // What a call unpacks may not be in sight, and may replace any default.
  const bool isWhole = llvm::none_of(call["arguments"].children(), [](Node argument) {
    return argument.is("list_splat") || argument.is("dictionary_splat");
  });
  size_t position = 0;
  for (const Node declared : function["parameters"].children()) {
    const Node pattern = declared.is("typed_parameter") ? declared.child(0) : declared;
    if (pattern.is("list_splat_pattern")) {
      inner[pattern.child(0).text()] =
          isWhole ? objects.tuple(positional.vec()) : objects.unknown(pattern.text());
      positional = {};
    } else if (pattern.is("dictionary_splat_pattern")) {
      inner[pattern.child(0).text()] = keywords;
    } else if (!pattern.is("keyword_separator") && !pattern.is("positional_separator") &&
               position < parameters.size()) {
      const Parameter &parameter = parameters[position++];
      const auto given = keywords->members.extract(parameter.name.str());
      inner[parameter.name] = !positional.empty() ? positional.consume_front()
                              : given             ? given.mapped()
                                                  : evaluate(isWhole ? parameter.fallback : Node());
    }
  }
}

Object *Host::callFunction(Node function, Variables inner, llvm::ArrayRef<Object *> positional, Node call) {
  if (callers.size() >= kMaxCallDepth || (call && steps > kMaxSteps))
    return objects.unknown(call.text(), false);
  bindParameters(function, positional, call, inner);
  const llvm::SaveAndRestore outerReturns(returns, {});
  callers.push_back(std::exchange(state, {std::move(inner)}));
  Object *result = function.is("lambda") ? evaluate(function["body"]) : nullptr;
  if (result == nullptr)
    execute(function["body"]);
  Term returning = state.alive ? terms.all(state.path) : smt::kFalse;
  for (const auto &[condition, value] : llvm::reverse(returns)) {
    result = result != nullptr ? merge(condition, value, result) : value;
    returning = terms.either(condition, returning);
  }
  state = std::move(callers.back());
  callers.pop_back();
  if (!returning.isFalse())
    state.path.push_back(returning);
  return result != nullptr ? result : objects.unknown(call.text());
}

const Object *Host::typeGivenIn(Node call) {
  const Node type = Arguments(call).get(SIZE_MAX, "dtype");
  return type ? evaluate(type) : nullptr;
}

Object *Host::callLibrary(StringRef name, Node call) {
  const std::vector<Object *> values = evaluateAll(Arguments(call).positional);
  if (values.empty())
    return objects.unknown(call.text(), false);
  // A wrapper, such as `wrap_triton(kernel)` or `triton.autotune(...)(kernel)`.
  if (values.size() == 1 && values[0]->isKernel)
    return values[0];
  if (values.size() == 2 && isOneOf(name, {"min", "max", "triton.cdiv"}))
    return apply(call, name.substr(name.rfind('.') + 1), values[0], values[1]);
  if (Object *result = BuiltinCall(objects, terms, call, values).ofFunction(name))
    return result;
  if (name == "torch.iinfo" && values[0]->element && values[0]->element->bits < 64) {
    Object *limits = objects.unknown(name);
    const Element element = *values[0]->element;
    limits->members["max"] = objects.number(
        Term::constant(smt::Range::ofUnsigned(element.bits - (element.isUnsigned ? 0 : 1)).hi));
    return limits;
  }
  if (name == "torch._check" || name == "torch._assert")
    state.path.push_back(truthOf(values[0]));
  return name.consume_front("torch.")
             ? TorchCall(objects, terms, call, values, typeGivenIn(call)).ofFunction(name)
             : nullptr;
}

} // namespace warpcheck::triton
