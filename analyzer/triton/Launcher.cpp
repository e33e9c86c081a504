// Statements of the Python functions that launch kernels.

#include "analyzer/triton/Host.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::triton {

using llvm::StringRef;
using smt::Term;

namespace {

constexpr unsigned kMaxNesting = 200;

StringRef unquoted(Node string) { return string.text().trim("'\""); }

} // namespace

LaunchFacts findLaunches(const Function &kernel, Modules &modules, smt::Terms &terms) {
  LaunchFacts found;
  const std::string word = kernel.name().str() + "[";
  const auto search = [&](const Module &module) {
    for (const Function &function : module.functions)
      if (function.definition["body"].text().contains(word))
        Host(kernel, modules, terms, found).run(function.definition);
    if (found.launches.empty() && StringRef(module.source).contains(word))
      Host(kernel, modules, terms, found).run(module.root);
  };
  search(kernel.definition.module());
  if (found.launches.empty())
    for (const Module *neighbour : modules.neighboursWith(kernel.definition.module(), word))
      search(*neighbour);
  return found;
}

void Host::run(Node function) {
  for (const Parameter &parameter : parametersOf(function)) {
    Object *input = state.variables[parameter.name] = objects.unknown(parameter.name);
    if (parameter.annotation.text().contains("LongTensor"))
      input->element = Element{64};
  }
  for (const Node statement : (function["body"] ? function["body"] : function).children())
    execute(statement);
}

void Host::execute(Node statement) {
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (!statement || !state.alive || nesting > kMaxNesting)
    return;
  if (statement.is("block") || statement.is("expression_statement")) {
    for (const Node inner : statement.children())
      execute(inner);
  } else if (statement.is("assignment")) {
    if (statement["right"])
      assign(statement["left"], evaluate(statement["right"]));
  } else if (statement.is("augmented_assignment")) {
    Object *before = evaluate(statement["left"]);
    assign(statement["left"], apply(statement["left"], statement["operator"].text().drop_back(), before,
                                    evaluate(statement["right"])));
  } else if (statement.is("if_statement")) {
    llvm::SmallVector<Node, 4> clauses{statement};
    llvm::append_range(clauses, llvm::ArrayRef(statement.children()).drop_front(2));
    executeIf(clauses);
  } else if (statement.is("for_statement") || statement.is("while_statement")) {
    for (const StringRef name : assignedNames(statement))
      state.variables[name] = objects.unknown(name, false);
    const State head = state;
    execute(statement["body"]);
    state = head;
  } else if (statement.is("with_statement") || statement.is("try_statement")) {
    execute(statement["body"]);
  } else if (statement.is("assert_statement")) {
    learn(statement.child(0), true);
    state.path.push_back(test(statement.child(0)));
  } else if (statement.is("function_definition")) {
    Object *closure = state.variables[statement["name"].text()] = objects.unknown(statement["name"].text());
    closure->lambda = statement;
  } else if (statement.is("return_statement")) {
    Object *value = evaluate(statement.child(0));
    returns.emplace_back(terms.all(state.path), value);
    state.alive = false;
  } else if (statement.is("raise_statement") || statement.is("break_statement") ||
             statement.is("continue_statement")) {
    state.alive = false;
  } else if (statement.is("call")) {
    evaluate(statement);
  }
}

void Host::executeIf(llvm::ArrayRef<Node> clauses) {
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (clauses.empty() || nesting > kMaxNesting)
    return;
  if (clauses[0].is("else_clause")) {
    execute(clauses[0]["body"]);
    return;
  }
  const Term condition = test(clauses[0]["condition"]);
  const size_t shared = state.path.size();
  State first = state;
  state.path.push_back(condition);
  state.alive = !condition.isFalse();
  execute(clauses[0]["consequence"]);
  std::swap(first, state);
  state.path.push_back(terms.negate(condition));
  state.alive = !condition.isTrue();
  if (!first.alive)
    learn(clauses[0]["condition"], false);
  if (state.alive)
    executeIf(clauses.drop_front());
  if (!state.alive)
    std::swap(first, state);
  if (!first.alive)
    return;
  for (const auto &[name, value] : first.variables)
    if (const auto [other, isNew] = state.variables.try_emplace(name, value); !isNew)
      other->second = merge(condition, value, other->second);
  const Term either = terms.either(terms.all(llvm::ArrayRef(first.path).drop_front(shared)),
                                   terms.all(llvm::ArrayRef(state.path).drop_front(shared)));
  state.path.resize(shared);
  state.path.push_back(either);
}

Object *Host::merge(Term condition, Object *a, Object *b) {
  if (a == b || a->name == "None" || b->name == "None")
    return a->name == "None" ? b : a;
  if (a->items && b->items && a->items->size() == b->items->size()) {
    std::vector<Object *> items;
    for (const auto [x, y] : llvm::zip(*a->items, *b->items))
      items.push_back(merge(condition, x, y));
    return objects.tuple(std::move(items));
  }
  if (a->number || b->number) {
    const Term then = objects.numberOf(a);
    return objects.number(terms.ite(condition, then, objects.numberOf(b)));
  }
  if (a->sameShape == b || b->sameShape == a || (a->sameShape != nullptr && a->sameShape == b->sameShape))
    return objects.like(a, a->element ? a->element : b->element);
  Object *either = objects.unknown(a->name);
  either->element = a->element == b->element ? a->element : std::nullopt;
  return either;
}

void Host::assign(Node target, Object *value) {
  if (target.is("identifier")) {
    state.variables[target.text()] = value;
  } else if (target.is("attribute")) {
    evaluate(target["object"])->members[target["attribute"].text().str()] = value;
  } else if (target.isSequence()) {
    const auto targets = target.children();
    const bool starred = llvm::any_of(targets, [](Node item) { return item.is("list_splat_pattern"); });
    const auto items = starred ? std::nullopt : objects.itemsOf(value, targets.size());
    for (const auto [index, item] : llvm::enumerate(targets))
      assign(item, items && items->size() == targets.size() ? (*items)[index]
                                                            : objects.unknown(item.text(), value->isInput));
  }
}

/// Takes a tensor's type or rank from a condition that is known to hold, or known not to.
void Host::learn(Node condition, bool holds) {
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > kMaxNesting)
    return;
  if (condition.is("boolean_operator") && (condition["operator"].text() == "and") == holds) {
    learn(condition["left"], holds);
    learn(condition["right"], holds);
  } else if (condition.is("parenthesized_expression") || condition.is("not_operator")) {
    learn(condition.child(0), holds != condition.is("not_operator"));
  } else if (condition.is("comparison_operator") && condition.tokens()[0].text() == (holds ? "==" : "!=")) {
    const Node subject = condition.child(0).is("call") ? condition.child(0)["function"] : condition.child(0);
    const StringRef attribute = subject["attribute"].text();
    Object *value = evaluate(condition.child(1));
    if (attribute == "dtype" && value->element)
      evaluate(subject["object"])->element = value->element;
    else if ((attribute == "ndim" || attribute == "dim") && value->number && value->number->isConstant())
      objects.setRank(evaluate(subject["object"]), value->number->offset);
  }
}

/// Adds the constexprs that `triton.autotune` and `triton.heuristics` supply.
void Host::applyDecorators(Object &meta) {
  std::map<std::string, smt::Range> tuned;
  for (const Node decorator : kernel.decorators) {
    const bool computes = modules.resolve(decorator["function"]).external == "triton.heuristics";
    decorator.walk([&](Node entry) {
      if (!entry.is("pair"))
        return true;
      const std::string name = unquoted(entry["key"]).str();
      if (computes && entry["value"].is("lambda")) {
        meta.members.try_emplace(name, callFunction(entry["value"], &meta, {}));
      } else if (!computes) {
        const auto value = entry["value"].integer();
        const smt::Range given = value ? smt::Range{*value, *value} : smt::Range{1, 0x7fffffff};
        smt::Range &range = tuned.try_emplace(name, given).first->second;
        range = {std::min(range.lo, given.lo), std::max(range.hi, given.hi)};
      }
      return false;
    });
  }
  for (const auto &[name, range] : tuned)
    meta.members.try_emplace(name, objects.number(range.lo == range.hi
                                                      ? Term::constant(range.lo)
                                                      : terms.symbol(name, range, smt::kArgument)));
}

void Host::launch(Node call) {
  const auto parameters = parametersOf(kernel.definition);
  const Arguments arguments(call);
  Object &meta = *objects.unknown("meta");
  size_t position = 0;
  for (const Node argument : arguments.positional) {
    // After `*strides` of unknown length, nobody knows which argument goes where.
    const auto values = argument.is("list_splat") ? objects.itemsOf(evaluate(argument.child(0)))
                                                  : std::vector{evaluate(argument)};
    if (!values)
      break;
    for (Object *value : *values)
      if (position < parameters.size())
        meta.members[parameters[position++].name.str()] = value;
  }
  for (const auto &[name, value] : arguments.keywords)
    meta.members[name.str()] = evaluate(value);
  applyDecorators(meta);

  model::Launch launch{call.module().path, call.start().first, call.start().second};
  Object *grid = evaluate(call["function"]["subscript"]);
  const auto extents = objects.itemsOf(grid->lambda ? callFunction(grid->lambda, &meta, {}) : grid);
  for (size_t axis = 0; axis < 3; ++axis) {
    launch.block[axis] = Term::constant(1);
    launch.grid[axis] = !extents                 ? objects.numberOf(objects.unknown("grid", false))
                        : axis < extents->size() ? objects.numberOf((*extents)[axis])
                                                 : Term::constant(1);
  }
  for (const auto [index, parameter] : llvm::enumerate(parameters)) {
    const auto given = meta.members.find(parameter.name.str());
    if (given == meta.members.end())
      continue;
    launch.arguments.push_back({static_cast<uint32_t>(index), 0, 64, objects.numberOf(given->second)});
    if (const auto element = given->second->element)
      if (const auto [known, isNew] = found.elements.try_emplace(parameter.name, *element);
          element->bits < known->second.bits)
        known->second = *element;
  }
  launch.conditions = state.path;
  llvm::append_range(launch.conditions, objects.facts());
  found.launches.push_back(std::move(launch));
}

} // namespace warpcheck::triton
