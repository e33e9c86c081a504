// Statements and control flow of jitted functions.

#include "analyzer/model/Reasons.h"
#include "analyzer/triton/Lowering.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::triton {

using llvm::StringRef;

namespace {

constexpr size_t kMaxCallDepth = 16;
constexpr size_t kMaxOps = 200'000;
constexpr unsigned kMaxNesting = 200;
// No Python variable can have these names.
constexpr StringRef kResult = "<result>";
constexpr StringRef kCounter = "<counter>";

} // namespace

void Lowering::run(const Function &function) {
  frames.push_back({function.definition});
  result.functions.push_back(function.definition);
  result.kernel.name = function.name();
  result.kernel.language = model::Language::Triton;
  result.kernel.site = build.site = siteOf(function.definition["name"]);
  for (const Parameter &parameter : parametersOf(function.definition))
    variables[parameter.name] = declareParameter(parameter);
  execute(function.definition["body"]);
}

Value Lowering::declareParameter(const Parameter &parameter) {
  const uint32_t number = result.kernel.parameters.size();
  model::Parameter &declared =
      result.kernel.parameters.emplace_back(model::Parameter{parameter.name.str(), 64});
  const std::string annotation = modules.resolve(parameter.annotation).external;
  Value value{.kind = Value::Kind::Integer, .base = number};
  unsigned width = 32;
  if (premises.pointers.contains(number)) {
    declared.isPointer = true;
    value.kind = Value::Kind::Pointer;
    width = 64;
    if (const auto element = elements.find(parameter.name); element != elements.end())
      value.element = element->second;
  } else if (parameter.annotation.text().contains("constexpr") ||
             StringRef(annotation).ends_with("constexpr")) {
    declared.width = 32;
    value.isConstexpr = true;
    value.base = kNone;
  } else if (const auto type = annotation == "int" ? std::nullopt : elementNamed(annotation)) {
    declared.width = width = type->bits;
    declared.isUnsigned = value.isUnsigned = type->isUnsigned;
    declared.isFloat = type->isFloat;
  }
  // An integer with no annotation is 32 bits wide whenever it fits, so the parameter is wider than its uses.
  value.op = build.emit(OpKind::Argument, width, {}, number);
  result.kernel.ops[value.op].flags = declared.isPointer ? model::kPointer : 0;
  return declared.isFloat ? Value{} : value;
}

model::SiteId Lowering::siteOf(Node node) {
  auto &files = result.kernel.files;
  const size_t file = std::ranges::find(files, node.module().path, &model::SourceFile::path) - files.begin();
  if (file == files.size())
    files.push_back({node.module().path});
  result.kernel.sites.push_back({static_cast<uint32_t>(file), node.start().first, node.start().second,
                                 frames.back().caller, frames.back().function["name"].text().str()});
  return result.kernel.sites.size() - 1;
}

void Lowering::addGap(Node where, const llvm::Twine &what) {
  result.kernel.ledger.record(model::Reason::Unmodelled,
                              {where.module().path, where.start().first, where.start().second}, what.str());
}

void Lowering::execute(Node statement) {
  if (!statement || build.block == kNone)
    return;
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > kMaxNesting || result.kernel.ops.size() > kMaxOps) {
    addGap(statement, "the code past the size limit");
  } else if (statement.is("block") || statement.is("expression_statement")) {
    for (const Node inner : statement.children())
      execute(inner);
  } else if (statement.is("assignment") || statement.is("augmented_assignment")) {
    executeAssignment(statement);
  } else if (statement.is("if_statement")) {
    llvm::SmallVector<Node, 4> clauses{statement};
    llvm::append_range(clauses, llvm::ArrayRef(statement.children()).drop_front(2));
    executeIf(clauses);
  } else if (statement.is("for_statement")) {
    executeFor(statement);
  } else if (statement.is("while_statement")) {
    build.site = siteOf(statement);
    executeLoop(statement["body"], [&] { return evaluate(statement["condition"]); }, [] {});
  } else if (statement.is("return_statement")) {
    const Value value = evaluate(statement.child(0));
    frames.back().returns.push_back({std::exchange(build.block, kNone), {{kResult, value}}});
  } else if (statement.is("assert_statement")) {
    assume(evaluate(statement.child(0)));
  } else if (statement.is("with_statement")) {
    execute(statement["body"]);
  } else if (statement.is("raise_statement")) {
    result.kernel.blocks[std::exchange(build.block, kNone)].traps = true;
  } else if (statement.is("break_statement") || statement.is("continue_statement") ||
             statement.is("try_statement") || statement.is("match_statement")) {
    addGap(statement, "the statement");
  } else {
    evaluate(statement);
  }
}

void Lowering::assume(const Value &condition) {
  const OpId test = build.resize(build.truth(condition), 1, false).op;
  build.emit(OpKind::Assume, 0, test);
}

void Lowering::executeAssignment(Node assignment) {
  const Node right = assignment["right"];
  if (const Node symbol = assignment["operator"]) {
    assign(assignment["left"],
           evaluateOperator(symbol, symbol.text().drop_back(), assignment["left"], right));
  } else if (right.is("assignment")) {
    execute(right);
    assign(assignment["left"], evaluate(right["left"]));
  } else if (right) {
    assign(assignment["left"], evaluate(right));
  }
}

void Lowering::assign(Node target, const Value &value) {
  if (target.isSequence()) {
    for (const auto [index, item] : llvm::enumerate(target.children()))
      assign(item, index < value.items.size() ? value.items[index] : Value{});
  } else if (target.is("identifier")) {
    variables[target.text()] = value;
    auto &names = result.kernel.valueNames;
    if (!names.empty() && names.back().first == value.op && names.back().second.ends_with(")"))
      names.pop_back(); // the author's name for a program id is the better one
    if (value.isInteger() && result.kernel.ops[value.op].block != kNone)
      names.emplace_back(value.op, target.text().str());
  }
}

void Lowering::executeIf(llvm::ArrayRef<Node> clauses) {
  if (clauses.empty())
    return;
  if (clauses[0].is("else_clause")) {
    execute(clauses[0]["body"]);
    return;
  }
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > kMaxNesting) {
    addGap(clauses[0], "the code past the size limit");
    return;
  }
  fork(
      clauses[0]["condition"], [&] { execute(clauses[0]["consequence"]); },
      [&] { executeIf(clauses.drop_front()); });
}

void Lowering::fork(Node condition, llvm::function_ref<void()> then, llvm::function_ref<void()> otherwise) {
  const Value test = build.truth(evaluate(condition));
  if (const auto known = build.constantOf(test)) {
    (*known != 0 ? then : otherwise)();
    return;
  }
  if (const auto flag = premises.flags.find(condition.text().str()); flag != premises.flags.end()) {
    assume(flag->second ? test : build.negate(test));
    (flag->second ? then : otherwise)();
    return;
  }
  const Node flag = test.isConstexpr ? condition : Node();
  if (flag)
    frames.back().flag = flag;
  const auto [first, second] = build.branch(test);
  Variables before = variables;
  std::vector<Path> paths;
  build.block = first;
  then();
  paths.push_back({std::exchange(build.block, second), std::exchange(variables, std::move(before))});
  otherwise();
  paths.push_back({build.block, std::move(variables)});
  join(std::move(paths), flag);
}

void Lowering::join(std::vector<Path> paths, Node flag) {
  std::erase_if(paths, [](const Path &path) { return path.block == kNone; });
  if (paths.size() <= 1) {
    build.block = paths.empty() ? kNone : paths[0].block;
    variables = paths.empty() ? Variables() : std::move(paths[0].variables);
    return;
  }
  const BlockId into = build.newBlock();
  variables.clear();
  for (const Path &path : paths)
    variables.insert(path.variables.begin(), path.variables.end());
  for (auto &[name, merged] : variables) {
    std::vector<Value> values;
    for (const Path &path : paths) {
      const auto found = path.variables.find(name);
      values.push_back(found != path.variables.end() ? found->second : Value{});
    }
    merged = merge(paths, std::move(values), into, flag);
  }
  for (const Path &path : paths) {
    build.block = path.block;
    build.jump(into);
  }
  build.block = into;
}

Value Lowering::merge(llvm::ArrayRef<Path> paths, std::vector<Value> values, BlockId into, Node flag) {
  const auto weight = [&](const Value &value) {
    return std::tuple(value.isScalar() ? build.widthOf(value) : 0, value.isPointer(), value.items.size(),
                      value.kind == Value::Kind::Type, !value.isConstexpr);
  };
  Value widest = *std::ranges::max_element(values, {}, weight);
  for (const auto [index, item] : llvm::enumerate(widest.items)) {
    std::vector<Value> column;
    column.reserve(values.size());
    for (const Value &value : values)
      column.push_back(index < value.items.size() ? value.items[index] : Value{});
    item = merge(paths, std::move(column), into, flag);
  }
  // The author who offers a 64-bit type, or a 64-bit twin of an index, chooses it by the size.
  for (const Value &value : values)
    if (widest.kind == Value::Kind::Type && value.element && widest.element &&
        value.element->bits > widest.element->bits)
      widest = value;
  const auto agrees = [&](const Value &value) {
    return value.op == widest.op || (value.isInteger() && build.widthOf(value) < build.widthOf(widest) &&
                                     build.areTwins(value.op, widest.op));
  };
  if (!widest.isScalar() || llvm::all_of(values, agrees))
    return widest;

  llvm::SmallVector<OpId, 2> operands;
  for (const auto [path, value] : llvm::zip(paths, values)) {
    if (value.kind == Value::Kind::Integer && widest.isPointer() && value.base != kNone)
      pointersFound.insert(value.base);
    if (value.kind != widest.kind) {
      operands.push_back(build.emit(OpKind::Undefined, build.widthOf(widest)));
      continue;
    }
    if (flag && flagFound.empty() && !value.isConstexpr && build.widthOf(value) == 32 &&
        build.widthOf(widest) == 64)
      flagFound = flag.text();
    build.block = path.block;
    operands.push_back(build.resize(value, build.widthOf(widest), widest.isUnsigned).op);
  }
  widest.op = build.phi(into, widest, operands);
  widest.isConstexpr &= static_cast<bool>(flag);
  if (!flag)
    result.fixedTypes.insert(widest.op);
  return widest;
}

void Lowering::executeFor(Node loop) {
  const Node range = loop["right"];
  const std::string name = modules.resolve(range["function"]).external;
  const Arguments arguments(range);
  llvm::SmallVector<Value, 3> bounds;
  for (const Node bound : arguments.positional)
    bounds.push_back(evaluate(bound));
  if (bounds.size() == 1)
    bounds.insert(bounds.begin(), build.literal(0));
  if (bounds.size() == 2)
    bounds.push_back(arguments.get(2, "step") ? evaluate(arguments.get(2, "step")) : build.literal(1));
  bounds.resize(3);
  for (Value &bound : bounds)
    bound = bound.isInteger() ? bound : build.opaque(32);
  const model::Op &stepOp = result.kernel.ops[bounds[2].op];
  const bool negated =
      stepOp.kind == OpKind::Sub && result.kernel.ops[stepOp.left()].kind == OpKind::Constant;
  const StringRef stays = negated || build.constantOf(bounds[2]).value_or(1) < 0 ? ">" : "<";

  if (!StringRef(name).ends_with("range") || StringRef(name).ends_with("static_range")) {
    // The compiler unrolls it, so it is short, and its variable is a constexpr.
    Value step = build.opaque(32);
    step.isConstexpr = true;
    assign(loop["left"],
           name.empty() ? Value{} : build.binary("+", bounds[0], build.binary("*", step, bounds[2])));
    {
      execute(loop["body"]);
      return;
    }
  }
  const unsigned width =
      std::max({build.widthOf(bounds[0]), build.widthOf(bounds[1]), build.widthOf(bounds[2]), 32U});
  const Value outer =
      std::exchange(variables[kCounter], build.resize(bounds[0], width, bounds[0].isUnsigned));
  build.site = siteOf(loop);
  const model::SiteId site = build.site;
  Value counter;
  executeLoop(
      loop["body"],
      [&] {
        counter = variables[kCounter];
        result.fixedTypes.erase(counter.op);
        assign(loop["left"], counter);
        return build.binary(stays, counter, bounds[1]);
      },
      [&] {
        build.site = site;
        variables[kCounter] = build.binary("+", counter, bounds[2]);
      });
  variables[kCounter] = outer;
}

void Lowering::executeLoop(Node body, llvm::function_ref<Value()> test, llvm::function_ref<void()> advance) {
  auto names = assignedNames(body);
  names.insert(names.begin(), kCounter);
  const BlockId header = build.newBlock();
  build.jump(header);
  std::vector<std::pair<StringRef, Value>> carried;
  for (const StringRef name : names) {
    const auto found = variables.find(name);
    if (found == variables.end() || !found->second.isScalar())
      continue;
    Value &value = found->second;
    value.op = build.phi(header, value, value.op);
    value.isConstexpr = false;
    result.fixedTypes.insert(value.op);
    if (value.isInteger() && name != kCounter)
      result.kernel.valueNames.emplace_back(value.op, name.str());
    carried.emplace_back(name, value);
  }
  build.block = header;
  const auto [inside, outside] = build.branch(test());
  Variables after = variables;
  build.block = inside;
  execute(body);
  if (build.block != kNone) {
    advance();
    for (const auto &[name, phi] : carried) {
      const Value &next = variables[name];
      const OpId operand = next.isScalar() ? build.resize(next, build.widthOf(phi), false).op
                                           : build.opaque(build.widthOf(phi)).op;
      result.kernel.ops[phi.op].operands.push_back(operand);
    }
    build.jump(header);
  }
  build.block = outside;
  variables = std::move(after);
}

Value Lowering::inlineCall(const Function &function, Node call) {
  if (frames.size() >= kMaxCallDepth) {
    addGap(call, "the recursive call");
    return {};
  }
  const Arguments arguments(call);
  Variables inner;
  for (const auto [index, parameter] : llvm::enumerate(parametersOf(function.definition))) {
    const Node given = arguments.get(index, parameter.name);
    inner[parameter.name] = evaluate(given ? given : parameter.fallback);
  }
  result.functions.push_back(function.definition);
  Variables outer = std::exchange(variables, std::move(inner));
  frames.push_back({function.definition, siteOf(call)});
  execute(function.definition["body"]);
  Frame frame = std::move(frames.back());
  frames.pop_back();
  frame.returns.push_back({build.block, {}});
  join(std::move(frame.returns), frame.flag);
  // The rest of the caller's expression needs a block, even if nothing leads there.
  if (build.block == kNone)
    build.block = build.newBlock();
  return std::exchange(variables, std::move(outer))[kResult];
}

} // namespace warpcheck::triton
