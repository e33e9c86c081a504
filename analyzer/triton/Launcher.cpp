// Statements of the Python functions that launch kernels.

#include "analyzer/triton/Host.h"
#include "analyzer/triton/Positions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::triton {

using llvm::StringRef;
using smt::Term;

namespace {

constexpr unsigned kMaxNesting = 200;
constexpr int64_t kLargestTuned = 1 << 20; // the most elements that Triton allows in a block

/// Whether a loop's body launches nothing, and does no more than to test its variables.
bool onlyChecks(Node body) {
  return llvm::all_of(body.children(), [](Node statement) {
    if (statement.is("if_statement"))
      return !statement["alternative"] && (statement["consequence"].child(0).is("raise_statement") ||
                                           onlyChecks(statement["consequence"]));
    const Node callee = statement.is("expression_statement") ? statement.child(0)["function"] : Node();
    return statement.is("assert_statement") || callee.text() == "torch._check";
  });
}

/// The kernel's name, and the others that it has in `module`.
std::vector<std::string> namesOf(const Function &kernel, const Module &module,
                                 llvm::ArrayRef<std::string> known) {
  std::vector<std::string> names = known.vec();
  for (const auto &import : module.imports)
    if (llvm::is_contained(known, StringRef(import.second).rsplit('.').second))
      names.push_back(import.first().str());
  for (const auto &global : module.globals)
    if (llvm::any_of(global.second, [&](Node value) { return mentions(value.text(), kernel.name()); }))
      names.push_back(global.first().str());
  return names;
}

} // namespace

LaunchFacts findLaunches(const Function &kernel, llvm::ArrayRef<ParameterItem> items, Modules &modules,
                         smt::Terms &terms) {
  LaunchFacts found;
  const Module &home = kernel.definition.module();
  const std::vector<std::string> ownNames = namesOf(kernel, home, kernel.name().str());
  const auto search = [&](const Module &module) {
    const std::vector<std::string> names = namesOf(kernel, module, ownNames);
    std::set<size_t> mentioners;
    for (const std::string &name : names)
      for (const size_t number : module.mentioners.lookup(name))
        mentioners.insert(number);
    for (const size_t number : mentioners)
      if (const Function &function = module.functions[number]; !modules.isJitted(function))
        Host(kernel, items, modules, terms, found).run(function.definition);
    if (found.launches.empty() && llvm::any_of(names, [&](const std::string &name) {
          return StringRef(module.source).contains(name + "[");
        }))
      Host(kernel, items, modules, terms, found).run(module.root);
  };
  search(home);
  if (found.launches.empty())
    for (const Module *neighbour : modules.neighboursWith(home, ownNames))
      search(*neighbour);
  return found;
}

bool isReferredTo(const Function &kernel, Modules &modules) {
  const Module &home = kernel.definition.module();
  const auto refers = [&](const Module *module) {
    bool found = false;
    module->root.walk([&](Node node) {
      if (node.is("string")) {
        found |= unquoted(node) == kernel.name();
      } else if (node.is("identifier") && node.text() == kernel.name() &&
                 !node.parent().is("function_definition")) {
        const Function *meant = node.parent().is("attribute") ? nullptr : modules.resolve(node).function;
        found |= meant == nullptr || meant == &kernel;
      }
      return !found && node.text().contains(kernel.name());
    });
    return found;
  };
  return refers(&home) || llvm::any_of(modules.neighboursWith(home, kernel.name().str()), refers);
}

std::vector<model::Launch> LaunchFacts::launchesOf(const model::Kernel &kernel) const {
  std::vector<model::Launch> bound;
  for (const Launch &launch : launches) {
    model::Launch &copy = bound.emplace_back(launch.shape);
    for (const auto [number, parameter] : llvm::enumerate(kernel.parameters))
      if (const auto given = launch.arguments.find(parameter.name); given != launch.arguments.end())
        copy.arguments.push_back({static_cast<uint32_t>(number), 0, 64, given->second});
  }
  return bound;
}

void Host::run(Node function) {
  for (const Parameter &parameter : parametersOf(function)) {
    Object *input = state.variables[parameter.name] = objects.unknown(parameter.name);
    if (parameter.annotation.text().contains("LongTensor"))
      input->element = Element{64};
    else if (parameter.annotation.text() == "int")
      objects.numberOf(input);
    input->isFloat = parameter.annotation.text() == "float";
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
    executeAssignment(statement["left"], statement["right"]);
  } else if (statement.is("augmented_assignment")) {
    Object *before = evaluate(statement["left"]);
    assign(statement["left"], apply(statement["left"], statement["operator"].text().drop_back(), before,
                                    evaluate(statement["right"])));
  } else if (statement.is("if_statement")) {
    llvm::SmallVector<Node, 4> clauses{statement};
    llvm::append_range(clauses, llvm::ArrayRef(statement.children()).drop_front(2));
    executeIf(clauses);
  } else if (statement.is("for_statement") || statement.is("while_statement")) {
    executeLoop(statement);
  } else if (statement.is("with_statement") || statement.is("try_statement")) {
    execute(statement["body"]);
  } else if (statement.is("assert_statement")) {
    learn(statement.child(0), true);
    state.path.push_back(test(statement.child(0)));
  } else if (statement.is("function_definition")) {
    // A kernel that is defined here is found by its name.
    if (statement != kernel.definition)
      state.variables[statement["name"].text()] = closureOf(statement);
  } else if (statement.is("return_statement")) {
    Object *value = evaluate(statement.child(0));
    returns.emplace_back(terms.all(state.path), value);
    state.alive = false;
  } else if (statement.is("raise_statement") || statement.is("break_statement") ||
             statement.is("continue_statement")) {
    state.alive = false;
  } else if (statement.is("delete_statement")) {
    statement.walk([&](Node target) {
      if (target.is("subscript"))
        evaluate(target["value"])->forgetContents();
      return true;
    });
  } else if (statement.is("call")) {
    evaluate(statement);
  }
}

void Host::executeAssignment(Node target, Node value) {
  if (!value)
    return;
  assign(target, evaluate(value));
  if (target.is("identifier") && !mentions(value.text(), target.text()))
    state.definitions[target.text()] = value;
}

/// Checks of each tensor in a tuple hold after the loop. Any other loop runs once, on unknown values.
void Host::executeLoop(Node loop) {
  const Object *source = evaluate(loop["right"]);
  if (source->items && onlyChecks(loop["body"])) {
    for (Object *item : std::vector(*source->items)) {
      assign(loop["left"], item);
      execute(loop["body"]);
    }
    return;
  }
  for (const StringRef name : assignedNames(loop)) {
    state.variables[name] = objects.unknown(name, false);
    forgetDefinitionsWith(name);
  }
  const State head = state;
  if (source->each != nullptr)
    assign(loop["left"], source->each);
  execute(loop["body"]);
  state = head;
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
  std::erase_if(state.definitions,
                [&](const auto &entry) { return first.definitions[entry.first] != entry.second; });
  for (const auto &[name, value] : first.variables)
    if (const auto [other, isNew] = state.variables.try_emplace(name, value); !isNew)
      other->second = merge(condition, value, other->second);
  const Term either = terms.either(terms.all(llvm::ArrayRef(first.path).drop_front(shared)),
                                   terms.all(llvm::ArrayRef(state.path).drop_front(shared)));
  state.path.resize(shared);
  state.path.push_back(either);
}

Object *Host::mergeKernels(Term condition, Object *a, Object *b) {
  Object *chosen = objects.unknown(a->name);
  chosen->isKernel =
      terms.ite(condition, a->isKernel.value_or(smt::kFalse), b->isKernel.value_or(smt::kFalse));
  chosen->depth = (a->isKernel ? a : b)->depth;
  chosen->grid = !a->isKernel ? b->grid : !b->isKernel || a->grid == b->grid ? a->grid : nullptr;
  if (chosen->grid == nullptr && a->grid != nullptr && b->grid != nullptr)
    chosen->grid = merge(condition, a->grid, b->grid);
  return chosen;
}

Object *Host::merge(Term condition, Object *a, Object *b) {
  if (a != b && (a->isKernel || b->isKernel))
    return mergeKernels(condition, a, b);
  if (a == b || a->name == "None" || b->name == "None")
    return a->name == "None" ? b : a;
  if (a->items && b->items && a->items->size() == b->items->size()) {
    std::vector<Object *> items;
    for (const auto [x, y] : llvm::zip(*a->items, *b->items))
      items.push_back(merge(condition, x, y));
    return objects.tuple(std::move(items));
  }
  if (a->isFloat || b->isFloat)
    return objects.floating(a->name);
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

void Host::forgetDefinitionsWith(StringRef name) {
  std::erase_if(state.definitions, [&](const auto &entry) {
    return entry.first == name || mentions(entry.second.text(), name);
  });
}

void Host::assign(Node target, Object *value) {
  if (target.is("identifier")) {
    state.variables[target.text()] = value;
    forgetDefinitionsWith(target.text());
  } else if (target.is("attribute")) {
    evaluate(target["object"])->members[target["attribute"].text().str()] = value;
  } else if (target.is("subscript") && target["subscript"].is("string")) {
    // Branches share their dictionaries, so an entry that is set twice may have either value.
    Object *dictionary = evaluate(target["value"]);
    dictionary->isWhole = false;
    if (const auto [entry, isNew] =
            dictionary->members.try_emplace(unquoted(target["subscript"]).str(), value);
        !isNew)
      entry->second = objects.unknown(target.text(), false);
  } else if (target.is("subscript")) {
    evaluate(target["value"])->forgetContents();
  } else if (target.isSequence()) {
    const auto targets = target.children();
    const bool starred = llvm::any_of(targets, [](Node item) { return item.is("list_splat_pattern"); });
    const auto items = starred ? std::nullopt : objects.itemsOf(value, targets.size());
    for (const auto [index, item] : llvm::enumerate(targets))
      assign(item, items && items->size() == targets.size() ? (*items)[index]
                                                            : objects.unknown(item.text(), value->isInput));
  }
}

/// Takes a tensor's type, rank or innermost axis from a condition that is known to hold, or known not to.
void Host::learn(Node condition, bool holds) {
  const llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > kMaxNesting)
    return;
  if (condition.is("identifier")) {
    if (const auto definition = state.definitions.extract(condition.text()))
      learn(definition.mapped(), holds);
  } else if (isOneOf(condition["operator"].text(), {holds ? "and" : "or", holds ? "&" : "|"})) {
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
    else if (attribute == "stride" && value->number && value->number->is(1))
      if (const auto axis = evaluate(Arguments(condition.child(0)).get(0, "dim"))->number;
          axis && axis->isConstant())
        Objects::setInnermost(evaluate(subject["object"]), axis->offset);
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
        meta.members.try_emplace(name, callFunction(entry["value"], {}, &meta, {}));
      } else if (!computes) {
        const auto value = entry["value"].integer();
        const smt::Range given = value ? smt::Range{*value, *value} : smt::Range{1, kLargestTuned};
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

/// The arguments of a launch by name, as a grid's lambda gets them.
Object *Host::bindArguments(Node call) {
  const auto parameters = parametersOf(kernel.definition);
  Object *meta = evaluateKeywords(call);
  std::vector<Passed> passed;
  for (const Node argument : Arguments(call).positional)
    passed.push_back(
        {evaluate(argument.is("list_splat") ? argument.child(0) : argument), argument.is("list_splat")});
  const std::vector<Object *> given = positionsOf(objects, passed, kernel, *meta);
  for (const auto [parameter, value] : llvm::zip(parameters, given))
    if (value != nullptr)
      meta->members[parameter.name.str()] = value;
  applyDecorators(*meta);
  for (const ParameterItem &item : tupleItems) {
    const auto parent = meta->members.find(item.parent);
    if (parent == meta->members.end())
      continue;
    if (item.length)
      objects.itemsOf(parent->second, item.length);
    if (Object *part = item.index ? objects.itemAt(parent->second, *item.index) : nullptr)
      meta->members[item.name()] = part;
  }
  return meta;
}

void Host::launch(Node call, const Object &launcher) {
  // A helper that names the kernel itself is read on its own.
  if (!launcher.isKernel || launcher.isKernel->isFalse() || (!callers.empty() && launcher.depth != 0))
    return;
  Object *meta = bindArguments(call);
  LaunchFacts::Launch launch{{call.module().path, call.start().first, call.start().second}};
  Object *grid = launcher.grid != nullptr ? launcher.grid : member(meta, "grid");
  const auto extents = objects.itemsOf(grid->lambda ? callClosure(*grid, meta) : grid);
  for (size_t axis = 0; axis < 3; ++axis) {
    launch.shape.block[axis] = Term::constant(1);
    launch.shape.grid[axis] = !extents                 ? objects.numberOf(objects.unknown("grid", false))
                              : axis < extents->size() ? objects.numberOf((*extents)[axis])
                                                       : Term::constant(1);
  }
  std::vector<std::string> names;
  for (const Parameter &parameter : parametersOf(kernel.definition))
    names.push_back(parameter.name.str());
  for (const ParameterItem &item : tupleItems)
    names.push_back(item.name());
  for (const std::string &name : names) {
    const auto given = meta->members.find(name);
    if (given == meta->members.end())
      continue;
    const Term value = launch.arguments[name] = objects.numberOf(given->second);
    if (given->second->isFloat)
      found.floats.insert(name);
    if (const auto element = given->second->element)
      if (const auto [known, isNew] = found.elements.try_emplace(name, *element);
          element->bits < known->second.bits)
        known->second = *element;
    const auto outgrows = [&](const auto &entry) { return objects.outgrows(entry.second, value); };
    // What a loop computes is taken to fit in 32 bits, so a test of that can be false here and true in a run.
    if ((value.isFalse() && given->second->isLiteral) ||
        (value.range() == smt::Range{0, 1} && llvm::any_of(meta->members, outgrows)))
      found.sizeSwitches.insert(name);
  }
  launch.shape.conditions = state.path;
  for (const State &caller : callers)
    llvm::append_range(launch.shape.conditions, caller.path);
  if (!launcher.isKernel->isTrue())
    launch.shape.conditions.push_back(*launcher.isKernel);
  llvm::append_range(launch.shape.conditions, objects.facts());
  found.launches.push_back(std::move(launch));
}

} // namespace warpcheck::triton
