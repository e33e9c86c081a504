// Expressions of jitted functions, and the calls of triton.language.

#include "analyzer/triton/Lowering.h"
#include "analyzer/triton/Numbers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::triton {

using llvm::StringRef;
using model::Special;

namespace {

constexpr unsigned kMaxNesting = 400;
constexpr StringRef kChosen = "<chosen>";

bool isOneOf(StringRef name, std::initializer_list<StringRef> names) {
  return llvm::is_contained(names, name);
}

} // namespace

Value Lowering::evaluate(Node expression) {
  if (!expression)
    return {};
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting <= kMaxNesting)
    return evaluateNode(expression);
  addGap(expression, "the deeply nested expression");
  return {};
}

Value Lowering::evaluateNode(Node expression) {
  if (expression.is("identifier") || expression.is("attribute"))
    return evaluateName(expression);
  if (const auto number = expression.integer())
    return build.literal(*number);
  if (expression.is("binary_operator"))
    return evaluateOperator(expression["operator"], expression["operator"].text(), expression["left"],
                            expression["right"]);
  if (expression.is("call"))
    return evaluateCall(expression);
  if (expression.is("parenthesized_expression"))
    return evaluate(expression.child(0));
  if (expression.is("subscript")) {
    Value whole = evaluate(expression["value"]);
    const auto index =
        whole.kind == Value::Kind::Tuple ? build.constantOf(evaluate(expression["subscript"])) : std::nullopt;
    if (whole.kind != Value::Kind::Tuple)
      return whole; // x[:, None] has the elements of x
    return index && *index >= 0 && std::cmp_less(*index, whole.items.size()) ? whole.items[*index] : Value{};
  }
  if (expression.isSequence()) {
    Value tuple{.kind = Value::Kind::Tuple};
    for (const Node item : expression.children())
      tuple.items.push_back(evaluate(item));
    return tuple;
  }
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

Value Lowering::evaluateName(Node name) {
  if (const auto local = variables.find(name.text()); local != variables.end())
    return local->second;
  const Meaning meaning = modules.resolve(name);
  if (meaning.value) {
    const llvm::SaveAndRestore global(variables, Variables());
    return evaluate(meaning.value);
  }
  if (const auto element = elementNamed(meaning.external))
    return {.kind = Value::Kind::Type, .element = element};
  if (!name.is("attribute") || !meaning.external.empty())
    return {};
  Value object = evaluate(name["object"]);
  const StringRef attribute = name["attribute"].text();
  if (attribute == "dtype" && object.isInteger())
    return {.kind = Value::Kind::Type,
            .element = Element{static_cast<uint8_t>(build.widthOf(object)), false, object.isUnsigned}};
  if (isOneOf(attribute, {"dtype", "type", "element_ty"}))
    return {.kind = Value::Kind::Type, .element = object.element};
  return isOneOf(attribute, {"T", "value"}) ? object : Value{};
}

Value Lowering::evaluateOperator(Node symbol, StringRef spelling, Node left, Node right) {
  const Value a = evaluate(left);
  const Value b = evaluate(right);
  build.site = siteOf(symbol);
  Value value = build.binary(spelling, a, b);
  if (value.isInteger() && (spelling == "*" || spelling == "<<") && symbol.text() == spelling)
    result.factors[value.op] = {left, right};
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
  if (expression.is("not_operator") || (symbol == "~" && operand.isInteger() && build.widthOf(operand) == 1))
    return build.negate(operand);
  return symbol == "+" ? operand : build.binary("-", build.literal(symbol == "-" ? 0 : -1), operand);
}

Value Lowering::evaluateCall(Node call) {
  const Node callee = call["function"];
  const std::string dotted = callee.dottedName();
  const bool isLocal = dotted.empty() || variables.contains(StringRef(dotted).split('.').first);
  const Meaning meaning = isLocal ? Meaning{} : modules.resolve(callee);
  if (meaning.function != nullptr && modules.isJitted(*meaning.function))
    return inlineCall(*meaning.function, call);
  Arguments arguments(call);
  StringRef name = StringRef(meaning.external).substr(meaning.external.rfind('.') + 1);
  if (isLocal && callee.is("attribute")) {
    name = callee["attribute"].text();
    arguments.positional.insert(arguments.positional.begin(), callee["object"]);
  } else if (!StringRef(meaning.external).starts_with("triton.") &&
             StringRef(meaning.external).contains('.')) {
    name = {};
  }
  // Python's own min and max take two numbers; Triton's reduce one block.
  if (meaning.external == "min" || meaning.external == "max")
    name = meaning.external == "min" ? "minimum" : "maximum";
  if (auto value = callIndexing(name, call, arguments))
    return std::move(*value);
  if (auto value = callMemory(name, call, arguments))
    return std::move(*value);
  if (!name.empty())
    return callOther(name, arguments);
  // A function that is not in sight matters if it is given a pointer, or may give an index.
  bool matters = arguments.positional.empty();
  for (const Node argument : arguments.positional) {
    const Value value = evaluate(argument);
    matters |=
        value.isPointer() || (value.isInteger() && value.isConstexpr && arguments.positional.size() == 1);
  }
  if (matters && !isOneOf(dotted, {"print", "isinstance"}))
    addGap(call, "the call to '" + callee.text().take_front(40) + "'");
  return {};
}

std::optional<Value> Lowering::callIndexing(StringRef name, Node call, const Arguments &arguments) {
  if (name == "program_id" || name == "num_programs") {
    const int64_t axis =
        std::clamp<int64_t>(build.constantOf(evaluate(arguments.get(0, "axis"))).value_or(0), 0, 2);
    build.site = siteOf(call);
    const auto first = static_cast<int64_t>(name == "program_id" ? Special::BlockX : Special::GridDimX);
    Value id = build.special(static_cast<Special>(first + axis));
    result.roots[id.op] = call;
    result.kernel.valueNames.emplace_back(id.op, (name + "(" + llvm::Twine(axis) + ")").str());
    return id;
  }
  if (name == "arange") {
    const Value start = evaluate(arguments.get(0, "start"));
    const Value length = build.binary("-", evaluate(arguments.get(1, "end")), start);
    markTile(length);
    const Value lane = build.special(Special::Lane, length.isInteger() ? length.op : build.opaque(32).op);
    return start.isInteger() && build.constantOf(start) != 0 ? build.binary("+", start, lane) : lane;
  }
  if (name == "to" || name == "cast") {
    const Value value = evaluate(arguments.get(0, "input"));
    return cast(value, evaluate(arguments.get(1, "dtype")), call);
  }
  if (name == "zeros" || name == "full") {
    markTile(evaluate(arguments.get(0, "shape")));
    const Value value = name == "full" ? evaluate(arguments.get(1, "value")) : build.literal(0);
    return cast(value, evaluate(arguments.get(name == "full" ? 2 : 1, "dtype")), {});
  }
  if (const auto element = name == "float" || name == "int" ? std::nullopt : elementNamed(name))
    return cast(evaluate(arguments.get(0, "")), {.kind = Value::Kind::Type, .element = element}, call);
  return std::nullopt;
}

Value Lowering::cast(const Value &value, const Value &type, Node call) {
  if (type.kind == Value::Kind::Pointer) {
    Value pointer = value.isScalar() ? build.resize(value, 64, false) : build.opaque(64);
    pointer.kind = Value::Kind::Pointer;
    pointer.element = type.element;
    return pointer;
  }
  if (type.kind != Value::Kind::Type || !type.element || type.element->isFloat)
    return value.isPointer() ? value : Value{};
  if (!value.isScalar())
    return build.opaque(type.element->bits);
  if (call)
    build.site = siteOf(call["function"].is("attribute") ? call["function"]["attribute"] : call);
  Value converted = build.resize(value, type.element->bits, type.element->isUnsigned);
  converted.kind = Value::Kind::Integer;
  converted.isConstexpr = false;
  converted.base = kNone;
  if (call && type.element->bits == 32 && !build.constantOf(converted)) {
    // A cast that changes nothing today would undo a widening before it, so it needs a place of its own.
    if (converted.op == value.op)
      converted.op = build.emit(OpKind::Trunc, 32, value.op);
    result.roots[converted.op] = call;
  }
  return converted;
}

std::optional<Value> Lowering::callMemory(StringRef name, Node call, const Arguments &arguments) {
  if (name == "load" || name == "store" || name.starts_with("atomic_")) {
    const Value pointer = evaluate(arguments.get(0, "pointer"));
    // A tensor descriptor takes its offsets first.
    const bool hasOffsets = arguments.get(1, "offsets").isSequence();
    if (hasOffsets)
      keepNarrow(evaluate(arguments.get(1, "offsets")));
    if (name != "load")
      evaluate(arguments.get(hasOffsets ? 2 : 1, name == "store" ? "value" : "val"));
    const OpKind kind = name == "load" ? OpKind::Load : name == "store" ? OpKind::Store : OpKind::Atomic;
    const bool masked = name != "atomic_cas" && !pointer.isBlockPointer && !hasOffsets;
    return access(kind, call, pointer, masked ? arguments.get(name == "load" ? 1 : 2, "mask") : Node());
  }
  if (name == "make_block_ptr")
    return blockPointer(arguments);
  if (name.ends_with("make_tensor_descriptor")) {
    markTile(evaluate(arguments.get(3, "block_shape")));
    Value base = asPointer(evaluate(arguments.get(0, "base")));
    base = build.binary("+", base, build.special(Special::Lane));
    base.isBlockPointer = true;
    return base;
  }
  if (name == "advance") {
    Value pointer = evaluate(arguments.get(0, "base"));
    keepNarrow(evaluate(arguments.get(1, "offsets")));
    return pointer;
  }
  if (name == "pointer_type")
    return Value{.kind = Value::Kind::Pointer,
                 .op = build.opaque(64).op,
                 .element = evaluate(arguments.get(0, "element_ty")).element};
  return std::nullopt;
}

Value Lowering::asPointer(const Value &value) {
  if (!value.isPointer() && value.base != kNone)
    pointersFound.insert(value.base);
  return value;
}

Value Lowering::access(OpKind kind, Node call, const Value &pointer, Node mask) {
  const Value condition = mask ? evaluate(mask) : Value{.kind = Value::Kind::None};

  if (!asPointer(pointer).isPointer()) {

    if (pointer.base == kNone)
      addGap(call, "the pointer of the access");
    return {};
  }
  build.site = siteOf(call);
  BlockId skipped = kNone;
  if (condition.kind != Value::Kind::None)
    std::tie(build.block, skipped) = build.branch(condition);
  // With no word from the host, an index tensor may be int32.
  const Element element = pointer.element.value_or(Element{});
  llvm::SmallVector<OpId, 2> operands{pointer.op};
  // What an atomic adds bears on no offset.
  if (kind == OpKind::Atomic)
    operands.push_back(build.emit(OpKind::Undefined, element.bits));
  Value loaded = Builder::integer(build.emit(kind, kind == OpKind::Store ? 0 : element.bits, operands),
                                  element.isUnsigned);
  result.kernel.ops[loaded.op].size = pointer.element ? (element.bits + 7) / 8 : 0;
  const bool isIndex = kind != OpKind::Store && !element.isFloat;
  if (isIndex)
    result.roots[loaded.op] = call;
  if (skipped != kNone) {
    const BlockId after = build.newBlock();
    build.jump(after);
    build.block = skipped;
    build.jump(after);
    build.block = after;
    if (isIndex)
      loaded.op = build.phi(after, loaded, {loaded.op, build.emit(OpKind::Undefined, element.bits)});
  }
  return isIndex ? loaded : Value{};
}

/// Its offsets are multiplied by its strides in 64 bits; its base is an ordinary pointer.
Value Lowering::blockPointer(const Arguments &arguments) {
  Value pointer = asPointer(evaluate(arguments.get(0, "base")));
  const Value strides = evaluate(arguments.get(2, "strides"));
  const Value offsets = evaluate(arguments.get(3, "offsets"));
  markTile(evaluate(arguments.get(4, "block_shape")));
  keepNarrow(offsets);
  for (const auto [offset, stride] : llvm::zip(offsets.items, strides.items)) {
    if (!offset.isInteger() || !stride.isInteger())
      continue;
    const Value index = build.binary("+", build.resize(offset, 64, false), build.special(Special::Lane));
    pointer = build.binary("+", pointer, build.binary("*", index, stride));
  }
  pointer.isBlockPointer = true;
  return pointer;
}

Value Lowering::callOther(StringRef name, const Arguments &arguments) {
  llvm::SmallVector<Value, 4> values;
  for (const Node argument : arguments.positional)
    values.push_back(evaluate(argument));
  for (const auto &keyword : arguments.keywords)
    values.push_back(evaluate(keyword.second));

  values.resize(std::max<size_t>(values.size(), 3));

  if (isOneOf(name, {"assume", "device_assert", "static_assert"}))
    assume(values[0]);
  if (name == "where")
    return build.select(values[0], values[1], values[2]);
  if (name == "cdiv")
    return build.binary("//", build.binary("+", values[0], build.binary("-", values[1], build.literal(1))),
                        values[1]);
  if (isOneOf(name, {"minimum", "maximum"}))
    return build.binary(name.take_front(3), values[0], values[1]);
  if (isOneOf(name, {"add", "sub", "mul"}))
    return build.binary(name == "add" ? "+" : name == "sub" ? "-" : "*", values[0], values[1]);
  if (name == "zeros_like" && values[0].isInteger())
    return Builder::integer(build.emit(OpKind::Constant, build.widthOf(values[0])));
  if (name == "swizzle2d")
    return {.kind = Value::Kind::Tuple, .items = {values[0], values[1]}};
  // Each of these gives elements of its operand.
  if (isOneOf(name, {"constexpr", "multiple_of", "max_contiguous", "max_constancy", "expand_dims",
                     "broadcast_to", "reshape", "view", "ravel", "trans", "permute", "flip", "sort", "gather",
                     "abs", "int", "min", "max", "to_tensor"}))
    return values[0];
  if (isOneOf(name, {"argmax", "argmin", "next_power_of_2"}) ||
      (isOneOf(name, {"sum", "cumsum"}) && values[0].isInteger()))
    return build.opaque(name.ends_with("sum") ? std::max(32U, build.widthOf(values[0])) : 32);
  return {};
}

void Lowering::markTile(const Value &size) {
  for (const Value &item : size.items)
    markTile(item);
  std::set<OpId> seen;
  for (std::vector<OpId> pending(size.isInteger() ? 1 : 0, size.op); !pending.empty();) {
    const model::Op &op = result.kernel.ops[pending.back()];
    pending.pop_back();
    if (op.kind == OpKind::Argument)
      result.kernel.parameters[op.immediate].isTile = true;
    llvm::copy_if(op.operands, std::back_inserter(pending),
                  [&](OpId next) { return seen.insert(next).second; });
  }
}

void Lowering::keepNarrow(const Value &offsets) {
  for (const Value &offset : offsets.items)
    if (offset.isInteger())
      result.mustStayNarrow.insert(offset.op);
}

} // namespace warpcheck::triton
