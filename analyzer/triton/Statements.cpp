// Statements and control flow of jitted functions.

#include "analyzer/triton/Aggregates.h"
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

/// For a range that an argument ends: one past 32 bits would make the variable 64 bits wide as well.
void assumeNoWrapAfterStart(Builder &build, const Value &counter, const Value &start) {
  const Value fits = build.binary("<=", counter, build.literal(INT32_MAX));
  build.assume(build.binary("|", fits, build.binary("==", counter, Builder::integer(start.op))));
}

} // namespace

void Lowering::run(const Function &function) {
  frames.emplace_back();
  result.functions.push_back(build.function = function.definition);
  result.kernel.name = function.name();
  result.kernel.language = model::Language::Triton;
  result.kernel.site = build.site = build.siteOf(function.definition["name"]);
  for (const Parameter &parameter : parametersOf(function.definition))
    variables[parameter.name] =
        build.passOn(signature.declare(parameter), {Use::Kind::Parameter, build.function, parameter.name});
  execute(function.definition["body"]);
}

void Lowering::execute(Node statement) {
  if (!statement || build.block == kNone)
    return;
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > kMaxNesting || result.kernel.ops.size() > kMaxOps) {
    build.addGap(statement, "the code past the size limit");
  } else if (statement.is("block") || statement.is("expression_statement")) {
    for (const Node inner : statement.children())
      execute(inner);
  } else if (statement.is("assignment") || statement.is("augmented_assignment")) {
    executeAssignment(statement);
  } else if (statement.is("if_statement")) {
    llvm::SmallVector<Node, 4> clauses{statement};
    llvm::append_range(clauses, llvm::ArrayRef(statement.children()).drop_front(2));
    enter(statement);
    executeIf(clauses);
  } else if (statement.is("for_statement")) {
    enter(statement);
    executeFor(statement);
  } else if (statement.is("while_statement")) {
    enter(statement);
    build.moveTo(statement);
    executeLoop(statement["body"], [&] { return evaluate(statement["condition"]); }, [] {});
  } else if (statement.is("return_statement")) {
    const Value value = build.passOn(evaluate(statement.child(0)), {Use::Kind::Return, build.function});
    frames.back().returns.push_back({std::exchange(build.block, kNone), {{kResult, value}}});
  } else if (statement.is("assert_statement")) {
    build.assume(evaluate(statement.child(0)));
  } else if (statement.is("with_statement")) {
    execute(statement["body"]);
  } else if (statement.is("raise_statement")) {
    result.kernel.blocks[std::exchange(build.block, kNone)].traps = true;
  } else if (statement.is("break_statement") || statement.is("continue_statement") ||
             statement.is("try_statement") || statement.is("match_statement")) {
    build.addGap(statement, "the statement");
  } else {
    evaluate(statement);
  }
}

void Lowering::executeAssignment(Node assignment) {
  const Node right = assignment["right"];
  if (const Node symbol = assignment["operator"]) {
    assign(assignment["left"],
           evaluateOperator(symbol, symbol.text().drop_back(), assignment["left"], right));
  } else if (assignment["type"].text().contains("constexpr")) {
    // A cast would make a tensor of it.
    Value value = evaluate(right);
    value.use = kNone;
    assign(assignment["left"], value);
  } else if (right.is("assignment")) {
    execute(right);
    assign(assignment["left"], evaluate(right["left"]));
  } else if (right) {
    assign(assignment["left"], evaluate(right));
  }
}

void Lowering::assign(Node target, const Value &value) {
  if (target.is("identifier")) {
    variables[target.text()] = build.passOn(value, {Use::Kind::Variable, build.function, target.text()});
    build.nameVariable(value, target.text());
  } else if (const auto owner = variables.find(target["object"].text()); owner != variables.end()) {
    if (Value *field = fieldOf(owner->second, target["attribute"].text()))
      *field = value;
  } else if (target.isSequence()) {
    const auto targets = target.children();
    for (const auto [index, item] : llvm::enumerate(targets)) {
      if (signature.isParameter(value))
        assign(item, signature.itemOf(value, {{}, "[" + std::to_string(index) + "]", index, targets.size()}));
      else
        assign(item, index < value.items.size() ? value.items[index] : Value{});
    }
  }
}

/// Notes the variables that a loop or a branch changes, since a fix may have to widen them ahead of it.
void Lowering::enter(Node statement) {
  for (const StringRef name : assignedNames(statement))
    if (const auto found = variables.find(name); found != variables.end())
      found->second = build.passOn(found->second, {Use::Kind::Entry, statement, name});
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
    build.addGap(clauses[0], "the code past the size limit");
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
    build.assume(flag->second ? test : build.negate(test));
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
  variables = joiner.join(std::move(paths), flag);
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
  Use use{.kind = Use::Kind::Counter};
  for (Value &bound : bounds) {
    use.operands.push_back(bound.use != kNone ? bound.use : build.addUse(bound, {}));
    bound.use = kNone;
  }
  const model::Op &stepOp = result.kernel.ops[bounds[2].op];
  const bool negated =
      stepOp.kind == OpKind::Sub && result.kernel.ops[stepOp.left()].kind == OpKind::Constant;
  const StringRef stays = negated || build.constantOf(bounds[2]).value_or(1) < 0 ? ">" : "<";

  if (!StringRef(name).ends_with("range") || StringRef(name).ends_with("static_range")) {
    // The compiler unrolls it, so it is short, and its variable is a constexpr.
    Value step = build.opaque(32);
    step.isConstexpr = true;
    Value counter = !StringRef(name).ends_with("range")
                        ? Value{}
                        : build.binary("+", bounds[0], build.binary("*", step, bounds[2]));
    counter.use = kNone;
    assign(loop["left"], counter);
    Variables heads;
    for (const StringRef assigned : assignedNames(loop["body"])) {
      if (const auto found = variables.find(assigned); found != variables.end()) {
        joiner.open(found->second, Use::Kind::Choice);
        heads.insert(*found);
      }
    }
    execute(loop["body"]);
    for (const auto &[assigned, head] : heads)
      joiner.close(head, variables[assigned]);
    return;
  }
  const unsigned width =
      std::max({build.widthOf(bounds[0]), build.widthOf(bounds[1]), build.widthOf(bounds[2]), 32U});
  const Value outer =
      std::exchange(variables[kCounter], build.resize(bounds[0], width, bounds[0].isUnsigned));
  build.moveTo(loop);
  const model::SiteId site = build.site;
  Value counter;
  executeLoop(
      loop["body"],
      [&] {
        counter = variables[kCounter];
        counter.use = build.addUse(counter, use);
        assign(loop["left"], counter);
        if (width == 32 && result.kernel.ops[bounds[1].op].kind == OpKind::Argument)
          assumeNoWrapAfterStart(build, Builder::integer(counter.op), bounds[0]);
        return build.binary(stays, counter, bounds[1]);
      },
      [&] {
        build.site = site;
        counter.use = kNone;
        variables[kCounter] = build.binary("+", counter, bounds[2]);
        variables[kCounter].use = kNone;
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
    if (found == variables.end())
      continue;
    Value &value = found->second;
    if (value.isScalar()) {
      value.op = build.phi(header, value, value.op);
      value.isConstexpr = false;
    }
    if (name != kCounter)
      build.nameVariable(value, name);
    joiner.open(value, Use::Kind::Join);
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
      joiner.close(phi, next);
      if (!phi.isScalar())
        continue;
      const OpId operand = next.isScalar() ? build.resize(next, build.widthOf(phi), false).op
                                           : build.opaque(build.widthOf(phi)).op;
      result.kernel.ops[phi.op].operands.push_back(operand);
    }
    build.jump(header);
  }
  build.block = outside;
  variables = std::move(after);
}

Value Lowering::inlineCall(const Function &function, const Call &call, bool constructs) {
  if (frames.size() >= kMaxCallDepth) {
    build.addGap(call.node, "the recursive call");
    return {};
  }
  Variables inner;
  for (const auto [index, parameter] : llvm::enumerate(parametersOf(function.definition))) {
    const Call::Argument *given = call.find(index, parameter.name);
    inner[parameter.name] = build.passOn(given != nullptr ? given->value : evaluateGlobal(parameter.fallback),
                                         {Use::Kind::Parameter, function.definition, parameter.name});
  }
  result.functions.push_back(function.definition);
  Variables outer = std::exchange(variables, std::move(inner));
  const llvm::SaveAndRestore caller(build.caller, build.siteOf(call.node));
  const llvm::SaveAndRestore callee(build.function, function.definition);
  frames.emplace_back();
  execute(function.definition["body"]);
  Frame frame = std::move(frames.back());
  frames.pop_back();
  frame.returns.push_back({build.block, {}});
  if (const auto parameters = parametersOf(function.definition); constructs && !parameters.empty())
    frame.returns.back().variables[kResult] = variables[parameters.front().name];
  Value returned = joiner.join(std::move(frame.returns), frame.flag)[kResult];
  // The rest of the caller's expression needs a block, even if nothing leads there.
  if (build.block == kNone)
    build.block = build.newBlock();
  variables = std::move(outer);
  return returned;
}

} // namespace warpcheck::triton
